/* What an engine's features cost on one kind of hardware. */
#ifndef RIDGE_SERVE_ENGINE_H
#define RIDGE_SERVE_ENGINE_H

#include "serve/setup.h"

static inline bool is_fp4(enum dtype dtype)
{
    return dtype == DTYPE_NVFP4 || dtype == DTYPE_MXFP4;
}

static inline bool is_quantised(enum dtype dtype)
{
    return dtype_bytes(dtype) < dtype_bytes(DTYPE_BF16);
}

/* Once `setup` has its settings and features: fills in its kernels and its host's costs. */
void engine_set_traits(struct serve_setup *setup, const struct constants *constants);

#endif
