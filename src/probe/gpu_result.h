/* What was measured on one GPU. */
#ifndef RIDGE_PROBE_GPU_RESULT_H
#define RIDGE_PROBE_GPU_RESULT_H

#include "probe/cuda_interface.h"
#include "probe/sweep.h"

enum { PCI_ADDRESS_BYTES = 32 };

/* 16 bits are bf16, or fp16 before Ampere. A format that the GPU lacks is skipped. */
enum { SWEEP_FP32, SWEEP_TF32, SWEEP_16_BIT, SWEEP_FP8, GPU_SWEEPS };

enum copy_kind { COPY_MEMORY, COPY_FROM_HOST, COPY_TO_HOST, COPY_TO_PEER, COPY_KINDS };

struct copy_rate {
    struct outcome outcome;
    double bytes_per_s; /* COPY_MEMORY counts the read and the write */
};

struct gpu_result {
    struct outcome outcome; /* whether it could be used at all */
    char name[CUDA_NAME_BYTES];
    char pci_address[PCI_ADDRESS_BYTES];
    int compute_capability; /* times ten */
    int compute_units;
    double memory_bytes;
    struct sweep sweeps[GPU_SWEEPS];
    struct copy_rate copies[COPY_KINDS];
    int peer; /* the next GPU, round the ring */
};

#endif
