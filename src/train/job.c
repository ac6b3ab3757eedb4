#include "train/job.h"

#include "train/rates.h"

const char *const METHOD_NAMES[] = {"full", "lora", "qlora", NULL};
const char *const OPTIMIZER_NAMES[] = {"adam", "adam-8bit", "sgd", "muon", NULL};
const char *const OFFLOAD_NAMES[] = {"none", "optimizer", "all", NULL};

#define FIELD(name)                                                                                \
    {                                                                                              \
        "train." #name, offsetof(struct train_constants, name)                                     \
    }
static const struct constant_field FIELDS[] = {
    FIELD(matmul_gain),
    FIELD(matmul_gain_hopper),
    FIELD(blackwell_step_pj),
    FIELD(matmul_gain_amd),
    FIELD(stock_rocm_share),
    FIELD(matmul_gain_systolic),
    FIELD(gaudi_refill_bytes),
    FIELD(matmul_gain_trainium),
    FIELD(array_refill_bytes),
    FIELD(portable_attention_share),
    FIELD(early_flash_share),
    FIELD(native_ring_cost),
    FIELD(misaligned_cost),
    FIELD(scan_share),
    FIELD(fused_traffic),
    FIELD(native_traffic),
    FIELD(eager_traffic),
    FIELD(cast_bytes),
    FIELD(fused_adapter_traffic),
    FIELD(unpack_traffic),
    FIELD(routing_launches),
    FIELD(routing_fusion_gain),
    FIELD(looped_expert_launches),
    FIELD(launch_us),
    FIELD(collective_launches),
    FIELD(overlap_contention),
    FIELD(tensor_overlap_exposed),
    FIELD(loose_overlap_exposed),
    FIELD(collective_skew),
    FIELD(rank_drift_us),
    FIELD(jitter),
    FIELD(optimizer_bytes),
    FIELD(checkpoint_setup_s),
    FIELD(host_update_gbs),
    FIELD(host_link_efficiency),
    FIELD(allocator_slack),
    FIELD(torch_logit_bytes),
    FIELD(cached_share),
    FIELD(workspace_gib),
    FIELD(context_gib),
    FIELD(communicator_gib),
    FIELD(fragmentation),
    FIELD(early_fragmentation),
    {0},
};

static int find_block(struct block *blocks, int *count, struct block wanted)
{
    int at = FIRST_LAYER_BLOCK;
    while (at < *count &&
           (blocks[at].kind != wanted.kind || blocks[at].has_backward != wanted.has_backward)) {
        at++;
    }
    if (at == *count) {
        blocks[(*count)++] = wanted;
    }
    return at;
}

static void list_blocks(struct arena *arena, struct job *job)
{
    const struct model *model = job->model;
    const bool is_full = job->recipe.method == METHOD_FULL;
    const bool trains_embedding = is_full && job->recipe.frozen_layers == 0;
    struct block *blocks =
        ARENA_ARRAY(arena, struct block, FIRST_LAYER_BLOCK + 2 * model->kind_count);
    int *block_of_layer = ARENA_ARRAY(arena, int, model->layers);
    blocks[EMBEDDING_BLOCK] =
        (struct block){BLOCK_EMBEDDING, .count = 1, .has_backward = trains_embedding,
                       .is_trained = trains_embedding};
    blocks[HEAD_BLOCK] =
        (struct block){BLOCK_HEAD, .count = 1, .has_backward = true,
                       .is_trained = model->tied_embeddings ? trains_embedding : is_full};
    job->block_count = FIRST_LAYER_BLOCK;
    for (int layer = 0; layer < model->layers; layer++) {
        const bool learns = layer >= job->recipe.frozen_layers;
        const struct block wanted = {BLOCK_LAYER, &model->kinds[model->kind_of_layer[layer]],
                                     .has_backward = learns, .is_trained = learns && is_full,
                                     .has_adapters = learns && !is_full};
        block_of_layer[layer] = find_block(blocks, &job->block_count, wanted);
        blocks[block_of_layer[layer]].count++;
        job->experts = greatest_common_divisor(job->experts, wanted.kind->mlp.experts);
    }
    job->blocks = blocks;
    job->block_of_layer = block_of_layer;
}

static void choose_software(struct arena *arena, struct job *job)
{
    struct scope scope;
    scope_init(&scope, &job->cluster);
    scope_add(&scope, "method", METHOD_NAMES, job->recipe.method);
    scope_add(&scope, "optimizer", OPTIMIZER_NAMES, job->recipe.optimizer);
    scope_add(&scope, "offload", OFFLOAD_NAMES, job->recipe.offload);
    job->software = software_resolve(&job->recipe.software, &job->cluster, &scope);
    scope_add_model(&scope, job->model);
    scope_add(&scope, "gpus", NULL, job->gpus);
    scope_add(&scope, "seq_len", NULL, job->recipe.seq_len);
    scope_add_layout(&scope);
    const struct preset preset = framework_preset(job->software.framework);
    job->rules = rules_compile(arena, &preset, &scope);
    job->preset_mistake = scope_mistake(arena, &scope);
}

const struct job *job_new(struct arena *arena, const struct model *model,
                          const struct cluster *cluster, int gpus, const struct recipe *recipe,
                          const struct constants *constants)
{
    struct job *job = ARENA_NEW(arena, struct job);
    *job = (struct job){
        .model = model,
        .cluster = *cluster,
        .gpus = gpus,
        .recipe = *recipe,
    };
    list_blocks(arena, job);
    choose_software(arena, job);
    job->links = links_new(arena, &job->cluster, constants);
    constants_fill(constants, FIELDS, &job->constants);
    /* The slowest of n normal draws lies about sqrt(2 ln n) deviations above their mean. */
    job->jitter_share = job->constants.jitter * sqrt(2 * log(gpus));
    job->device = step_device(job, constants);
    return job;
}

/* Adapters go on every matrix of attention and of the dense MLP, but not on routed experts. */
double block_adapter_parameters(const struct job *job, const struct block *block)
{
    if (!block->has_adapters) {
        return 0;
    }
    const struct mixer *mixer = &block->kind->mixer;
    const struct mlp *mlp = &block->kind->mlp;
    double widths = 0;
    for (int i = 0; i < mixer->projection_count; i++) {
        const struct projection *projection = &mixer->projections[i];
        /* K and V are listed as one matrix, and each has an adapter of its own. */
        const double matrices = projection->split == SPLIT_KV_HEADS ? 2 : 1;
        widths += matrices * projection->inputs + projection->outputs;
    }
    if (mlp->dense_ffn > 0) {
        widths += (mlp->gated ? 3.0 : 2.0) * (job->model->hidden + mlp->dense_ffn);
    }
    return widths * job->recipe.lora_rank;
}

double job_trained_parameters(const struct job *job)
{
    const struct model *model = job->model;
    const double table = (double)model->vocab * model->hidden;
    double parameters = job->recipe.method == METHOD_FULL ? model->other_parameters : 0;
    parameters += job->blocks[EMBEDDING_BLOCK].is_trained ? table : 0;
    parameters += job->blocks[HEAD_BLOCK].is_trained && !model->tied_embeddings ? table : 0;
    for (int i = FIRST_LAYER_BLOCK; i < job->block_count; i++) {
        const struct block *block = &job->blocks[i];
        parameters += block->count * (block->is_trained ? block->kind->parameters
                                                        : block_adapter_parameters(job, block));
    }
    return parameters;
}

double job_optimizer_bytes(const struct job *job)
{
    /* Adam keeps two moments, and SGD and Muon one. */
    static const double MOMENT_BYTES[] = {
        [OPTIMIZER_ADAM] = 8, [OPTIMIZER_ADAM_8BIT] = 2, [OPTIMIZER_SGD] = 4, [OPTIMIZER_MUON] = 4};
    return dtype_bytes(DTYPE_FP32) + MOMENT_BYTES[job->recipe.optimizer];
}

static double active_parameters(const struct layer_kind *kind)
{
    const struct mlp *mlp = &kind->mlp;
    const double unvisited =
        mlp->experts > 0 ? 1 - (double)mlp->experts_per_token / mlp->experts : 0;
    return kind->parameters - kind->small_parameters - kind->expert_parameters * unvisited;
}

/* Backward costs twice forward. A frozen block skips its weight gradients, or the whole pass. */
double job_flops_per_token(const struct job *job)
{
    const struct model *model = job->model;
    double flops = 3 * model_forward_flops_per_token(model, job->recipe.seq_len);
    flops -= job->blocks[HEAD_BLOCK].is_trained ? 0 : 2.0 * model->vocab * model->hidden;
    for (int i = FIRST_LAYER_BLOCK; i < job->block_count; i++) {
        const struct block *block = &job->blocks[i];
        const struct mixer *mixer = &block->kind->mixer;
        const double matmul_flops = 2 * active_parameters(block->kind);
        const double mixing_flops = mixer_flops_per_token(mixer, job->recipe.seq_len);
        if (!block->has_backward) {
            flops -= block->count * 2 * (matmul_flops + mixing_flops);
        } else if (!block->is_trained) {
            flops -= block->count * (matmul_flops - 3 * 2 * block_adapter_parameters(job, block));
        }
    }
    return flops;
}

double job_mfu(const struct job *job, double step_s)
{
    const double peak_flops = job->cluster.accelerator.peak_flops[job->software.precision];
    return job_flops_per_token(job) * job_tokens_per_step(job) / (step_s * job->gpus * peak_flops);
}
