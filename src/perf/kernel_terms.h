/* Each kind's model, and the mechanisms that they share. Only perf/ includes this. */
#ifndef RIDGE_PERF_KERNEL_TERMS_H
#define RIDGE_PERF_KERNEL_TERMS_H

#include "perf/kernel.h"

#define NANO 1e-9

typedef struct kernel_time kernel_model(const struct device *device, const struct kernel *kernel,
                                        const struct kernel_profile *profile);

kernel_model matmul_model;
kernel_model prefill_attention_model;
kernel_model decode_attention_model;
kernel_model experts_model;

/* A model's last step. */
static inline struct kernel_time with_fixed_time(struct kernel_time time)
{
    time.total_s += time.floor_s + time.latency_s;
    return time;
}

static inline double stored_value_bytes(const struct kernel *kernel)
{
    return kernel->stored_bytes > 0 ? kernel->stored_bytes : dtype_bytes(kernel->stored);
}

/* A share of a sustained rate, which cannot pass the data sheet's. */
static inline double profile_flops(const struct device *device, const struct kernel *kernel,
                                   double sustained_flops, double share)
{
    return min_of(sustained_flops * share, device->top_flops[kernel->dtype]);
}

static inline double profile_bytes_per_s(const struct device *device,
                                         const struct kernel_profile *profile)
{
    return min_of(device->stream_bytes_per_s * profile->bandwidth, device->top_bytes_per_s);
}

/*
 * Fitted padding and small tiles' costs also stand for latency and loads, which do not grow on a
 * part with far less arithmetic for its bandwidth than any that was timed, such as the H20.
 */
static inline double padding_share(const struct device *device)
{
    enum { LEAST_TIMED_RIDGE = 150 }; /* the A100's FLOPs a byte */
    const double ridge = device->top_flops[DTYPE_FP16] / device->top_bytes_per_s;
    return device->runs_in_waves ? min_of(1, ridge / LEAST_TIMED_RIDGE) : 1;
}

/* The bytes of memory traffic that take as long, where a benchmark finds its operands in L2. */
static inline double uncached_bytes(const struct device *device, const struct kernel *kernel,
                                    const struct kernel_profile *profile, double bytes)
{
    if (!kernel->is_benchmark || profile->l2_mb <= 0) {
        return bytes;
    }
    /* Reading in a cycle evicts each line just before its next use, so hits end abruptly. */
    double overflow = bytes * MICRO / (profile->l2_mb * device->compute_units);
    overflow *= overflow;
    overflow *= overflow;
    return bytes * (1 - device->constants.l2_saving / (1 + overflow * overflow));
}

/* A GPU that was idle runs above its sustained clock, until the power limit pulls it back. */
static inline double boosted_s(const struct device *device, const struct kernel *kernel,
                               const struct kernel_profile *profile, double busy_s)
{
    const double boost_s = device->constants.boost_us * MICRO;
    return kernel->is_benchmark ? busy_s * (1 - profile->boost * boost_s / (boost_s + busy_s))
                                : busy_s;
}

#endif
