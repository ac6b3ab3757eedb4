#include "train/timeline.h"

#include "train/pipeline.h"

struct timeline {
    int pp;
    int vpp;
    int tasks; /* of each direction on each stage: micro-batches times chunks */
    double forward_s;
    double backward_s;
    double *ends_s; /* by direction, stage and task; 0 until it has run */
};

static double *end_of(const struct timeline *timeline, bool is_backward, int stage, int task)
{
    return &timeline->ends_s[(is_backward * timeline->pp + stage) * timeline->tasks + task];
}

/* When the task's input is there, or a negative number if that has yet to run. */
static double ready_s(const struct timeline *timeline, bool is_backward, int stage, int task)
{
    const int last = timeline->pp - 1;
    const int round = task % (timeline->pp * timeline->vpp) / timeline->pp;
    const bool is_entry = stage == (is_backward ? last : 0);
    const double *input = NULL;
    if (!is_entry) {
        input = end_of(timeline, is_backward, stage + (is_backward ? 1 : -1), task);
    } else if (round > 0) {
        input = end_of(timeline, is_backward, last - stage, task - timeline->pp);
    } else if (is_backward) {
        input = end_of(timeline, false, last, task + (timeline->vpp - 1) * timeline->pp);
    } else {
        return 0;
    }
    return *input > 0 ? *input : -1;
}

struct stage_state {
    int done[2]; /* by direction */
    double free_s;
};

/* Runs the stage's next task, if it has one and its input is there. */
static bool advance(struct arena *arena, const struct timeline *timeline, int stage,
                    struct stage_state *state, struct pipeline_passes *passes)
{
    const int micro_batches = timeline->tasks / timeline->vpp;
    const int ahead = (int)round(
        stage_in_flight(SCHEDULE_1F1B, stage, timeline->pp, timeline->vpp, micro_batches) *
        timeline->vpp);
    const bool is_backward =
        state->done[0] == timeline->tasks || state->done[0] - state->done[1] >= ahead;
    const int task = state->done[is_backward];
    const double input_s =
        task < timeline->tasks ? ready_s(timeline, is_backward, stage, task) : -1;
    if (input_s < 0) {
        return false;
    }
    const double start_s = max_of(input_s, state->free_s);
    state->free_s = start_s + (is_backward ? timeline->backward_s : timeline->forward_s);
    state->done[is_backward]++;
    *end_of(timeline, is_backward, stage, task) = state->free_s;
    *LIST_PUSH(arena, passes) = (struct pipeline_pass){stage, is_backward, start_s, state->free_s};
    return true;
}

struct pipeline_passes pipeline_timeline(struct arena *arena, const struct job *job,
                                         const struct step *step, int micro_batches, int vpp)
{
    double busy_s = 0;
    for (int part = 0; part < BLOCK_TIME_PARTS; part++) {
        busy_s += step->part_s[part];
    }
    const double chunk_s = busy_s / layout_micro_batches(job, &step->layout) / vpp;
    struct timeline timeline = {step->layout.pp, vpp, micro_batches * vpp,
                                chunk_s * step->forward_share, chunk_s * (1 - step->forward_share)};
    timeline.ends_s = ARENA_ARRAY(arena, double, 2 * timeline.pp * timeline.tasks);
    struct stage_state *states = ARENA_ARRAY(arena, struct stage_state, timeline.pp);
    struct pipeline_passes passes = {0};
    for (bool moved = true; moved;) {
        moved = false;
        for (int stage = 0; stage < timeline.pp; stage++) {
            moved |= advance(arena, &timeline, stage, &states[stage], &passes);
        }
    }
    return passes;
}
