/* --emit: an answer as a file that is ready to submit. */
#ifndef RIDGE_COMMANDS_EMIT_EMIT_H
#define RIDGE_COMMANDS_EMIT_EMIT_H

#include "commands/command.h"
#include "hardware/cluster.h"

struct run_conditions;
struct serve_result;
struct train_plan;

extern const struct option_group EMIT_OPTIONS;
extern const struct option_group EMIT_TRAINING_OPTIONS;
extern const struct option_group EMIT_PARTITION_OPTIONS; /* unless the command has its own */
extern const struct option_group EMIT_SERVING_OPTIONS;
extern const struct option_group ACCEPTANCE_OPTIONS;

enum emit_source { EMIT_FROM_TRAIN, EMIT_FROM_SERVE, EMIT_FROM_PLACE };

/*
 * Fails if this command cannot write that kind of file, if a flag would have no effect on it, or
 * if there are several answers. Call it before the others, which do nothing without --emit.
 */
bool emit_check(struct run *run, enum emit_source source, bool is_sweep);

/* Where a training job or a test is to run. */
struct emit_target {
    int gpus;
    int gpus_per_node;
    const struct cluster *cluster;           /* may be NULL */
    const struct train_plan *plan;           /* NULL for the user's own script */
    const struct run_conditions *conditions; /* needed with a plan */
    struct text_list hosts;                  /* in rank order; none lets the scheduler choose */
    struct text_list tolerated;              /* the keys of taints */
    const char *partition;                   /* these may be NULL */
    const char *topology_label;
    const char *gpu_list; /* the best GPUs of a shared node: "2,3" */
    const char *caveat;   /* a sentence for the head of the file; may be NULL */
};

/* Where the plan cannot run, these say so in the report and write no file. */
bool emit_job(struct run *run, const struct emit_target *target);
bool emit_service(struct run *run, const struct serve_result *service);
/* Says in the report that there is no file, and `why`. */
void emit_nothing(struct run *run, const char *why);

#endif
