/* The constants of one family of kernels, from catalog/kernels/, and whose a device inherits. */
#ifndef RIDGE_PERF_KERNEL_PROFILE_H
#define RIDGE_PERF_KERNEL_PROFILE_H

#include "hardware/accelerator.h"
#include "stack/preset.h"

enum kernel_kind {
    KERNEL_MATMUL,
    KERNEL_PREFILL_ATTENTION,
    KERNEL_DECODE_ATTENTION,
    KERNEL_EXPERTS,
    KERNEL_SCAN,
    KERNEL_STREAM /* only moves memory: a norm, an activation, a cast */
};

/* The kinds that have profiles come first. */
enum { PROFILED_KINDS = KERNEL_EXPERTS + 1 };

enum architecture {
    ARCHITECTURE_AMPERE,
    ARCHITECTURE_ADA,
    ARCHITECTURE_HOPPER,
    ARCHITECTURE_BLACKWELL,
    ARCHITECTURE_BLACKWELL_ULTRA,
    ARCHITECTURE_BLACKWELL_GDDR,
    ARCHITECTURE_GENERIC, /* whatever is not a GPU */
    ARCHITECTURE_COUNT
};

/* Number formats, as far as they need different kernels. */
enum kernel_variant {
    VARIANT_BF16, /* and wider */
    VARIANT_FP8,
    VARIANT_FP8_BLOCK,
    VARIANT_FP4,
    VARIANT_W4A16,
    VARIANT_W4A8,
    VARIANT_MLA,
    VARIANT_MLA_FP8,
    VARIANT_COUNT
};

/* In the order of their enums, NULL-ended. */
extern const char *const KERNEL_KIND_NAMES[]; /* of the profiled kinds */
extern const char *const ARCHITECTURE_NAMES[];
extern const char *const KERNEL_VARIANT_NAMES[];

struct profile_key {
    enum kernel_kind kind;
    enum architecture architecture;
    enum kernel_library library;
    enum kernel_variant variant;
};

/* Each kind uses some of these. catalog/kernels/bounds.yaml says which, and what they mean. */
struct kernel_profile {
    struct profile_key key;
    bool is_assumed; /* no timings are behind it */
    double floor;
    double rate;
    double bandwidth;
    double l2_mb;
    double boost;
    double ramp;
    double rows;
    double tail;
    double depth_ns;
    double input_passes;
    double output_passes;
    double small_tile;
    double softmax;
    double splits;
    double merge_us;
    double head_us;
    double unshared_ps;
    double sort_us;
    double large_tile;
    double wide_expert;
    double slot_passes;
};

/* Compiled from catalog/kernels/ by tools/embed_catalog.c. */
extern const struct kernel_profile KERNEL_PROFILES[];
extern const size_t KERNEL_PROFILE_COUNT;

/* The kernels that one device runs. */
struct kernel_set {
    enum architecture architecture; /* the nearest, if the part's own has no timings */
    enum kernel_library library;
    const struct kernel_profile *profiles[PROFILED_KINDS][VARIANT_COUNT];
};

enum architecture architecture_of(const struct accelerator *part);

/*
 * Fills in the nearest of `profiles`: of the same format if there is any, then of the nearest
 * architecture, then of the same library or else the vendor's.
 */
void kernel_set_choose(struct kernel_set *set, const struct kernel_profile *profiles, size_t count);

/* Takes one kernel from another library, as stacks mix them. */
void kernel_set_borrow(struct kernel_set *set, enum kernel_kind kind, enum kernel_variant variant,
                       enum kernel_library library);

/* The profile that timings of this kind and format, on this set, belong to. It may not exist. */
struct profile_key kernel_set_key(const struct kernel_set *set, enum kernel_kind kind,
                                  enum kernel_variant variant);

static inline bool profile_key_equal(struct profile_key a, struct profile_key b)
{
    return a.kind == b.kind && a.architecture == b.architecture && a.library == b.library &&
           a.variant == b.variant;
}

#endif
