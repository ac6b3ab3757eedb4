#include "commands/checkpoint_options.h"

#include "hardware/reliability.h"
#include "plan/train_outcome.h"

struct checkpoint_flags {
    int storage;
    double storage_gbs;
    int mode;
    double interval_minutes;
    double gpu_mttf_hours;
    double restart_minutes;
    double repair_hours;
    double input_bytes_per_token;
};

static const char *const MODE_NAMES[] = {"sync", "async", NULL};

#define CHECKPOINT(field) offsetof(struct checkpoint_flags, field)

static const struct option CHECKPOINT_TABLE[] = {
    {"storage", OPTION_CHOICE, CHECKPOINT(storage),
     "Where data and checkpoints are: local drives, a parallel file system or an object store",
     "shared", .choices = STORAGE_NAMES, .otherwise = "; for a rate give --storage-gbs"},
    {"storage-gbs", OPTION_NUMBER, CHECKPOINT(storage_gbs),
     "That storage's rate: for one node, or in all for a shared file system", .min = 1e-3,
     .max = 1e7},
    {"checkpoint-mode", OPTION_CHOICE, CHECKPOINT(mode),
     "Whether training waits for the write, or only for the copy to the host; async unless stated, "
     "where the host has the memory",
     .choices = MODE_NAMES},
    {"checkpoint-minutes", OPTION_NUMBER, CHECKPOINT(interval_minutes),
     "Training between checkpoints; the best interval unless stated", .min = 0.01, .max = 1e6},
    {"gpu-mttf-hours", OPTION_NUMBER, CHECKPOINT(gpu_mttf_hours),
     "GPU-hours between interruptions of any cause; those of Meta's Llama 3 run unless stated",
     .min = 1, .max = 1e9},
    {"restart-minutes", OPTION_NUMBER, CHECKPOINT(restart_minutes),
     "To notice a failure and start again, before loading the checkpoint",
     TEXT_OF(DEFAULT_RESTART_MINUTES), .min = 0, .max = 1e4},
    {"repair-hours", OPTION_NUMBER, CHECKPOINT(repair_hours),
     "Until a failed node is back among the spares", TEXT_OF(DEFAULT_REPAIR_HOURS), .min = 0,
     .max = 1e4},
    {"input-bytes-per-token", OPTION_NUMBER, CHECKPOINT(input_bytes_per_token),
     "Training data read for each token; far more for images or audio",
     TEXT_OF(DEFAULT_INPUT_BYTES_PER_TOKEN), .min = 0, .max = 1e9},
    {0},
};

const struct option_group CHECKPOINT_OPTIONS = {"Storage and failures", CHECKPOINT_TABLE};

struct run_conditions run_conditions_read(struct run *run, const struct catalog *catalog,
                                          double tokens)
{
    struct checkpoint_flags flags;
    run_options(run, &CHECKPOINT_OPTIONS, &flags);
    return (struct run_conditions){
        .tokens = tokens,
        .storage = {catalog, (enum storage_kind)flags.storage, flags.storage_gbs * GIGA},
        .mode = flags.mode,
        .interval_s = flags.interval_minutes * SECONDS_PER_MINUTE,
        .gpu_failures_per_s = number_or(1 / (flags.gpu_mttf_hours * SECONDS_PER_HOUR),
                                        gpu_failures_per_s(run->constants)),
        .restart_s = flags.restart_minutes * SECONDS_PER_MINUTE,
        .repair_s = flags.repair_hours * SECONDS_PER_HOUR,
        .input_bytes_per_token = flags.input_bytes_per_token,
    };
}
