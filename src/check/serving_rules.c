#include "check/serving_rules.h"

#include "base/number.h"

/* However narrow the interval, engines' versions and settings differ by this much. */
static const double LEAST_DOUBTFUL_RATIO = 1.15;
static const double FAULTY_FAILED_SHARE = 0.01;
/* With fewer of its users in flight, a run's throughput shows the client or its closing drain. */
static const double FULLY_LOADED_SHARE = 0.8;

enum standing {
    STANDING_UNKNOWN,
    STANDING_AS_EXPECTED,
    STANDING_FAST,
    STANDING_DOUBTFUL,
    STANDING_SLOW
};

/* Squaring an 80% bound gives about a 99% one, as the errors are close to log-normal. */
static enum standing standing_of(const struct promise *promise,
                                 const struct compared_figure *figure, bool is_rate)
{
    const double slowest =
        is_rate ? figure->expected / figure->low : figure->high / figure->expected;
    const double fastest =
        is_rate ? figure->expected / figure->high : figure->low / figure->expected;
    const double slowness =
        is_rate ? figure->expected / figure->measured : figure->measured / figure->expected;
    const double doubtful = max_of(slowest, LEAST_DOUBTFUL_RATIO);
    const double fast = min_of(fastest, 1 / LEAST_DOUBTFUL_RATIO);
    if (isnan(slowness)) {
        return STANDING_UNKNOWN;
    }
    if (slowness < fast * fast) {
        return STANDING_FAST;
    }
    if (promise->is_tolerance_stated) {
        return slowness * (1 - promise->tolerance) > 1 ? STANDING_SLOW : STANDING_AS_EXPECTED;
    }
    if (slowness > doubtful) {
        return slowness > doubtful * doubtful ? STANDING_SLOW : STANDING_DOUBTFUL;
    }
    return STANDING_AS_EXPECTED;
}

static const char *sentence_of(struct arena *arena, const struct serving_comparison *comparison,
                               enum serving_figure which)
{
    const struct compared_figure *figure = &comparison->figures[which];
    if (which == SERVING_THROUGHPUT) {
        return arena_printf(arena, "The service gives %s tokens a second, against %s expected.",
                            number_short(figure->measured).text,
                            number_short(figure->expected).text);
    }
    return arena_printf(arena, "The service takes %s for %s, against %s expected.",
                        number_duration(figure->measured * MILLI).text,
                        which == SERVING_TPOT ? "each token" : "the first token",
                        number_duration(figure->expected * MILLI).text);
}

static void add_finding(struct judgement *judgement, const struct serving_comparison *comparison,
                        struct finding finding)
{
    finding.at = comparison->measured->at;
    judgement_add(judgement, finding);
}

static void judge_failures(struct judgement *judgement, const struct serving_comparison *comparison)
{
    const struct serving_run *run = comparison->measured;
    const double failed = max_of(number_or(run->failed, 0), 0);
    if (failed == 0 && run->completed > 0) {
        return;
    }
    const bool is_fault = failed >= FAULTY_FAILED_SHARE * (failed + run->completed);
    add_finding(
        judgement, comparison,
        (struct finding){
            .kind = "serving-requests-failed",
            .severity = is_fault ? SEVERITY_FAULT : SEVERITY_WARNING,
            .summary = run->completed == 0
                           ? "No request of the benchmark succeeded."
                           : arena_printf(judgement->arena, "%s of %s requests failed.",
                                          number_exact(failed).text,
                                          number_exact(failed + run->completed).text),
            .cause = "Requests longer than --max-model-len, time-outs, or a server that crashed. "
                     "The server's log says which."});
}

static void judge_speed(struct judgement *judgement, const struct serving_comparison *comparison,
                        enum serving_figure which, enum standing standing)
{
    const char *summary = sentence_of(judgement->arena, comparison, which);
    struct finding finding = {
        .kind = "serving-slow",
        .severity = SEVERITY_FAULT,
        .summary = summary,
        .cause = arena_printf(judgement->arena,
                              "If the flags match the deployment, %s: a throttled GPU, a slow link "
                              "between GPUs, --enforce-eager, an older engine (--software-year) or "
                              "a starved host. The expected bottleneck is: %s.",
                              comparison->deployment, comparison->bottleneck),
        .next_command = "nvidia-smi -q | ridge check -"};
    if (standing == STANDING_AS_EXPECTED) {
        judgement->headline = judgement->headline ? judgement->headline : summary;
        return;
    }
    if (standing == STANDING_DOUBTFUL) {
        finding.severity = SEVERITY_WARNING;
        finding.summary = arena_printf(
            judgement->arena, "%s That is slow, but Ridge's own error could explain it.", summary);
    } else if (standing == STANDING_FAST) {
        finding = (struct finding){
            .kind = "serving-faster-than-expected",
            .severity = SEVERITY_WARNING,
            .summary =
                arena_printf(judgement->arena, "%s That is too fast for these flags.", summary),
            .cause =
                "The deployment has more GPUs, narrower weights, speculative decoding or "
                "cached prompts: see --gpus, --weights, --draft-tokens and --prefix-hit-rate."};
    }
    judgement->has_open_question |= standing != STANDING_SLOW;
    add_finding(judgement, comparison, finding);
}

/* The first token also waits on the network, the client and bursts, so alone it proves nothing. */
static void judge_first_token(struct judgement *judgement,
                              const struct serving_comparison *comparison)
{
    const struct promise by_error = {0};
    if (standing_of(&by_error, &comparison->figures[SERVING_TTFT], false) == STANDING_SLOW) {
        add_finding(judgement, comparison,
                    (struct finding){
                        .kind = "serving-slow-first-token",
                        .severity = SEVERITY_WARNING,
                        .summary = sentence_of(judgement->arena, comparison, SERVING_TTFT),
                        .cause =
                            "Requests wait: for room in the cache or under --max-num-seqs, for "
                            "a server that is still warming up, or on the way from the client."});
    }
}

static void judge_run(struct judgement *judgement, const struct serving_comparison *comparison)
{
    const struct compared_figure *figures = comparison->figures;
    const enum standing tpot = standing_of(&judgement->promise, &figures[SERVING_TPOT], false);
    const enum standing throughput =
        comparison->mean_in_flight >= FULLY_LOADED_SHARE * comparison->users
            ? standing_of(&judgement->promise, &figures[SERVING_THROUGHPUT], true)
            : STANDING_UNKNOWN;
    judge_failures(judgement, comparison);
    if (tpot == STANDING_UNKNOWN && throughput == STANDING_UNKNOWN) {
        judgement->has_open_question = true;
        add_finding(
            judgement, comparison,
            (struct finding){
                .kind = "serving-not-judged",
                .severity = SEVERITY_WARNING,
                .summary = arena_printf(
                    judgement->arena, "The serving benchmark is not judged, as %s.",
                    comparison->obstacle ? comparison->obstacle : "its output has no mean TPOT")});
        return;
    }
    judgement_examined(judgement, "serving benchmarks", 1);
    /* Engines trade the first token against the later ones, so throughput decides where it can. */
    const bool by_throughput = throughput != STANDING_UNKNOWN && throughput != tpot;
    judge_speed(judgement, comparison, by_throughput ? SERVING_THROUGHPUT : SERVING_TPOT,
                by_throughput ? throughput : tpot);
    judge_first_token(judgement, comparison);
}

void serving_judge(struct judgement *judgement, const struct serving_comparisons *comparisons)
{
    for (size_t i = 0; i < comparisons->count; i++) {
        judge_run(judgement, &comparisons->items[i]);
    }
}
