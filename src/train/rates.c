#include "train/rates.h"

/* What the vendor's libraries make of the part, and the power that the step leaves its matmuls. */
static double stack_gain(const struct job *job)
{
    const struct accelerator *part = &job->cluster.accelerator;
    const struct train_constants *constants = &job->constants;
    if (part->vendor == VENDOR_AWS) {
        return constants->matmul_gain_trainium;
    }
    if (part->vendor == VENDOR_AMD) {
        return constants->matmul_gain_amd *
               (job->software.has_stock_rocm ? constants->stock_rocm_share : 1);
    }
    if (part->kind == ENGINE_SYSTOLIC && part->vendor != VENDOR_INTEL) {
        return constants->matmul_gain_systolic;
    }
    return part->compute_capability == HOPPER ? constants->matmul_gain_hopper
                                              : constants->matmul_gain;
}

/* Blackwell's parts differ little in a short benchmark, but sustain what their power pays for. */
static double power_gain(const struct job *job, const struct constants *constants)
{
    struct cluster rated = job->cluster;
    struct accelerator *part = &rated.accelerator;
    if (!accelerator_is_blackwell_hbm(part) || part->tdp_w <= 0) {
        return INFINITY;
    }
    part->power_limit_w = part->tdp_w;
    rated.health = SOUND_HEALTH;
    return part->tdp_w / (job->constants.blackwell_step_pj * PICO) /
           device_of(&rated, constants, "vendor").matmul_flops[DTYPE_BF16];
}

static double attention_gain(const struct job *job)
{
    const struct train_constants *constants = &job->constants;
    double gain = 1;
    if (job->software.attention_tuning == TUNING_PORTABLE) {
        gain = constants->portable_attention_share;
    } else if (job->software.attention_tuning == TUNING_FIRST_YEAR) {
        gain = sqrt(constants->portable_attention_share); /* half way to the mature kernel */
    }
    return job->software.has_early_flash ? gain * constants->early_flash_share : gain;
}

/* An array reads its operands again for each block, which tells where FLOPs outgrow bandwidth. */
static double refilled_flops(const struct job *job, const struct device *device, double flops)
{
    const struct accelerator *part = &job->cluster.accelerator;
    if (part->kind != ENGINE_SYSTOLIC || flops <= 0) {
        return flops;
    }
    const double bytes = part->vendor == VENDOR_INTEL ? job->constants.gaudi_refill_bytes
                                                      : job->constants.array_refill_bytes;
    return 1 / soft_max(1 / flops, bytes / device->stream_bytes_per_s);
}

struct device step_device(const struct job *job, const struct constants *constants)
{
    const struct cluster *cluster = &job->cluster;
    struct device device = device_of(cluster, constants, "vendor");
    const double gain = stack_gain(job);
    const double matmul_gain = min_of(gain, power_gain(job, constants));
    for (int dtype = 0; dtype < DTYPE_COUNT; dtype++) {
        device.matmul_flops[dtype] =
            min_of(refilled_flops(job, &device, device.matmul_flops[dtype] * matmul_gain),
                   cluster->accelerator.peak_flops[dtype] * cluster->health.compute);
    }
    device.attention_flops =
        refilled_flops(job, &device, device.attention_flops * gain * attention_gain(job));
    return device;
}
