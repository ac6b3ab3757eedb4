/* The flags of --emit, and the site that they describe. */
#ifndef RIDGE_COMMANDS_EMIT_FLAGS_H
#define RIDGE_COMMANDS_EMIT_FLAGS_H

#include "commands/emit/emit.h"
#include "launch/job/job.h"

/* In the order of enum job_kind, NULL-ended. */
extern const char *const JOB_KIND_NAMES[];

struct emit_flags {
    int kind; /* enum job_kind, or UNSET */
    const char *name;
    const char *image;
    struct text_list mounts;
    const char *namespace_name;
    const char *queue;
    const char *topology_label;
    const char *rdma_resource;
    const char *volume_claim;
    const char *token_secret;

    const char *partition;
    const char *account;
    double time_limit_hours;
    int max_restarts;
    const char *save_path;
    const char *runtime;

    int port;

    bool is_acceptance;
    int pair_rounds;
    const char *tests_path;
    const char *results_path;
};

struct emit_flags emit_flags_read(struct run *run);

/* Short enough for what JobSet and LeaderWorkerSet add to it. */
const char *dns_label(struct arena *arena, const char *name);

/* `usual_name` and `usual_image` stand in for the flags. `cluster` may be NULL. */
struct job_site emit_site(struct run *run, const struct emit_flags *flags,
                          const struct cluster *cluster, const char *usual_name,
                          const char *usual_image);

/* The same, on the nodes of a training job or a test. */
struct job_site emit_site_of_target(struct run *run, const struct emit_flags *flags,
                                    const struct emit_target *target, const char *usual_name,
                                    const char *usual_image);
/* Unknown GPUs are taken to be NVIDIA's. */
bool emit_is_from(const struct emit_target *target, enum vendor vendor);
/* "sbatch FILE" */
const char *emit_start_command(const struct job_site *site);

bool emit_acceptance(struct run *run, const struct emit_flags *flags,
                     const struct emit_target *target);

/* A sentence for the head of the file, and a note in the report unless it is the first. */
void emit_remark(struct run *run, struct job_site *site, const char *format, ...) PRINTF_LIKE(3, 4);
/* What the site's defaults take for granted. */
void emit_site_remarks(struct run *run, struct job_site *site, bool uses_fabric);

/* Fails, naming `option`, if the text holds any of the characters, which `reader` cannot take. */
bool emit_require_none_of(struct run *run, const char *option, const char *text,
                          const char *characters, const char *reader);
/* Fails if one of --mounts is where the job has a volume of its own. */
bool emit_check_volume(struct run *run, const struct job_site *site, const char *volume_path);
/* Fails unless the text is valid UTF-8, as YAML must be. */
bool emit_require_text(struct run *run, const char *option, const char *text);

#endif
