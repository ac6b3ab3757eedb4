/* How both fitters run and exit. */
#ifndef RIDGE_TOOLS_FITTER_MAIN_H
#define RIDGE_TOOLS_FITTER_MAIN_H

#include "base/arena.h"
#include "base/error.h"

#include <stdio.h>

struct fitter {
    const char *name;
    bool (*work)(void *invocation); /* fills `error` if it fails */
    void *invocation;
    const struct error *error;
    bool succeeded;
};

static inline void fitter_work(void *context)
{
    struct fitter *fitter = context;
    fitter->succeeded = fitter->work(fitter->invocation);
}

/* Returns the exit code, and frees `arena`, which may be NULL. */
static inline int fitter_main(struct arena *arena, struct fitter fitter)
{
    enum { EXIT_BAD_INPUT = 2, EXIT_NO_MEMORY = 3 };
    const bool had_memory = arena && arena_guard(arena, fitter_work, &fitter);
    arena_free(arena);
    if (fitter.succeeded) {
        return 0;
    }
    (void)fprintf(stderr, "%s: %s\n", fitter.name,
                  had_memory ? fitter.error->message : "out of memory");
    return had_memory ? EXIT_BAD_INPUT : EXIT_NO_MEMORY;
}

#endif
