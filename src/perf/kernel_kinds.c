/* The table of kinds of kernel: what each computes, which profile it takes, and its model. */
#include "perf/kernel_terms.h"

static double matmul_flops(const struct kernel *kernel)
{
    const struct matmul_shape *shape = &kernel->matmul;
    return 2 * shape->batches * shape->rows * shape->columns * shape->depth;
}

static double attention_flops(const struct kernel *kernel)
{
    const struct attention_shape *shape = &kernel->attention;
    return (shape->is_backward ? 4 : 2) * shape->sequences * shape->queries * shape->heads *
           shape->attended_keys * (shape->qk_head_dim + shape->v_head_dim);
}

static double experts_flops(const struct kernel *kernel)
{
    const struct experts_shape *shape = &kernel->experts;
    return 2 * shape->tokens * shape->top_k / shape->ep * (shape->gated ? 3 : 2) * shape->hidden *
           shape->ffn;
}

static double scan_flops(const struct kernel *kernel)
{
    return kernel->scan.flops;
}

static int matmul_launches(const struct kernel *kernel)
{
    return 1 + (kernel->matmul.quantises_input && dtype_bytes(kernel->dtype) < ACTIVATION_BYTES);
}

static int attention_launches(const struct kernel *kernel)
{
    return 1 + kernel->attention.writes_cache;
}

/* A sort, two matmuls, the activation and a sum; and a cast before each matmul that has blocks. */
static int experts_launches(const struct kernel *kernel)
{
    return kernel->block_scales ? 7 : 5;
}

static enum kernel_variant weights_variant(const struct kernel *kernel)
{
    const double value_bytes = dtype_bytes(kernel->dtype);
    if (value_bytes < 1) {
        return VARIANT_FP4;
    }
    if (dtype_bytes(kernel->stored) < 1) {
        return value_bytes < ACTIVATION_BYTES ? VARIANT_W4A8 : VARIANT_W4A16;
    }
    if (value_bytes >= ACTIVATION_BYTES) {
        return VARIANT_BF16;
    }
    /* Tensor Cores apply the scales of mxfp8 themselves. */
    return kernel->block_scales && kernel->dtype == DTYPE_FP8 ? VARIANT_FP8_BLOCK : VARIANT_FP8;
}

static enum kernel_variant prefill_variant(const struct kernel *kernel)
{
    if (dtype_bytes(kernel->dtype) < ACTIVATION_BYTES) {
        return VARIANT_FP8;
    }
    return kernel->attention.qk_head_dim > kernel->attention.v_head_dim ? VARIANT_MLA
                                                                        : VARIANT_BF16;
}

static enum kernel_variant decode_variant(const struct kernel *kernel)
{
    if (dtype_bytes(kernel->stored) < ACTIVATION_BYTES) {
        return kernel->attention.is_latent ? VARIANT_MLA_FP8 : VARIANT_FP8;
    }
    return kernel->attention.is_latent ? VARIANT_MLA : VARIANT_BF16;
}

static struct kernel_time plain_time(const struct device *device, double arithmetic_s, double bytes)
{
    const double memory_s = bytes / device->stream_bytes_per_s;
    return with_fixed_time((struct kernel_time){max_of(arithmetic_s, memory_s), device->launch_s,
                                                arithmetic_s, memory_s, bytes});
}

static struct kernel_time scan_model(const struct device *device, const struct kernel *kernel,
                                     const struct kernel_profile *profile)
{
    (void)profile;
    const double flops = device->constants.scan_share * device->attention_flops;
    return plain_time(device, kernel->scan.flops / flops, kernel->scan.state_bytes);
}

static struct kernel_time stream_model(const struct device *device, const struct kernel *kernel,
                                       const struct kernel_profile *profile)
{
    (void)profile;
    return plain_time(device, 0, kernel->stream.bytes);
}

static const struct {
    kernel_model *model;
    double (*flops)(const struct kernel *kernel);                /* NULL for none */
    enum kernel_variant (*variant)(const struct kernel *kernel); /* NULL if it has no profiles */
    int (*launches)(const struct kernel *kernel);                /* NULL for one */
} KINDS[] = {
    [KERNEL_MATMUL] = {matmul_model, matmul_flops, weights_variant, matmul_launches},
    [KERNEL_PREFILL_ATTENTION] = {prefill_attention_model, attention_flops, prefill_variant,
                                  attention_launches},
    [KERNEL_DECODE_ATTENTION] = {decode_attention_model, attention_flops, decode_variant,
                                 attention_launches},
    [KERNEL_EXPERTS] = {experts_model, experts_flops, weights_variant, experts_launches},
    [KERNEL_SCAN] = {scan_model, scan_flops},
    [KERNEL_STREAM] = {stream_model},
};

double kernel_flops(const struct kernel *kernel)
{
    return KINDS[kernel->kind].flops ? KINDS[kernel->kind].flops(kernel) : 0;
}

bool kernel_is_compute_bound(const struct device *device, const struct kernel *kernel,
                             double memory_s)
{
    const bool attends =
        kernel->kind == KERNEL_PREFILL_ATTENTION || kernel->kind == KERNEL_DECODE_ATTENTION;
    return kernel_flops(kernel) >
           memory_s * (attends ? device->attention_flops : device->matmul_flops[kernel->dtype]);
}

int kernel_launches(const struct kernel *kernel)
{
    return KINDS[kernel->kind].launches ? KINDS[kernel->kind].launches(kernel) : 1;
}

enum kernel_variant kernel_variant(const struct kernel *kernel)
{
    return KINDS[kernel->kind].variant(kernel);
}

struct kernel_time kernel_time(const struct device *device, const struct kernel *kernel)
{
    const struct kernel_profile *profile =
        KINDS[kernel->kind].variant ? kernel_profile(device, kernel) : NULL;
    return KINDS[kernel->kind].model(device, kernel, profile);
}
