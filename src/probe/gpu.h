/* Matmuls and copies on every NVIDIA GPU. Tested against mock libraries, never on a real GPU. */
#ifndef RIDGE_PROBE_GPU_H
#define RIDGE_PROBE_GPU_H

#include "base/arena.h"
#include "probe/gpu_result.h"

struct gpu_results {
    struct outcome outcome; /* whether there are any */
    struct outcome cublas;
    struct gpu_result *items;
    int count;
};

struct gpu_results gpus_measure(struct arena *arena, const char *cuda_folder,
                                const struct ticker *ticker, double deadline_s);

#endif
