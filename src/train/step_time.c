#include "train/step.h"

#include <string.h>

double step_send_s(const struct job *job, const struct layout *layout)
{
    if (layout->pp == 1) {
        return 0;
    }
    /* Each tensor-parallel rank sends its share, and without sequence parallelism they gather. */
    const double bytes = slice_of(job, layout).tokens * job->model->hidden * ACTIVATION_BYTES;
    const struct group neighbours = {2, job->gpus / layout->pp};
    const struct group tensor = {layout->sequence_parallel ? 1 : layout->tp, 1};
    return job->constants.collective_skew *
           (collective_s(job->links, OP_SEND_RECV, neighbours, bytes / layout->tp) +
            collective_s(job->links, OP_ALL_GATHER, tensor, bytes));
}

/* Sets the slowest stage and one micro-batch's passes there. Returns all stages' time together. */
static double time_stages(const struct job *job, int recompute, const struct block_cost *costs,
                          struct schedule *schedule)
{
    const struct partition *partition = schedule->partition;
    const double share = 1.0 / partition->model_copies;
    double slowest_s = -1;
    double all_stages_s = 0;
    for (int i = 0; i < partition->stage_count; i++) {
        const struct stage *stage = &partition->stages[i];
        double stage_s = 0;
        for (int block = 0; block < job->block_count; block++) {
            stage_s += stage->block_counts[block] * costs[block].time[recompute].total_s;
        }
        stage_s *= share;
        all_stages_s += stage->copies * stage_s;
        if (stage_s > slowest_s) {
            slowest_s = stage_s;
            schedule->slowest = stage;
        }
    }
    struct block_time sum = {0};
    double weight_gradients_s = 0;
    for (int block = 0; block < job->block_count; block++) {
        const struct block_time *time = &costs[block].time[recompute];
        const double count = share * schedule->slowest->block_counts[block];
        /* A trained matrix has three matmuls of one size: its output, and two gradients. */
        weight_gradients_s += job->blocks[block].is_trained * count * time->part_s[TIME_MATMUL];
        sum.forward_s += count * time->forward_s;
        sum.paired_s += count * time->paired_s;
        for (int part = 0; part < BLOCK_TIME_PARTS; part++) {
            sum.part_s[part] += schedule->micro_batches * count * time->part_s[part];
        }
    }
    memcpy(schedule->part_s, sum.part_s, sizeof sum.part_s);
    memset(schedule->part_s + BLOCK_TIME_PARTS, 0, sizeof schedule->part_s - sizeof sum.part_s);
    schedule->weight_gradients_s = weight_gradients_s / 3;
    schedule->forward_s = sum.forward_s;
    schedule->paired_s = sum.paired_s;
    schedule->backward_s = slowest_s - schedule->forward_s;
    return all_stages_s;
}

/*
 * The slowest stage sets the pace. The pipeline fills and drains through all the others, one chunk
 * of each when it is interleaved.
 */
void schedule_time(const struct job *job, const struct layout *layout,
                   const struct block_cost *costs, double send_s, struct schedule *schedule)
{
    const double micro_batches = schedule->micro_batches = layout_micro_batches(job, layout);
    const double all_stages_s = time_stages(job, layout->recompute, costs, schedule);
    const double slowest_s = schedule->forward_s + schedule->backward_s;
    const int layers = job->model->layers;
    const double chunk_share =
        (double)divide_up(layers, layout->pp * layout->vpp) / divide_up(layers, layout->pp);
    const double busy_s = micro_batches * slowest_s;
    const double filled_s = busy_s + (all_stages_s - slowest_s) * chunk_share;
    const double starved_s = all_stages_s + (micro_batches - 1) * slowest_s / layout->vpp;
    const enum pipeline_schedule kind = job->software.pipeline_schedule;
    const struct stage_passes passes = {schedule->forward_s, schedule->backward_s,
                                        schedule->weight_gradients_s, schedule->paired_s};
    /* Only a stage with several chunks has other work at hand while a transfer is under way. */
    const bool overlaps = kind == SCHEDULE_DUALPIPE
                              ? job->software.overlap != OVERLAP_OFF
                              : layout->vpp > 1 && job->software.overlap == OVERLAP_ALL;
    const double sends_s = 2 * layout->vpp * send_s;
    schedule->part_s[TIME_BUBBLE] =
        max_of(max_of(filled_s, starved_s) - busy_s, 0) *
        bubble_share(kind, passes, layout->pp, layout->vpp, schedule->micro_batches);
    schedule->part_s[TIME_SEND] =
        micro_batches * (overlaps ? exposed_s(job, sends_s, slowest_s) : sends_s) +
        2 * (layout->pp - 1) * send_s;
    /* While DualPipe fills and drains, pp micro-batches have no partner to hide their traffic. */
    const double unpaired_s = layout->pp * schedule->paired_s;
    schedule->part_s[TIME_EXPERT] += unpaired_s;
    schedule->time_s =
        busy_s + unpaired_s + schedule->part_s[TIME_BUBBLE] + schedule->part_s[TIME_SEND];
}

/* A stage's data-parallel traffic, were nothing to hide it. */
struct traffic {
    double gather_s;
    double reduce_s;
    double replica_s;
    double owned_parameters;
    double owned_frozen_bytes;
    double unhidden_share; /* the first gather and the last reduction have no work beside them */
};

static struct traffic stage_traffic(const struct job *job, const struct stage_load *load,
                                    const struct sharding *sharding)
{
    struct traffic traffic = {
        .unhidden_share =
            min_of(load->largest_block_bytes / max_of(weights_bytes(&load->weights), 1), 1)};
    if (job->software.works_in_buckets) {
        /* Only one bucket travels ahead of the block that needs it. */
        const double ahead_share =
            PREFETCH_PARAMETERS * ACTIVATION_BYTES / max_of(load->largest_block_bytes, 1);
        traffic.unhidden_share = max_of(traffic.unhidden_share, 1 - ahead_share);
    }
    for (int i = 0; i < POOL_COUNT; i++) {
        const struct pool_sharding *pool = &sharding->pools[i];
        const double trained = load->weights.trained[i];
        const double frozen_bytes = sharding->is_transient ? load->weights.frozen_bytes[i] : 0;
        traffic.gather_s +=
            (trained * sharding->gathered_bytes + frozen_bytes) * pool->gather_s_per_byte;
        traffic.reduce_s += trained * pool->reduce_s;
        traffic.replica_s += trained * pool->replica_s;
        traffic.owned_parameters += trained * pool->owned_share;
        traffic.owned_frozen_bytes += frozen_bytes * pool->owned_share;
    }
    return traffic;
}

static double beside_s(const struct job *job, const struct traffic *traffic, double transfer_s,
                       double work_s)
{
    if (job->software.overlap == OVERLAP_OFF) {
        return transfer_s;
    }
    const double unhidden_s = traffic->unhidden_share * transfer_s;
    return unhidden_s + exposed_s(job, transfer_s - unhidden_s, work_s);
}

static double data_parallel_s(const struct job *job, const struct layout *layout,
                              const struct schedule *schedule, const struct sharding *sharding,
                              const struct traffic *traffic)
{
    /* An interleaved stage finishes with its chunks one after another, a round of them apart. */
    const double window =
        max_of(min_of(layout->pp, schedule->micro_batches) * (1 - 1.0 / layout->vpp), 1);
    const double forward_s =
        beside_s(job, traffic, traffic->gather_s, window * schedule->forward_s);
    const double each_s =
        (sharding->gathers_each_micro_batch > 1 ? traffic->gather_s : 0) + traffic->reduce_s;
    /* A compiled loop over the layers hands over their gradients only when it ends. */
    const bool is_late = job->software.runs_as_one_program && layout->zero == ZERO_WEIGHTS;
    const double late_s = is_late ? traffic->replica_s : 0;
    const double last_s = late_s + beside_s(job, traffic, each_s + traffic->replica_s - late_s,
                                            window * schedule->backward_s);
    double earlier_s = sharding->gathers_each_micro_batch > 0 ? forward_s : 0;
    if (sharding->reduces_each_micro_batch) {
        earlier_s += beside_s(job, traffic, each_s, schedule->backward_s);
    }
    return (schedule->micro_batches - 1) * earlier_s + forward_s + last_s;
}

static double optimizer_s(const struct job *job, const struct stage_load *load,
                          const struct sharding *sharding, const struct traffic *traffic)
{
    /* Muon's five Newton-Schulz rounds, each about five matmuls' depth for a weight. */
    enum { MUON_FLOPS_PER_WIDTH = 25, ADAM_STATE_BYTES = 12 };
    const double trained = load->weights.trained[POOL_DENSE] + load->weights.trained[POOL_EXPERT];
    const double update_bytes =
        job->constants.optimizer_bytes * job_optimizer_bytes(job) / ADAM_STATE_BYTES;
    const double bytes =
        job->recipe.offload == OFFLOAD_NONE ? traffic->owned_parameters * update_bytes : 0;
    /* Gradients that are reduced as they come leave only their shard to clear. */
    const double cleared = sharding->reduces_each_micro_batch ? traffic->owned_parameters : trained;
    double time_s = (bytes + cleared * job->software.grad_bytes) / job->device.stream_bytes_per_s;
    if (job->recipe.optimizer == OPTIMIZER_MUON) {
        const double width =
            job->recipe.method == METHOD_FULL ? job->model->hidden : job->recipe.lora_rank;
        time_s += traffic->owned_parameters * MUON_FLOPS_PER_WIDTH * width /
                  job->device.matmul_flops[job->software.wide_precision];
    }
    return time_s;
}

/* Gradients go to the host, its cores update their shard, and the new weights come back. */
static double offload_s(const struct job *job, const struct schedule *schedule,
                        const struct sharding *sharding, const struct traffic *traffic)
{
    if (job->recipe.offload == OFFLOAD_NONE) {
        return 0;
    }
    const struct cluster *cluster = &job->cluster;
    const double link_bytes_per_s = cluster->accelerator.host_link_bytes_per_s *
                                    cluster->health.host_link * job->constants.host_link_efficiency;
    const double shard_s = traffic->owned_parameters * ACTIVATION_BYTES / link_bytes_per_s;
    const double weights_s = job->recipe.offload == OFFLOAD_ALL && sharding->is_transient
                                 ? shard_s + traffic->owned_frozen_bytes / link_bytes_per_s
                                 : 0;
    const double gradients_s = sharding->reduces_each_micro_batch ? shard_s : 0;
    const double each_s = exposed_s(job, weights_s, schedule->forward_s) +
                          exposed_s(job, weights_s + gradients_s, schedule->backward_s);
    const double update_bytes = traffic->owned_parameters *
                                min_int(cluster->gpus_per_node, job->gpus) *
                                (2 * job_optimizer_bytes(job) + dtype_bytes(DTYPE_FP32));
    return schedule->micro_batches * each_s + (shard_s - gradients_s) +
           update_bytes / (job->constants.host_update_gbs * GIGA) + (weights_s > 0 ? 0 : shard_s);
}

void step_time(const struct job *job, const struct schedule *schedule,
               const struct sharding *sharding, struct step *step)
{
    /* The stage with the most weights is the last to be ready for the next step. */
    const struct stage_load *load = schedule->loads;
    for (int i = 1; i < schedule->partition->stage_count; i++) {
        if (weights_bytes(&schedule->loads[i].weights) > weights_bytes(&load->weights)) {
            load = &schedule->loads[i];
        }
    }
    struct traffic traffic = stage_traffic(job, load, sharding);
    traffic.owned_parameters *= optimizer_share(schedule, sharding);
    double *part_s = step->part_s;
    memcpy(part_s, schedule->part_s, sizeof step->part_s);
    part_s[TIME_DATA] = data_parallel_s(job, &step->layout, schedule, sharding, &traffic);
    part_s[TIME_OPTIMIZER] = optimizer_s(job, load, sharding, &traffic);
    part_s[TIME_OFFLOAD] = offload_s(job, schedule, sharding, &traffic);
    const double steady_s =
        schedule->time_s + part_s[TIME_DATA] + part_s[TIME_OPTIMIZER] + part_s[TIME_OFFLOAD];
    part_s[TIME_JITTER] = steady_s * job->jitter_share;
    step->forward_share = schedule->forward_s / (schedule->forward_s + schedule->backward_s);
    step->time_s = steady_s + part_s[TIME_JITTER];
}
