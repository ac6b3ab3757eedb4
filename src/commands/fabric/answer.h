/* The parts of `ridge fabric`. */
#ifndef RIDGE_COMMANDS_FABRIC_ANSWER_H
#define RIDGE_COMMANDS_FABRIC_ANSWER_H

#include "commands/train_report.h"
#include "facility/fabric.h"

/* What designs are timed with. */
struct workload {
    double bytes;
    const struct train_inputs *training; /* NULL without a model */
};

struct timing {
    double time_s; /* NAN if there is none */
    struct spread spread;
};

/* A design with its effect on the workload. */
struct trial {
    struct fabric_design design;
    struct timing all_reduce;
    struct timing all_to_all;
    const char *all_to_all_bottleneck;
    struct timing step; /* only with a model that fits */
    const char *layout; /* likewise */
};

struct trials LIST_OF(struct trial);

/* Fails if the training job cannot be planned. Requires a request with no obstacle. */
bool trial_run(struct run *run, const struct fabric_request *request,
               const struct workload *workload, struct trial *out);

/* Adds the usual other ways to join the same GPUs to `trials`, whose first is the chosen one. */
bool add_rivals(struct run *run, const struct catalog *catalog, const struct workload *workload,
                struct trials *trials);

/* "ib 2-tier rails 1:1", "torus 4x4x8" */
const char *design_label(struct arena *arena, const struct fabric_design *design);

/* The figures of one design, alone or as a row of a table. */
void report_trial(struct run *run, struct item *parent, const struct trial *trial,
                  enum placing placing);
/* Says whether its times are extrapolated. */
void report_reach(struct run *run, struct item *parent, const struct workload *workload,
                  const struct trial *trial);
void summarise_design(struct run *run, const struct trial *trial);
void note_design(struct run *run, const struct fabric_design *design);
void report_comparison(struct run *run, const struct workload *workload,
                       const struct trials *trials);
void draw_fabric(struct run *run, const struct fabric_design *design);

#endif
