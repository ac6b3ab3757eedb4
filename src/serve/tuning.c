#include "serve/tuning.h"

/* clang-format off */
#define FIELD(name) {"serve." #name, offsetof(struct serve_tuning, name)}
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a member designator takes none */
#define MEMBER(group, name) {"serve." #group "_" #name, offsetof(struct serve_tuning, group.name)}
/* clang-format on */
#define STACK(group)                                                                               \
    MEMBER(group, kernel_us), MEMBER(group, batched_kernel_us),                                    \
        MEMBER(group, special_kernel_cost), MEMBER(group, matmul_share),                           \
        MEMBER(group, weight_stream_share), MEMBER(group, cache_stream_share),                     \
        MEMBER(group, all_reduce_us), MEMBER(group, all_reduce_share)

static const struct constant_field FIELDS[] = {
    STACK(cuda),
    STACK(rocm),
    STACK(xla),
    FIELD(step_us),
    FIELD(sequence_us),
    FIELD(overlapped_host_share),
    FIELD(launch_us),
    FIELD(sglang_launch_us),
    FIELD(trtllm_unfused_share),
    FIELD(sglang_unfused_share),
    FIELD(untuned_matmul_share),
    FIELD(portable_cache_share),
    FIELD(step_scale),
    FIELD(bunching),
    FIELD(recomputed_share),
    FIELD(systolic_paged_share),
    FIELD(systolic_page_us),
    FIELD(host_loop_factor),
    FIELD(layer_fusion_factor),
    FIELD(key_reread_share),
    FIELD(early_rocm_slowdown),
    FIELD(ungraphed_kernel_us),
    FIELD(frontend_ms),
    FIELD(frontend_token_us),
    FIELD(admission_steps),
    FIELD(rank_alignment),
    FIELD(rank_jitter),
    FIELD(all_reduce_gbs),
    FIELD(elementwise_passes),
    FIELD(fp4_matmul_share),
    FIELD(widened_matmul_share),
    FIELD(widened_stream_share),
    FIELD(fp8_cache_share),
    FIELD(fp8_attention_gain),
    FIELD(latent_attention_share),
    FIELD(router_kernels),
    FIELD(fused_router_kernels),
    FIELD(block_scale_kernels),
    FIELD(latent_kernels),
    FIELD(qk_norm_kernels),
    FIELD(recurrent_kernels),
    FIELD(scan_launches),
    FIELD(expert_evenness),
    FIELD(expert_imbalance),
    FIELD(expert_matmul_share),
    FIELD(portable_expert_share),
    FIELD(block_scale_share),
    FIELD(expert_padding_rows),
    FIELD(driver_reserved_gib),
    FIELD(runtime_gib),
    FIELD(tensor_parallel_gib),
    FIELD(pcie_parallel_gib),
    FIELD(vision_gib),
    FIELD(sampler_bytes_per_logit),
    FIELD(sorting_bytes_per_logit),
    FIELD(loader_gbs),
    {NULL, 0},
};

struct serve_tuning serve_tuning_of(const struct constants *constants)
{
    struct serve_tuning tuning = {0};
    constants_fill(constants, FIELDS, &tuning);
    return tuning;
}
