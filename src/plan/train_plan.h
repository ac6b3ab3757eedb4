/* One training job on one cluster: its best layouts, and their figures with ranges. */
#ifndef RIDGE_PLAN_TRAIN_PLAN_H
#define RIDGE_PLAN_TRAIN_PLAN_H

#include "plan/range.h"
#include "train/search.h"

#define DEFAULT_LORA_RANK 16

/* Whatever is UNSET, Ridge chooses. */
struct train_inputs {
    const struct model *model;
    const struct constants *constants;
    struct recipe recipe;
    struct layout fixed;
    /* Neither the batch nor the size is stated, so each size gets the default that it has alone. */
    bool batch_follows_size;
};

/* Training all weights with Adam, and nothing fixed. */
struct train_inputs train_inputs_open(const struct model *model, const struct constants *constants);

/* Fills in the sequence length, and a batch that each of `gpus`, if there are any, can share. */
bool train_inputs_complete(struct train_inputs *inputs, const struct number_list *gpus,
                           struct error *error);

struct train_plan {
    const struct job *job;
    struct ranking ranking; /* never empty; the first is the answer */
    struct situation situation;
    struct spread speed; /* the 80% range of any of its steps' throughput */
    struct spread time;  /* and of a time, or of what grows with it */
    struct spread memory;
    bool is_extrapolated; /* no measured run covers its accelerator, or its scale */
};

/* Needs complete inputs. Fails if this hardware cannot run the job, or no layout can exist. */
bool train_plan_make(struct arena *arena, const struct train_inputs *inputs,
                     const struct cluster *cluster, int gpus, int wanted_layouts,
                     struct train_plan *out, struct error *error);

static inline const struct step *plan_step(const struct train_plan *plan)
{
    return &plan->ranking.steps[0];
}

/* Whether the memory that a step needs is so near the GPU's that it could go either way. */
bool step_is_tight(const struct train_plan *plan, const struct step *step);
/* The share of time that a runner-up adds. */
double plan_slower_by(const struct train_plan *plan, const struct step *other);
/* The fastest runner-up that is not tight, if the answer is; or else NULL. */
const struct step *plan_roomier_step(const struct train_plan *plan);

#endif
