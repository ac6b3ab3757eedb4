/* A deployment under a load, in closed form. */
#ifndef RIDGE_SERVE_STEADY_H
#define RIDGE_SERVE_STEADY_H

#include "serve/load.h"
#include "serve/steady_state.h"

/* A deployment that does not fit is worked out as if its cache had no limit. */
struct steady_state steady_state_of(const struct deployment *deployment, const struct load *load,
                                    double percentile);

#endif
