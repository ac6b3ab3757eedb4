/* The bottleneck and the change that would help most, in words. */
#include "base/number.h"
#include "base/text.h"
#include "commands/collective/answer.h"
#include "plan/collective_change.h"

const char *collective_limit_text(const struct collective_estimate *estimate)
{
    static const char *const LIMITS[][2] = {
        {"latency", "latency, while the links mostly wait"},
        {"launch", "the host thread, which starts each GPU's work in turn"},
        {"nvlink", "NVLink"},
        {"mesh", "the direct links between its accelerators"},
        {"torus", "the torus links"},
        {"pcie", "PCIe"},
        {"network", "the NICs"},
        {"spine", "the oversubscribed links above the leaf switches"},
    };
    for (size_t i = 0; i < COUNT_OF(LIMITS); i++) {
        if (text_equal(estimate->bottleneck, LIMITS[i][0])) {
            return LIMITS[i][1];
        }
    }
    return "the scale-up links";
}

const char *collective_advice(struct run *run, const struct collective_case *asked,
                              const struct collective_estimate *estimate)
{
    static const char *const SETUPS[] = {
        [CHANGE_THREADS] = "A thread or a process for each GPU",
        [CHANGE_ANY_ALGORITHM] = "Letting the library choose the algorithm",
        [CHANGE_FIX_FAULTS] = "Mending the faults in the cluster file",
        [CHANGE_HIERARCHICAL] =
            "Splitting it into a step inside each node or rack and one across them",
        [CHANGE_NON_BLOCKING] = "A non-blocking spine",
        [CHANGE_RDMA] = "RDMA in place of TCP",
        [CHANGE_MORE_NICS] = "Twice as many NICs",
    };
    const struct collective_change change =
        collective_best_change(run->arena, run->constants, asked, estimate);
    const struct numeral time = number_duration(change.time_s);

    switch (change.kind) {
    case CHANGE_FUSE_MESSAGES:
        return arena_printf(
            run->arena, "Fewer, larger messages: %d of these in one take %s, not %s.",
            FUSED_MESSAGES, time.text, number_duration(FUSED_MESSAGES * estimate->time_s).text);
    case CHANGE_WHOLE_MESH:
        return arena_printf(run->arena,
                            "Each pair has its own link, so a group of all %d takes only %s.",
                            asked->cluster->accelerator.scaleup.domain_size, time.text);
    case CHANGE_HALF_THE_BYTES:
        return arena_printf(run->arena, "Fewer bytes: a number format half as wide takes %s.",
                            time.text);
    default:
        return arena_printf(run->arena, "%s would cut it to %s (%sx).", SETUPS[change.kind],
                            time.text, number_fixed(estimate->time_s / change.time_s, 1).text);
    }
}
