#include "plan/kernel_plan.h"

#include "base/doc.h"
#include "base/text.h"

const char *const KERNEL_BOUND_NAMES[] = {"arithmetic", "memory", "launch", "overhead"};
const char *const KERNEL_BASIS_NAMES[BASIS_COUNT] = {"timed", "sibling", "inherited"};

static enum kernel_bound bound_of(struct kernel_time time, bool computes)
{
    const double busy_s = computes ? time.arithmetic_s : time.memory_s;
    const double other_s = time.total_s - time.floor_s - busy_s;
    if (busy_s < max_of(time.floor_s, other_s)) {
        return time.floor_s > other_s ? BOUND_LAUNCH : BOUND_OVERHEAD;
    }
    return computes ? BOUND_ARITHMETIC : BOUND_MEMORY;
}

static enum kernel_basis basis_of(const struct doc *timed, const struct accelerator *part,
                                  const struct device *device, const struct kernel *kernel)
{
    const int capability = part->compute_capability;
    const struct profile_key own =
        kernel_set_key(&device->kernels, kernel->kind, kernel_variant(kernel));
    /* No timings are in 32 bits or in integers, or of 8-bit weights under 16-bit arithmetic. */
    const bool is_timed_format =
        dtype_bytes(kernel->dtype) <= ACTIVATION_BYTES && kernel->dtype != DTYPE_INT8 &&
        kernel->dtype != DTYPE_INT4 &&
        (own.variant != VARIANT_BF16 || dtype_bytes(kernel->stored) == ACTIVATION_BYTES);
    const struct kernel_profile *profile = kernel_profile(device, kernel);
    if (!profile_key_equal(own, profile->key) || profile->is_assumed || !is_timed_format) {
        return BASIS_INHERITED;
    }
    enum kernel_basis basis = BASIS_INHERITED;
    for (size_t i = 0; timed && i < timed->count; i++) {
        if (text_equal(timed->items[i].key, part->id) && !part->mig_profile) {
            return BASIS_TIMED;
        }
        basis = timed->items[i].number == capability ? BASIS_SIBLING : basis;
    }
    return basis;
}

struct kernel_result kernel_plan(const struct cluster *cluster, const struct constants *constants,
                                 enum kernel_library library, const struct kernel *kernel)
{
    const struct accelerator *part = &cluster->accelerator;
    const struct device device = device_of(cluster, constants, library);
    const struct doc *ranges = doc_builtin("uncertainty/kernel");
    struct kernel_result result = {
        .time = kernel_time(&device, kernel),
        .flops = kernel_flops(kernel),
        .basis = basis_of(doc_get(ranges, "compute_capabilities"), part, &device, kernel),
        .profile = kernel_profile(&device, kernel),
    };
    result.bound =
        bound_of(result.time, kernel_is_compute_bound(&device, kernel, result.time.memory_s));
    result.limit_s = max_of(result.flops / part->peak_flops[kernel->dtype],
                            result.time.memory_bytes / part->memory_bytes_per_s);

    const struct doc *range =
        doc_get(doc_get(doc_get(ranges, "time_us"), KERNEL_KIND_NAMES[kernel->kind]),
                KERNEL_BASIS_NAMES[result.basis]);
    result.spread =
        (struct spread){max_of(doc_number(range, "low", NAN), result.limit_s / result.time.total_s),
                        doc_number(range, "high", NAN)};
    return result;
}
