/* One GPU while it is being measured. Private to the gpu files. */
#ifndef RIDGE_PROBE_GPU_DEVICE_H
#define RIDGE_PROBE_GPU_DEVICE_H

#include "probe/cuda.h"
#include "probe/gpu_result.h"

/* One allocation holds the operands, the product and cuBLAS's workspace. Copies reuse it. */
enum {
    GPU_MATRIX_BYTES = SWEEP_LARGEST * SWEEP_LARGEST * (int)sizeof(float),
    GPU_PRODUCT_OFFSET = 2 * GPU_MATRIX_BYTES,
    GPU_WORKSPACE_OFFSET = 3 * GPU_MATRIX_BYTES,
    GPU_WORKSPACE_BYTES = 32 << 20 /* what cuBLAS asks for on Hopper */
};

struct gpu_device {
    const struct cuda *cuda;
    int index;
    char *memory; /* on the GPU; NULL if it could not be opened */
    struct gpu_result *result;
};

/* For both, the device is the calling thread's current one. */
void gpu_run_sweeps(const struct gpu_device *device, double deadline_s);
/* `peer` matters only to COPY_TO_PEER. */
void gpu_time_copy(const struct gpu_device *device, enum copy_kind kind,
                   const struct gpu_device *peer, double deadline_s);

#endif
