#include "perf/kernel.h"

#define SCAN_SHARE 0.1

static double stored_bytes(const struct kernel *kernel)
{
    return kernel->stored_bytes > 0 ? kernel->stored_bytes : dtype_bytes(kernel->stored);
}

double kernel_flops(const struct kernel *kernel)
{
    const struct attention_shape *heads = &kernel->attention;
    const struct experts_shape *mlp = &kernel->experts;
    switch (kernel->kind) {
    case KERNEL_MATMUL:
        return 2 * kernel->matmul.rows * kernel->matmul.columns * kernel->matmul.depth *
               kernel->matmul.batches;
    case KERNEL_PREFILL_ATTENTION:
    case KERNEL_DECODE_ATTENTION:
        return (heads->is_backward ? 4 : 2) * heads->sequences * heads->queries * heads->heads *
               heads->attended_keys * (heads->qk_head_dim + heads->v_head_dim);
    case KERNEL_EXPERTS:
        return 2 * mlp->tokens * mlp->top_k / mlp->ep * (2 + mlp->gated) * mlp->hidden * mlp->ffn;
    case KERNEL_SCAN:
        return kernel->scan.flops;
    default:
        return 0;
    }
}

struct kernel_time kernel_time(const struct device *device, const struct kernel *kernel)
{
    const struct attention_shape *heads = &kernel->attention;
    const struct experts_shape *mlp = &kernel->experts;
    struct kernel_time time = {0};
    double bytes = 0;
    if (kernel->kind == KERNEL_MATMUL) {
        const struct matmul_shape *shape = &kernel->matmul;
        time = matmul_time(device,
                           (struct matmul){shape->rows, shape->columns, shape->depth,
                                           shape->batches, kernel->dtype, stored_bytes(kernel)});
        time.floor_s = device->launch_s;
        return time;
    }
    if (kernel->kind == KERNEL_PREFILL_ATTENTION) {
        const struct attention whole = {heads->sequences * heads->queries, heads->attended_keys,
                                        heads->heads, heads->qk_head_dim, heads->v_head_dim};
        time.arithmetic_s = (heads->is_backward ? attention_backward_s(device, whole)
                                                : attention_forward_s(device, whole)) -
                            device->launch_s;
    } else if (kernel->kind == KERNEL_DECODE_ATTENTION) {
        time.arithmetic_s = kernel_flops(kernel) / device->attention_flops;
        bytes = heads->sequences * heads->attended_keys * heads->kv_heads * stored_bytes(kernel) *
                (heads->qk_head_dim + (heads->is_latent ? 0 : heads->v_head_dim));
    } else if (kernel->kind == KERNEL_EXPERTS) {
        time.arithmetic_s = kernel_flops(kernel) / device->matmul_flops[kernel->dtype];
        bytes = mlp->experts / mlp->ep * (1 - pow(1 - mlp->top_k / mlp->experts, mlp->tokens)) *
                (2 + mlp->gated) * mlp->hidden * mlp->ffn * stored_bytes(kernel);
    } else if (kernel->kind == KERNEL_SCAN) {
        time.arithmetic_s = kernel->scan.flops / (SCAN_SHARE * device->attention_flops);
        bytes = kernel->scan.state_bytes;
    } else {
        bytes = kernel->stream.bytes;
    }
    time.memory_s = bytes / device->stream_bytes_per_s;
    time.floor_s = device->launch_s;
    time.total_s = time.floor_s + soft_max(time.arithmetic_s, time.memory_s);
    return time;
}
