/* The constants of catalog/constants/serve.yaml, which says what supports each. */
#ifndef RIDGE_SERVE_TUNING_H
#define RIDGE_SERVE_TUNING_H

#include "hardware/constants.h"

/* One vendor's kernels. Shares are of what perf/kernel.h gives. */
struct stack_tuning {
    double kernel_us;
    double batched_kernel_us;
    double special_kernel_cost;
    double matmul_share;
    double weight_stream_share;
    double cache_stream_share;
    double all_reduce_us;
    double all_reduce_share;
};

struct serve_tuning {
    struct stack_tuning cuda;
    struct stack_tuning rocm;
    struct stack_tuning xla;
    double step_us;
    double sequence_us;
    double overlapped_host_share;
    double launch_us;
    double sglang_launch_us;
    double trtllm_unfused_share;
    double sglang_unfused_share;
    double untuned_matmul_share;
    double portable_cache_share;
    double step_scale;
    double bunching;
    double recomputed_share;
    double systolic_paged_share;
    double systolic_page_us;
    double host_loop_factor;
    double layer_fusion_factor;
    double key_reread_share;
    double early_rocm_slowdown;
    double ungraphed_kernel_us;
    double frontend_ms;
    double frontend_token_us;
    double admission_steps;
    double rank_alignment;
    double rank_jitter;
    double all_reduce_gbs;
    double elementwise_passes;
    double fp4_matmul_share;
    double widened_matmul_share;
    double widened_stream_share;
    double fp8_cache_share;
    double fp8_attention_gain;
    double latent_attention_share;
    double router_kernels;
    double fused_router_kernels;
    double block_scale_kernels;
    double latent_kernels;
    double qk_norm_kernels;
    double recurrent_kernels;
    double scan_launches;
    double expert_evenness;
    double expert_imbalance;
    double expert_matmul_share;
    double portable_expert_share;
    double block_scale_share;
    double expert_padding_rows;
    double driver_reserved_gib;
    double runtime_gib;
    double tensor_parallel_gib;
    double pcie_parallel_gib;
    double vision_gib;
    double sampler_bytes_per_logit;
    double sorting_bytes_per_logit;
    double loader_gbs;
};

struct serve_tuning serve_tuning_of(const struct constants *constants);

#endif
