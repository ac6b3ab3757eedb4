#include "serve/engine.h"

enum {
    /* vLLM's V1 engine and SGLang's overlapped scheduler took most host work out of the step. */
    LEAN_HOST_YEAR = 2025,
    VLLM_OVERLAP_YEAR = 2026,  /* its scheduler has run ahead by default since 0.14 */
    OLDEST_YEAR = 2023,        /* of any measured run */
    MOST_GRAPHED_TOKENS = 512, /* vLLM captures twice its limit on sequences, up to this */
};

static int years_before_lean_host(const struct serve_setup *setup)
{
    return LEAN_HOST_YEAR - max_int(setup->cluster->software_year, OLDEST_YEAR);
}

static int software_age_years(const struct serve_setup *setup)
{
    return max_int(years_before_lean_host(setup), 0);
}

bool engine_is_first_vllm(const struct serve_setup *setup)
{
    return setup->settings.engine == SERVE_VLLM && software_age_years(setup) > 0;
}

/* Until 2025 TensorRT-LLM compiled a model into a plan, which a runtime in C++ launched. */
static bool runs_tensorrt_plans(const struct serve_setup *setup)
{
    return setup->settings.engine == SERVE_TRTLLM && software_age_years(setup) > 0;
}

static bool pages_on_one_core(const struct serve_setup *setup)
{
    return setup->cluster->accelerator.kind == ENGINE_SYSTOLIC &&
           setup->settings.engine != SERVE_GENERIC;
}

static struct stack_tuning stack_of(const struct serve_tuning *tuning,
                                    const struct accelerator *accelerator)
{
    /* Gaudi has too few runs for constants of its own, and NVIDIA's suit it better than XLA's. */
    if (accelerator->kind == ENGINE_SYSTOLIC && accelerator->vendor != VENDOR_INTEL) {
        return tuning->xla;
    }
    return accelerator->vendor == VENDOR_AMD ? tuning->rocm : tuning->cuda;
}

/* On the data-centre Blackwell, vLLM and SGLang call TensorRT-LLM's kernels. */
static bool has_portable_kernels(const struct serve_setup *setup)
{
    const struct accelerator *part = &setup->cluster->accelerator;
    return part->kind == ENGINE_GPU && setup->settings.engine != SERVE_TRTLLM &&
           !accelerator_is_blackwell_hbm(part);
}

/* The share of vLLM's host work in 2025 that holds up this engine's steps. */
static double exposed_host_share(const struct serve_setup *setup)
{
    const struct serve_tuning *tuning = &setup->tuning;
    const int year = setup->cluster->software_year;
    const double ageing = pow(tuning->host_yearly_factor, software_age_years(setup));
    switch (setup->settings.engine) {
    case SERVE_TRTLLM:
        return tuning->overlapped_host_share / ageing; /* see runs_tensorrt_plans() */
    case SERVE_SGLANG:
        return year >= LEAN_HOST_YEAR ? tuning->overlapped_host_share : ageing;
    case SERVE_VLLM:
        return year >= VLLM_OVERLAP_YEAR ? tuning->overlapped_host_share : ageing;
    default:
        return ageing;
    }
}

static double launch_us(const struct serve_setup *setup)
{
    if (setup->cluster->accelerator.kind == ENGINE_SYSTOLIC || runs_tensorrt_plans(setup)) {
        return 0;
    }
    return setup->settings.engine == SERVE_SGLANG ? setup->tuning.sglang_launch_us
                                                  : setup->tuning.launch_us;
}

static struct host_costs host_of(const struct serve_setup *setup)
{
    const struct engine_settings *settings = &setup->settings;
    const double share = exposed_host_share(setup);
    /* A plain generation loop has no scheduler, and makes no text until the end. */
    const double sequence_us = settings->engine == SERVE_GENERIC ? 0 : setup->tuning.sequence_us;
    const bool graphs_prompts = settings->engine == SERVE_VLLM && !engine_is_first_vllm(setup);
    return (struct host_costs){
        .step_s = share * setup->tuning.step_us * MICRO,
        .sequence_s = share * sequence_us * MICRO,
        .launch_s = launch_us(setup) * MICRO,
        .graphed_tokens =
            graphs_prompts ? min_of(2.0 * settings->max_sequences, MOST_GRAPHED_TOKENS) : 0,
    };
}

static double unfused_share(const struct serve_setup *setup)
{
    const struct serve_tuning *tuning = &setup->tuning;
    const int engine = setup->settings.engine;
    const double engine_share = engine == SERVE_TRTLLM   ? tuning->trtllm_unfused_share
                                : engine == SERVE_SGLANG ? tuning->sglang_unfused_share
                                                         : 1;
    return engine_share * pow(tuning->kernel_yearly_factor, years_before_lean_host(setup));
}

/* The vendor's constants, for this engine's kernels in this year. */
static struct stack_tuning engine_stack(const struct serve_setup *setup)
{
    const struct serve_tuning *tuning = &setup->tuning;
    const struct accelerator *part = &setup->cluster->accelerator;
    const int engine = setup->settings.engine;
    struct stack_tuning stack = stack_of(tuning, part);
    if (runs_tensorrt_plans(setup)) {
        stack.kernel_us += tuning->ungraphed_kernel_us;
    }
    if (part->vendor == VENDOR_AMD) {
        const double slowdown = pow(tuning->rocm_yearly_factor, software_age_years(setup));
        stack.kernel_us *= slowdown;
        stack.all_reduce_us *= slowdown;
        stack.weight_stream_share /= slowdown;
        stack.cache_stream_share /= slowdown;
    }
    if (pages_on_one_core(setup)) {
        stack.cache_stream_share *= tuning->systolic_paged_share;
    }
    if (part->kind == ENGINE_GPU && engine != SERVE_TRTLLM) {
        stack.matmul_share *= tuning->untuned_matmul_share;
    }
    if (setup->has_portable_kernels) {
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
    const int engine = setup->settings.engine;
    setup->has_portable_kernels = has_portable_kernels(setup);
    setup->unfused_share = unfused_share(setup);
    setup->reread_share = setup->tuning.yearly_reread_share * software_age_years(setup);
    setup->first_page_s = pages_on_one_core(setup) ? setup->tuning.systolic_page_us * MICRO : 0;
    setup->stack = engine_stack(setup);
    setup->device = serving_device(setup, constants);
    setup->host = host_of(setup);
    setup->mixes_prefill =
        engine == SERVE_TRTLLM || (engine == SERVE_VLLM && !engine_is_first_vllm(setup));
    setup->reserves_output = engine == SERVE_TRTLLM || engine == SERVE_GENERIC;
    setup->frees_windows = engine != SERVE_TRTLLM;
}
