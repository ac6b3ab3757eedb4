/* Builds a run of nccl-tests from its text or its JSON, and works out what neither states. */
#ifndef RIDGE_READERS_NCCL_RUN_H
#define RIDGE_READERS_NCCL_RUN_H

#include "readers/reader.h"

enum { MAX_RUNS = 100000, MAX_RUN_ROWS = 256 };

struct printed_device {
    int rank;
    int group;
    int device;
    const char *host; /* may be NULL */
    const char *name; /* may be NULL */
    const char *bus;  /* may be NULL */
};

/* Out-of-place or in-place. */
struct printed_half {
    double time; /* microseconds, or milliseconds before 2019; 0 if the half is absent */
    double algbw_gbs;
    double busbw_gbs;
    bool is_checked;
    bool is_wrong;
};

struct printed_row {
    double bytes;
    double count;
    int type_bytes;
    bool reduces;
    int root; /* UNSET if it has none */
    bool is_old_layout;
    struct printed_half halves[2];
    long line;
};

struct run_builder {
    struct reading *reading;
    struct nccl_run *run;
    struct arena *scratch;
    struct name_map hosts;   /* to a size_t: the index in run->hosts */
    const char *first_place; /* of the first device: its host, number and bus */
    int devices;
    int last_rank;
    int last_device;
    int first_group_ranks;
    bool has_groups;
    bool times_are_ms;
    bool has_redop_column;
    double max_bytes;
    double step_factor;
    double step_bytes;
    struct printed_row largest;
};

/* Adds a run to the observations. Past MAX_RUNS it is built, reported as a problem and dropped. */
void run_begin(struct run_builder *builder, struct reading *reading, struct evidence at);
/* Takes the program's name from text that holds one, such as a command line. */
void run_name_program(struct run_builder *builder, const char *text);
void run_add_device(struct run_builder *builder, const struct printed_device *device);
/* Whether the row is of another operation or another number of ranks than those so far. */
bool run_differs(const struct run_builder *builder, const struct printed_row *row);
void run_add_row(struct run_builder *builder, const struct printed_row *row);
/* Does nothing if no run was begun. */
void run_finish(struct run_builder *builder);

/* The bytes of one element of "float" or "bfloat16"; 0 if the word is no type. */
int nccl_type_bytes(const char *word, size_t length);

#endif
