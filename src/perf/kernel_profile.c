#include "perf/kernel_profile.h"

#include <limits.h>
#include <stdlib.h>

const char *const KERNEL_KIND_NAMES[] = {"matmul", "prefill-attention", "decode-attention",
                                         "experts", NULL};
const char *const ARCHITECTURE_NAMES[] = {
    "ampere", "ada", "hopper", "blackwell", "blackwell-ultra", "blackwell-gddr", "generic", NULL};
const char *const KERNEL_VARIANT_NAMES[] = {"bf16", "fp8", "fp8-block", "fp4", "w4a16",
                                            "w4a8", "mla", "mla-fp8",   NULL};

enum architecture architecture_of(const struct accelerator *part)
{
    const int capability = part->compute_capability;
    if (part->kind != ENGINE_GPU) {
        return ARCHITECTURE_GENERIC;
    }
    if (capability == 0) {
        return part->peak_flops[DTYPE_FP8] > 0 ? ARCHITECTURE_HOPPER : ARCHITECTURE_AMPERE;
    }
    if (capability >= BLACKWELL_GDDR) {
        return ARCHITECTURE_BLACKWELL_GDDR;
    }
    if (capability >= BLACKWELL) {
        return capability > BLACKWELL ? ARCHITECTURE_BLACKWELL_ULTRA : ARCHITECTURE_BLACKWELL;
    }
    if (capability >= HOPPER) {
        return ARCHITECTURE_HOPPER;
    }
    return capability >= ADA ? ARCHITECTURE_ADA : ARCHITECTURE_AMPERE;
}

static int distance(const struct kernel_set *set, struct profile_key key)
{
    /* On a line, with those that share matrix instructions and a kind of memory close together. */
    static const int PLACES[ARCHITECTURE_COUNT] = {
        [ARCHITECTURE_BLACKWELL_GDDR] = 0, [ARCHITECTURE_ADA] = 2,
        [ARCHITECTURE_AMPERE] = 7,         [ARCHITECTURE_HOPPER] = 11,
        [ARCHITECTURE_BLACKWELL] = 14,     [ARCHITECTURE_BLACKWELL_ULTRA] = 15};
    enum { LIBRARY_RANKS = KERNELS_SGLANG + 2 };
    const int library = key.library == set->library ? 0 : 1 + (int)key.library;
    return LIBRARY_RANKS * abs(PLACES[key.architecture] - PLACES[set->architecture]) + library;
}

/*
 * Without Hopper's instructions, vLLM and SGLang decode MLA with one Triton kernel. It splits long
 * contexts among the cores, and TensorRT-LLM's on the same parts does not.
 */
static bool decodes_latents_in_triton(enum architecture architecture, enum kernel_library library)
{
    return library != KERNELS_VENDOR &&
           (architecture < ARCHITECTURE_HOPPER || architecture == ARCHITECTURE_BLACKWELL_GDDR);
}

static bool can_stand_in(const struct kernel_set *set, struct profile_key key)
{
    if (key.kind == KERNEL_DECODE_ATTENTION && key.variant >= VARIANT_MLA &&
        decodes_latents_in_triton(set->architecture, set->library)) {
        return decodes_latents_in_triton(key.architecture, key.library);
    }
    return (key.architecture == ARCHITECTURE_GENERIC) ==
           (set->architecture == ARCHITECTURE_GENERIC);
}

void kernel_set_choose(struct kernel_set *set, const struct kernel_profile *profiles, size_t count)
{
    /* Each is earlier in the enum than the variant that falls back on it. */
    static const enum kernel_variant NEAREST[VARIANT_COUNT] = {[VARIANT_FP8_BLOCK] = VARIANT_FP8,
                                                               [VARIANT_FP4] = VARIANT_FP8,
                                                               [VARIANT_W4A8] = VARIANT_FP8,
                                                               [VARIANT_MLA_FP8] = VARIANT_MLA};
    int nearness[PROFILED_KINDS][VARIANT_COUNT] = {{0}};
    for (size_t i = 0; i < count; i++) {
        const struct profile_key key = profiles[i].key;
        const int near = INT_MAX - distance(set, key);
        if (near > nearness[key.kind][key.variant] && can_stand_in(set, key)) {
            nearness[key.kind][key.variant] = near;
            set->profiles[key.kind][key.variant] = &profiles[i];
        }
    }
    for (int kind = 0; kind < PROFILED_KINDS; kind++) {
        for (int variant = 1; variant < VARIANT_COUNT; variant++) {
            if (nearness[kind][variant] == 0) {
                set->profiles[kind][variant] = set->profiles[kind][NEAREST[variant]];
            }
        }
    }
}

void kernel_set_borrow(struct kernel_set *set, enum kernel_kind kind, enum kernel_variant variant,
                       enum kernel_library library)
{
    if (library != set->library) {
        struct kernel_set other = {set->architecture, library};
        kernel_set_choose(&other, KERNEL_PROFILES, KERNEL_PROFILE_COUNT);
        set->profiles[kind][variant] = other.profiles[kind][variant];
    }
}

struct profile_key kernel_set_key(const struct kernel_set *set, enum kernel_kind kind,
                                  enum kernel_variant variant)
{
    struct profile_key key = {kind, set->architecture, set->library, variant};
    /* Every engine leaves these to cuBLAS. */
    if (kind == KERNEL_MATMUL && variant == VARIANT_BF16) {
        key.library = KERNELS_VENDOR;
    }
    /* Blackwell Ultra differs in its exponentials and its 4-bit rate. */
    if (key.architecture == ARCHITECTURE_BLACKWELL_ULTRA && kind != KERNEL_PREFILL_ATTENTION &&
        variant != VARIANT_FP4) {
        key.architecture = ARCHITECTURE_BLACKWELL;
    }
    return key;
}
