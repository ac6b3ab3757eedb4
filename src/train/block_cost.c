#include "train/block_cost.h"

#include "train/exchange.h"
#include "train/recompute.h"

/* The host runs ahead of the GPU, so its pace matters only when it is the slower of the two. */
static void add_launch_wait(const struct job *job, double launches, struct block_time *time)
{
    for (int part = 0; part < BLOCK_TIME_PARTS; part++) {
        time->total_s += time->part_s[part];
    }
    if (!job->software.runs_as_one_program) {
        const double busy_s = time->total_s;
        time->total_s = soft_max(busy_s, launches * job->constants.launch_us * MICRO);
        time->part_s[TIME_LAUNCH] = time->total_s - busy_s;
    }
}

/* Returns the launches of all that it adds. */
static double add_kernels(const struct passes *passes, const struct recompute_policy *policy,
                          struct block_time *time)
{
    double launches = passes->forward.launches + passes->backward.launches;
    for (int part = 0; part < KERNEL_TIME_PARTS; part++) {
        time->part_s[part] = passes->forward.part_s[part] + passes->backward.part_s[part];
    }
    for (int role = 0; role < KERNEL_ROLES; role++) {
        double repeated_s = 0;
        for (int site = 0; site < SITE_COUNT; site++) {
            repeated_s += policy->repeated[site] * passes->sites[site].role_s[role];
        }
        time->part_s[TIME_RECOMPUTE] += repeated_s;
        time->role_s[role] = passes->role_s[role] + repeated_s;
    }
    for (int site = 0; site < SITE_COUNT; site++) {
        launches += policy->repeated[site] * passes->sites[site].launches;
    }
    return launches;
}

void block_cost_of(const struct slice *slice, const struct block *block, struct block_cost *cost)
{
    static const enum time_part EXCHANGE_PARTS[] = {TIME_TENSOR, TIME_CONTEXT, TIME_EXPERT};
    const struct job *job = slice->job;
    struct passes passes;
    block_passes(slice, block, &passes);
    const struct exchange exchanges[] = {tensor_exchange(slice, block, &passes),
                                         context_exchange(slice, block, &passes),
                                         expert_exchange(slice, block, &passes)};
    for (enum recompute mode = 0; mode < RECOMPUTE_COUNT; mode++) {
        const struct recompute_policy policy = recompute_policy_of(job, block, mode);
        struct block_time *time = &cost->time[mode];
        *time = (struct block_time){.forward_s = pass_s(&passes.forward)};
        double launches = add_kernels(&passes, &policy, time);
        for (size_t i = 0; i < COUNT_OF(exchanges); i++) {
            const double forwards =
                1 + policy.repeated_traffic +
                (EXCHANGE_PARTS[i] == TIME_TENSOR ? policy.repeated_tensor_traffic : 0);
            time->part_s[EXCHANGE_PARTS[i]] =
                forwards * exchanges[i].forward_s + block->has_backward * exchanges[i].backward_s;
            time->forward_s += exchanges[i].forward_s;
            time->paired_s += (forwards + block->has_backward) * exchanges[i].paired_s;
            launches += (forwards + block->has_backward) * exchanges[i].launches *
                        job->constants.collective_launches;
        }
        add_launch_wait(job, launches, time);
        cost->memory[mode] = block_memory_of(slice, block, &passes, &policy);
    }
}
