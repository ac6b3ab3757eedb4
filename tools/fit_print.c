/* ridge-fit never sets a locale, so printf's numbers are safe here. */
#include "fit.h"

#include "base/text.h"

#include <stdio.h>

enum { REFUSALS_SHOWN = 3 };

/* In standard deviations of the prior: data with less leverage than this decide nothing. */
#define LEAST_LEVERAGE 0.1

static const char *remark_on(const struct study *study, size_t unknown)
{
    const struct constant *constant = &study->constants->items[study->fit->unknowns.items[unknown]];
    if (constant->value <= constant->min || constant->value >= constant->max) {
        return "  at a bound";
    }
    const double leverage =
        estimate_leverage(&study->fit->problem, study->weights, &study->best, unknown);
    return leverage < LEAST_LEVERAGE ? "  unconstrained" : "";
}

void print_constants(const struct study *study)
{
    printf("%-44s %9s %9s %9s   %s\n", "constant", "prior", "old", "new", "over the folds");
    for (size_t j = 0; j < study->fit->unknowns.count; j++) {
        const size_t index = study->fit->unknowns.items[j];
        const struct constant *old = &study->run->constants->items[index];
        double least = INFINITY;
        double most = -INFINITY;
        for (size_t source = 0; source < study->all->sources.count; source++) {
            least = min_of(least, study->constants_without[source]->items[index].value);
            most = max_of(most, study->constants_without[source]->items[index].value);
        }
        printf("%-44s %9.4g %9.4g %9.4g   %.3g to %.3g%s\n", old->name, old->prior, old->value,
               study->constants->items[index].value, least, most, remark_on(study, j));
    }
}

static const char *left_out_heading(const struct study *study)
{
    return study->has_folds ? "left out" : "(fitted)";
}

static void print_line(const char *label, size_t rows, double current, double fitted,
                       double left_out)
{
    printf("    %-38s %4zu %7.1f%% %7.1f%% %7.1f%%", label, rows, current * PERCENT,
           fitted * PERCENT, left_out * PERCENT);
}

static void print_figure(const struct study *study, const struct figure_score *current,
                         const struct figure_score *fitted, const struct figure_score *left_out)
{
    printf("  %-40s rows      old   fitted %s     bias\n", fitted->key, left_out_heading(study));
    for (size_t i = 0; i < fitted->sources.count; i++) {
        const struct source_score *source = &fitted->sources.items[i];
        print_line(study->all->sources.items[source->source], source->rows,
                   current->sources.items[i].error, source->error,
                   left_out->sources.items[i].error);
        printf(" %+7.1f%%\n", source->bias * PERCENT);
    }
    print_line("mean of sources", fitted->rows.count, current->error, fitted->error,
               left_out->error);
    printf("\n");
}

static void print_verdicts(const char *label, struct verdict_score current,
                           struct verdict_score fitted, struct verdict_score left_out)
{
    if (fitted.rows > 0) {
        printf("    %-38s %4zu %8zu %8zu %8zu\n", label, fitted.rows, current.wrong, fitted.wrong,
               left_out.wrong);
    }
}

static void print_refusals(const struct study *study, const struct table *table)
{
    int shown = 0;
    for (size_t i = table->first_run; i < table->first_run + table->run_count; i++) {
        if (study->fitted[i].refusal && shown++ < REFUSALS_SHOWN) {
            printf("  line %ld: %s\n", study->all->runs.items[i].line, study->fitted[i].refusal);
        }
    }
}

void print_scores(const struct study *study, const struct prediction *current)
{
    struct arena *arena = study->run->arena;
    const struct measurements *all = study->all;
    for (const struct table *table = all->tables; table < all->tables + all->table_count; table++) {
        const struct table_score old = score_table(arena, all, table, current);
        const struct table_score fitted = score_table(arena, all, table, study->fitted);
        const struct table_score left_out = score_table(arena, all, table, study->left_out);
        printf("\n%s: %zu rows, %zu unanswered\n", table->name, table->run_count,
               fitted.unanswered);
        print_refusals(study, table);
        for (size_t i = 0; i < fitted.figures.count; i++) {
            print_figure(study, &old.figures.items[i], &fitted.figures.items[i],
                         &left_out.figures.items[i]);
        }
        if (fitted.jobs > 0 || !isnan(fitted.fits)) {
            printf("  %-40s rows      old   fitted %s\n", "decisions", left_out_heading(study));
        }
        print_verdicts("ran, but called too big", old.ran, fitted.ran, left_out.ran);
        print_verdicts("out of memory, but called a fit", old.out_of_memory, fitted.out_of_memory,
                       left_out.out_of_memory);
        if (fitted.jobs > 0) {
            print_line("choice (jobs)", fitted.jobs, old.choice, fitted.choice, left_out.choice);
            printf("\n");
        }
    }
}

void print_rows(const struct study *study)
{
    printf(" fitted %s source figure=measured: call\n", study->has_folds ? "left-out" : "(fitted)");
    for (size_t i = 0; i < study->all->runs.count; i++) {
        const struct measured_run *run = &study->all->runs.items[i];
        for (size_t figure = 0; figure < run->table->figures.count; figure++) {
            const char *key = run->table->figures.items[figure];
            const double truth = run->measured[figure];
            const double fitted = study->fitted[i].value[figure];
            const bool is_verdict = text_equal(key, FITS_KEY);
            if (isnan(truth) || (is_verdict && fitted == truth)) {
                continue;
            }
            if (is_verdict) {
                printf("%16s", "wrong");
            } else {
                printf("%+6.1f%% %+7.1f%%", relative_error(fitted, truth) * PERCENT,
                       relative_error(study->left_out[i].value[figure], truth) * PERCENT);
            }
            printf(" %s %s=%g: %s\n", study->all->sources.items[run->source], key, truth,
                   call_of(run)->text);
        }
    }
    printf("\n");
}
