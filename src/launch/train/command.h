/* A framework's command, and the settings that go into it beside the plan. */
#ifndef RIDGE_LAUNCH_TRAIN_COMMAND_H
#define RIDGE_LAUNCH_TRAIN_COMMAND_H

#include "launch/job/shell.h"
#include "train/layout.h"

/* What a plan does not decide. Any text may be NULL. */
struct launch_settings {
    const char *script;    /* in place of the framework's own */
    const char *weights;   /* the folder or repository of the model and its tokenizer */
    const char *data;      /* without it, the framework's synthetic or sample data */
    const char *save_path; /* without it, no checkpoints */
    double save_steps;
    bool saves_in_background;
    double steps; /* NAN for a short trial */
};

enum { KEPT_CHECKPOINTS = 3, TRIAL_STEPS = 100 };

static inline double launch_steps(const struct launch_settings *settings)
{
    return number_or(settings->steps, TRIAL_STEPS);
}

/* All text is unquoted. */
struct launch {
    const char *tool;         /* with the version whose flags these are */
    const char *obstacle;     /* why there is no command, as a sentence; then the rest is empty */
    bool is_jax;              /* one process a node; otherwise one a GPU, under torchrun */
    bool resumes;             /* it finds its own last checkpoint when it starts again */
    bool needs_data;          /* it has no synthetic or sample data to fall back on */
    struct program program;   /* its words follow torchrun or python3 */
    struct text_list caveats; /* where the command differs from the plan, as sentences */
};

struct launch launch_of(struct arena *arena, const struct job *job, const struct layout *layout,
                        const struct launch_settings *settings);

#endif
