#include "commands/price_options.h"

#define AT(field) offsetof(struct prices, field)

static const struct option OPTIONS[] = {
    {"usd-per-gpu-hour", OPTION_NUMBER, AT(usd_per_gpu_hour),
     "The rent of one accelerator; a recent market median unless stated", .max = 1e6},
    {"provider", OPTION_TEXT, AT(provider),
     "Take one provider's listed rent, such as aws or lambda", .value_name = "NAME"},
    {"rental-term", OPTION_CHOICE, AT(term), "The commitment behind a listed rent",
     .default_text = "on-demand", .choices = RENTAL_TERM_NAMES},
    {"region", OPTION_TEXT, AT(region_name), "The country whose grid gives the power",
     .default_text = DEFAULT_REGION, .value_name = "NAME"},
    {"power-per-gpu-w", OPTION_NUMBER, AT(power_per_gpu_w),
     "The mean power of one accelerator with its share of the node and network", .min = 1,
     .max = MAX_POWER_W},
    {"pue", OPTION_NUMBER, AT(pue),
     "The site's power over its computers' power; 1.25 unless stated", .min = 1, .max = 10},
    {"usd-per-mwh", OPTION_NUMBER, AT(usd_per_mwh),
     "The price of electricity; the region's unless stated", .max = 1e5},
    {"carbon-g-per-kwh", OPTION_NUMBER, AT(carbon_g_per_kwh),
     "The grid's grams of CO2e a kWh; the region's unless stated", .max = 1e4},
    {0}};

const struct option_group PRICE_OPTIONS = {"Prices and energy", OPTIONS};

bool prices_from_options(struct run *run, const struct catalog *catalog, struct prices *out)
{
    run_options(run, &PRICE_OPTIONS, out);
    if (!isnan(out->usd_per_gpu_hour) && (out->provider || run_given(run, "rental-term"))) {
        report_note(run->report, "--usd-per-gpu-hour takes the place of any listed rent.");
    }
    return prices_complete(run->arena, catalog, out, run->error);
}
