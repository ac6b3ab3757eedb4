#include "hardware/require.h"

#include "base/text.h"

bool hardware_require_links(const struct cluster *cluster, int gpus, struct error *error)
{
    const struct accelerator *accelerator = &cluster->accelerator;
    const struct scaleup *scaleup = &accelerator->scaleup;
    if (gpus <= 1) {
        return true;
    }
    if (accelerator->mig_profile) {
        return FAIL_OPTION(error, "mig",
                           "slices have no links to each other, so %d cannot share one job; use "
                           "one slice for each replica, or whole GPUs",
                           gpus);
    }
    if (scaleup->domain_size > 1 && scaleup->bytes_per_s == 0) {
        return FAIL_OPTION(
            error, "catalog",
            "the rate between two %s is not published; give its %s in a catalog file",
            accelerator->id, scaleup->kind == SCALEUP_PCIE ? "host_link_gbs" : "scaleup_gbs");
    }
    if (gpus > scaleup->domain_size && !cluster_has_network(cluster)) {
        return FAIL_OPTION(error, cluster->network.nics > 0 ? "nic-gbps" : "nics",
                           "%d of %s need a network, and none is published for it; give --fabric, "
                           "--nics and --nic-gbps",
                           gpus, accelerator->id);
    }
    return true;
}

bool hardware_require_format(struct arena *arena, const struct cluster *cluster, enum dtype dtype,
                             const char *option, struct error *error)
{
    const struct accelerator *accelerator = &cluster->accelerator;
    if (accelerator->peak_flops[dtype] > 0) {
        return true;
    }
    struct text_list formats = {0};
    for (int other = 0; other < DTYPE_COUNT; other++) {
        if (accelerator->peak_flops[other] > 0) {
            *LIST_PUSH(arena, &formats) = DTYPE_NAMES[other];
        }
    }
    if (formats.count == 0) {
        return FAIL_OPTION(error, "catalog",
                           "the dense peak of %s is not published; give one, such as "
                           "peak_bf16_tflops, in a catalog file",
                           accelerator->id);
    }
    return FAIL_OPTION(error, option, "%s has no published %s rate; it computes in %s",
                       accelerator->id, DTYPE_NAMES[dtype],
                       text_join(arena, formats.items, formats.count, " and "));
}
