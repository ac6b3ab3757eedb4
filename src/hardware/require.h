/* What a job needs of a cluster, which the catalog may not publish. */
#ifndef RIDGE_HARDWARE_REQUIRE_H
#define RIDGE_HARDWARE_REQUIRE_H

#include "base/arena.h"
#include "base/error.h"
#include "hardware/cluster.h"

/* Fails, naming the flags to give, if `gpus` need a link whose rate is not published. */
bool hardware_require_links(const struct cluster *cluster, int gpus, struct error *error);

/* Fails, naming --catalog or `option`, if the accelerator has no published peak in this format. */
bool hardware_require_format(struct arena *arena, const struct cluster *cluster, enum dtype dtype,
                             const char *option, struct error *error);

#endif
