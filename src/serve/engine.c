#include "serve/engine.h"

static struct stack_tuning stack_of(const struct serve_tuning *tuning,
                                    const struct accelerator *accelerator)
{
    /* Gaudi has too few runs for constants of its own, and NVIDIA's suit it better than XLA's. */
    if (accelerator->kind == ENGINE_SYSTOLIC && accelerator->vendor != VENDOR_INTEL) {
        return tuning->xla;
    }
    return accelerator->vendor == VENDOR_AMD ? tuning->rocm : tuning->cuda;
}

/* The share of a lean Python loop's host work that holds up this engine's steps. */
static double exposed_host_share(const struct serve_setup *setup)
{
    const struct serve_tuning *tuning = &setup->tuning;
    return (setup->software.overlaps_scheduler ? tuning->overlapped_host_share : 1) *
           pow(tuning->host_loop_factor, (int)setup->software.host_loop - HOST_LEAN_PYTHON);
}

static struct host_costs host_of(const struct serve_setup *setup)
{
    const struct engine_features *software = &setup->software;
    const double share = exposed_host_share(setup);
    /* A plain generation loop makes no text until the end. */
    const double sequence_us = software->has_scheduler ? setup->tuning.sequence_us : 0;
    const double launch_us[] = {[LAUNCHER_RUNTIME] = 0,
                                [LAUNCHER_COMPILED_PYTHON] = setup->tuning.launch_us,
                                [LAUNCHER_EAGER_PYTHON] = setup->tuning.sglang_launch_us};
    return (struct host_costs){
        .step_s = share * setup->tuning.step_us * MICRO,
        .sequence_s = share * sequence_us * MICRO,
        .launch_s = launch_us[software->launcher] * MICRO,
        /* Graphs are captured up to twice the limit on sequences. */
        .graphed_tokens =
            min_of(2.0 * setup->settings.max_sequences, software->graphed_prompt_tokens),
    };
}

static double unfused_share(const struct serve_setup *setup)
{
    const struct serve_tuning *tuning = &setup->tuning;
    const double library_share[] = {[KERNELS_VENDOR] = tuning->trtllm_unfused_share,
                                    [KERNELS_VLLM] = 1,
                                    [KERNELS_SGLANG] = tuning->sglang_unfused_share};
    return library_share[setup->software.kernels] *
           pow(tuning->layer_fusion_factor, FUSION_USUAL - (int)setup->software.layer_fusion);
}

/* The vendor's constants, for this engine's kernels. */
static struct stack_tuning engine_stack(const struct serve_setup *setup)
{
    const struct serve_tuning *tuning = &setup->tuning;
    const struct accelerator *part = &setup->cluster->accelerator;
    struct stack_tuning stack = stack_of(tuning, part);
    if (setup->software.runs_compiled_plans) {
        stack.kernel_us += tuning->ungraphed_kernel_us;
    }
    if (setup->software.has_early_rocm_kernels) {
        const double slowdown = tuning->early_rocm_slowdown;
        stack.kernel_us *= slowdown;
        stack.all_reduce_us *= slowdown;
        stack.weight_stream_share /= slowdown;
        stack.cache_stream_share /= slowdown;
    }
    if (setup->software.pages_on_one_core) {
        stack.cache_stream_share *= tuning->systolic_paged_share;
    }
    if (setup->software.has_untuned_matmuls) {
        stack.matmul_share *= tuning->untuned_matmul_share;
    }
    if (setup->software.has_portable_kernels) {
        stack.cache_stream_share *=
            tuning->portable_cache_share *
            (is_quantised(setup->settings.kv_dtype) ? tuning->fp8_cache_share : 1);
    }
    return stack;
}

static struct device serving_device(const struct serve_setup *setup,
                                    const struct constants *constants)
{
    struct device device = device_of(setup->cluster, constants, "vendor");
    for (int dtype = 0; dtype < DTYPE_COUNT; dtype++) {
        device.matmul_flops[dtype] *=
            setup->stack.matmul_share * (is_fp4(dtype) ? setup->tuning.fp4_matmul_share : 1);
    }
    device.attention_flops *= setup->stack.matmul_share;
    if (setup->settings.kv_dtype == DTYPE_FP8 && device.matmul_flops[DTYPE_FP8] > 0) {
        device.attention_flops *= setup->tuning.fp8_attention_gain;
    }
    device.launch_s = 0; /* a step counts its kernels itself, at their cost within a graph */
    return device;
}

void engine_set_traits(struct serve_setup *setup, const struct constants *constants)
{
    setup->unfused_share = unfused_share(setup);
    setup->reread_share = setup->tuning.key_reread_share * setup->software.key_rereads;
    setup->first_page_s =
        setup->software.pages_on_one_core ? setup->tuning.systolic_page_us * MICRO : 0;
    setup->stack = engine_stack(setup);
    setup->device = serving_device(setup, constants);
    setup->host = host_of(setup);
}
