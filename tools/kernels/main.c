#include "study.h"

#include "../fitter_main.h"

#include "base/text.h"

#include <stdio.h>

static const char USAGE[] =
    "Usage: ridge-fit-kernels [OPTION]... FITTED-TABLE [SCORED-TABLE]\n"
    "Fits the profiles of catalog/kernels/ to the first table of kernel timings, and scores the\n"
    "second with each GPU and each architecture left out. See docs/kernel.md.\n\n"
    "  --no-folds          leave nothing out, which is faster, and keep the ranges as they are\n"
    "  --write             put the profiles and their 80% ranges in the catalog\n"
    "  --catalog-dir DIR   where the catalog is (default: catalog)\n";

struct invocation {
    char **words; /* NULL-ended */
    struct study study;
    struct error error;
    struct text_list tables;
    const char *catalog;
    bool no_folds;
    bool write;
    bool help;
};

static bool parse_words(struct invocation *invocation)
{
    for (char **word = invocation->words; *word; word++) {
        if (text_equal(*word, "--no-folds")) {
            invocation->no_folds = true;
        } else if (text_equal(*word, "--write")) {
            invocation->write = true;
        } else if (text_equal(*word, "--help")) {
            invocation->help = true;
        } else if (text_equal(*word, "--catalog-dir") && word[1]) {
            invocation->catalog = *++word;
        } else if (text_starts(*word, "--")) {
            return FAIL(&invocation->error, "%s is unknown or lacks its value; see --help", *word);
        } else {
            *LIST_PUSH(invocation->study.arena, &invocation->tables) = *word;
        }
    }
    return invocation->help || invocation->tables.count == 1 || invocation->tables.count == 2 ||
           FAIL(&invocation->error, "name a table to fit, and at most one to score; see --help");
}

static bool fit_and_print(struct invocation *invocation)
{
    struct study *study = &invocation->study;
    struct error *error = &invocation->error;
    if (!read_bounds(study, invocation->catalog, error)) {
        return false;
    }
    for (size_t i = 0; i < invocation->tables.count; i++) {
        if (!read_timings(study, invocation->tables.items[i], i == 0, error)) {
            return false;
        }
        if (study->timings.count == 0) {
            return FAIL(error, "%s has no timings", invocation->tables.items[i]);
        }
    }
    study_fit(study);
    if (!invocation->no_folds) {
        study_leave_out(study);
    }
    print_scores(study);
    return !invocation->write ||
           (write_profiles(study, invocation->catalog, error) &&
            (invocation->no_folds || write_ranges(study, invocation->catalog, error)));
}

static bool work(void *context)
{
    struct invocation *invocation = context;
    return parse_words(invocation) &&
           (invocation->help ? fputs(USAGE, stdout) != EOF : fit_and_print(invocation));
}

int main(int argc, char **argv)
{
    struct arena *arena = arena_new();
    struct invocation invocation = {
        .words = argv + (argc > 0), .study = {.arena = arena}, .catalog = "catalog"};
    return fitter_main(arena,
                       (struct fitter){"ridge-fit-kernels", work, &invocation, &invocation.error});
}
