/* What an engine's features cost on one kind of hardware. */
#ifndef RIDGE_SERVE_ENGINE_H
#define RIDGE_SERVE_ENGINE_H

#include "serve/setup.h"

/* As serve_setup_choose(), with its kernels and its host's costs filled in. */
const struct serve_setup *serve_setup_new(struct arena *arena, const struct model *model,
                                          const struct cluster *cluster,
                                          const struct constants *constants,
                                          struct engine_settings request, double sequences_wanted);

#endif
