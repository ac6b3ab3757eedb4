/* Holds a layout to the rules of its framework's preset. */
#include "train/layout.h"

#define VALUE_OF(name, choices) layout->name,

const struct layout_rule *layout_broken_rule(const struct job *job, const struct layout *layout,
                                             enum firmness least)
{
    const bool has_degrees = layout->tp != UNSET && layout->pp != UNSET && layout->cp != UNSET;
    const int dp = has_degrees ? layout_dp(job, layout) : UNSET;
    const int micro_batches =
        dp > 0 && layout->micro_batch != UNSET ? layout_micro_batches(job, layout) : UNSET;
    const int values[] = {LAYOUT_VARIABLES(VALUE_OF) dp, micro_batches};
    return rules_broken(&job->rules, least, values);
}

const char *layout_unsupported(const struct job *job, const struct layout *layout)
{
    const struct layout_rule *rule = layout_broken_rule(job, layout, RULE_COMMON);
    return rule ? rule->message : NULL;
}
