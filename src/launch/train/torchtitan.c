#include "launch/train/writer.h"

#include "base/buffer.h"
#include "base/text.h"
#include "input/file.h"
#include "train/pipeline.h"

/* torchtitan takes no shape, only the name of one that it has. */
static const struct flavor {
    const char *model_type;
    const char *name;
    const char *flavor;
    int layers;
    int hidden;
    int experts;
    int ffn; /* of an expert, if it has any */
} FLAVORS[] = {
    {"llama", "llama3", "8B", 32, 4096, 0, 14336},
    {"llama", "llama3", "70B", 80, 8192, 0, 28672},
    {"llama", "llama3", "405B", 126, 16384, 0, 53248},
    {"llama4", "llama4", "17bx16e", 48, 5120, 16, 8192},
    {"llama4", "llama4", "17bx128e", 48, 5120, 128, 8192},
    {"qwen3", "qwen3", "0.6B", 28, 1024, 0, 3072},
    {"qwen3", "qwen3", "1.7B", 28, 2048, 0, 6144},
    {"qwen3", "qwen3", "4B", 36, 2560, 0, 9728},
    {"qwen3", "qwen3", "8B", 36, 4096, 0, 12288},
    {"qwen3", "qwen3", "14B", 40, 5120, 0, 17408},
    {"qwen3", "qwen3", "32B", 64, 5120, 0, 25600},
    {"qwen3", "qwen3", "30B-A3B", 48, 2048, 128, 768},
    {"qwen3", "qwen3", "235B-A22B", 94, 4096, 128, 1536},
    {"deepseek", "deepseek_v3", "16B", 27, 2048, 64, 1408},
    {"deepseek", "deepseek_v3", "236B", 60, 5120, 160, 1536},
    {"deepseek", "deepseek_v3", "671B", 61, 7168, 256, 2048},
    {"gpt_oss", "gpt_oss", "20b", 24, 2880, 32, 2880},
    {"gpt_oss", "gpt_oss", "120b", 36, 2880, 128, 2880},
};

static const struct flavor *find_flavor(const struct job *job, const struct launch_shape *shape)
{
    const int ffn = shape->routed ? shape->routed->expert_ffn : shape->dense->dense_ffn;
    enum { LEAST_VOCAB = 100000 }; /* tells Llama 3 from Llama 2, whose sizes are the same */
    const struct model *model = job->model;
    for (size_t i = 0; i < COUNT_OF(FLAVORS) && model->vocab >= LEAST_VOCAB; i++) {
        const struct flavor *flavor = &FLAVORS[i];
        if (text_starts(model->type, flavor->model_type) && model->layers == flavor->layers &&
            model->hidden == flavor->hidden && job->experts == flavor->experts &&
            ffn == flavor->ffn) {
            return flavor;
        }
    }
    return NULL;
}

static void warn_of_missing_parallelism(struct launch_writer *writer, const char *name)
{
    const bool is_gpt_oss = text_equal(name, "gpt_oss");
    if (writer->layout->pp > 1 && (is_gpt_oss || text_equal(name, "qwen3"))) {
        launch_caveat(writer, "%s has no pipeline for %s; plan with --pp 1.", writer->out.tool,
                      name);
    }
    if (writer->layout->cp > 1 && (is_gpt_oss || text_equal(name, "deepseek_v3"))) {
        launch_caveat(writer, "%s has no context parallelism for this flavor; plan with --cp 1.",
                      writer->out.tool);
    }
}

static void add_model(struct launch_writer *writer)
{
    const struct flavor *flavor = find_flavor(writer->job, &writer->shape);
    const char *weights = writer->settings->weights;
    launch_flag(writer, "--model.name", flavor ? flavor->name : "NAME");
    launch_flag(writer, "--model.flavor", flavor ? flavor->flavor : "FLAVOR");
    if (flavor) {
        warn_of_missing_parallelism(writer, flavor->name);
    } else {
        launch_caveat(writer, "torchtitan has no model of this shape: add one, and put it in "
                              "place of NAME and FLAVOR.");
    }
    const char *published = writer->job->model->hugging_face_id;
    if (weights && published && text_equal(weights, published)) {
        weights = arena_printf(writer->arena, "./assets/hf/%s", path_name(published));
    }
    if (weights) {
        launch_flag(writer, "--model.hf_assets_path", launch_path(writer, weights));
    }
    launch_caveat(writer, "torchtitan trains from scratch, and reads the tokenizer from a local "
                          "folder: name yours with --model-path.");
}

/* Flags can shorten only the first and last chunks. Other splits are spelled out in a file. */
static void add_chunk_file(struct launch_writer *writer, int chunks)
{
    struct buffer out = {.arena = writer->arena};
    buffer_add(&out, "[parallelism]\nmodule_fqns_per_model_part = [\n");
    for (int chunk = 0, layer = 0; chunk < chunks; chunk++) {
        buffer_add(&out, chunk == 0 ? "  [\"tok_embeddings\", " : "  [");
        for (int left = chunk_layers(writer->job->model->layers, chunks, chunk); left > 0; left--) {
            buffer_printf(&out, "\"layers.%d\", ", layer++);
        }
        buffer_add(&out, chunk == chunks - 1 ? "\"norm\", \"output\"],\n]\n" : "],\n");
    }
    launch_config(writer, "--job.config_file", "pipeline.toml", buffer_text(&out));
}

static void add_pipeline(struct launch_writer *writer)
{
    const struct layout *layout = writer->layout;
    const int layers = writer->job->model->layers;
    const int chunks = layout->pp * layout->vpp;
    const int most = divide_up(layers, chunks);
    const int short_chunks = most * chunks - layers;
    launch_number(writer, "--parallelism.pipeline_parallel_degree", layout->pp);
    const struct software *software = &writer->job->software;
    const char *const schedules[] = {[SCHEDULE_1F1B] = layout->vpp > 1 ? "Interleaved1F1B" : "1F1B",
                                     [SCHEDULE_ZERO_BUBBLE] = "InterleavedZeroBubble",
                                     [SCHEDULE_DUALPIPE] = "DualPipeV"};
    launch_flag(writer, "--parallelism.pipeline_parallel_schedule",
                schedules[software->pipeline_schedule]);
    if (software->compile && software->pipeline_schedule != SCHEDULE_1F1B) {
        launch_caveat(writer, "Some releases of PyTorch refuse torch.compile under this schedule.");
    }
    launch_number(writer, "--parallelism.pipeline_parallel_microbatch_size", layout->micro_batch);
    if (short_chunks > 2) {
        add_chunk_file(writer, chunks);
        return;
    }
    launch_number(writer, "--parallelism.pipeline_parallel_layers_per_stage", most);
    launch_number(writer, "--parallelism.pipeline_parallel_first_stage_less_layers",
                  short_chunks == 2);
    launch_number(writer, "--parallelism.pipeline_parallel_last_stage_less_layers",
                  short_chunks > 0);
}

static void add_layout(struct launch_writer *writer)
{
    const struct layout *layout = writer->layout;
    const struct software *software = &writer->job->software;
    const int dp = layout_dp(writer->job, layout);
    /* Its FSDP always shards over the context-parallel ranks too. */
    const int shards = greatest_common_divisor(dp, max_int(layout->shard_group / layout->cp, 1));
    launch_number(writer, "--parallelism.data_parallel_shard_degree", shards);
    launch_degree(writer, "--parallelism.data_parallel_replicate_degree", dp / shards);
    if (shards * layout->cp != layout->shard_group) {
        launch_caveat(writer, "torchtitan shards over %d ranks here, not the plan's %d.",
                      shards * layout->cp, layout->shard_group);
    }
    if (layout->zero == ZERO_GRADIENTS) {
        launch_flag(writer, "--parallelism.fsdp_reshard_after_forward", "never");
    }
    launch_degree(writer, "--parallelism.tensor_parallel_degree", layout->tp);
    launch_word_if(writer, layout->tp > 1 && software->overlap == OVERLAP_ALL && software->compile,
                   "--parallelism.enable_async_tensor_parallel");
    launch_degree(writer, "--parallelism.context_parallel_degree", layout->cp);
    launch_degree(writer, "--parallelism.expert_parallel_degree", layout->ep);
    launch_lacks(writer, layout->ep > 1 && layout_expert_tp(layout) > 1,
                 "experts split over a part of the tensor-parallel ranks");
    if (layout->pp > 1) {
        add_pipeline(writer);
    }
    launch_flag(writer, "--activation_checkpoint.mode", RECOMPUTE_NAMES[layout->recompute]);
    if (layout->recompute == RECOMPUTE_SELECTIVE) {
        launch_flag(writer, "--activation_checkpoint.selective_ac_option", "op");
    }
}

static void add_precision(struct launch_writer *writer)
{
    const struct software *software = &writer->job->software;
    launch_word_if(writer, software->compile, "--compile.enable");
    if (software->precision == DTYPE_FP8) {
        launch_flag(writer, "--model.converters", "quantize.linear.float8");
        launch_word(writer, "--quantize.linear.float8.enable_fsdp_float8_all_gather");
        launch_word(writer, "--quantize.linear.float8.precompute_float8_dynamic_scale_for_fsdp");
        launch_flag(writer, "--quantize.linear.float8.filter_fqns", "output,router.gate");
    } else if (software->precision == DTYPE_MXFP8) {
        launch_flag(writer, "--model.converters", "quantize.linear.mx");
    }
    launch_lacks(writer, software->precision == DTYPE_NVFP4 || software->precision == DTYPE_FP16,
                 DTYPE_NAMES[software->precision]);
    launch_lacks(writer, writer->shape.routed && software->precision != software->wide_precision,
                 "experts narrower than 16 bits");
    launch_lacks(writer, software->reduce_bytes < dtype_bytes(DTYPE_FP32), "16-bit gradients");
    launch_lacks(writer, software->attention == ATTENTION_STANDARD, "standard attention");
}

void launch_torchtitan(struct launch_writer *writer)
{
    const struct recipe *recipe = &writer->job->recipe;
    const struct layout *layout = writer->layout;
    const struct launch_settings *settings = writer->settings;
    /* A pipeline cuts the local batch into micro-batches; without one they are accumulated. */
    const int at_once = layout->pp > 1 ? layout_micro_batches(writer->job, layout) : 1;
    writer->out.tool = "torchtitan 0.2.2";
    writer->out.resumes = true;
    launch_variable(writer, "PYTORCH_ALLOC_CONF=expandable_segments:True");
    launch_program(writer, "torchtitan.train");
    add_model(writer);
    add_layout(writer);
    add_precision(writer);
    launch_number(writer, "--training.seq_len", recipe->seq_len);
    launch_number(writer, "--training.local_batch_size", layout->micro_batch * at_once);
    launch_number(writer, "--training.global_batch_size", recipe->global_batch);
    launch_number(writer, "--training.steps", launch_steps(writer->settings));
    launch_word_if(writer, recipe->offload != OFFLOAD_NONE, "--training.enable_cpu_offload");
    launch_flag(writer, "--training.dataset", "c4");
    if (settings->data) {
        launch_flag(writer, "--training.dataset_path", launch_path(writer, settings->data));
    }
    if (settings->save_path) {
        launch_flag(writer, "--job.dump_folder", launch_path(writer, settings->save_path));
        launch_word(writer, "--checkpoint.enable");
        launch_number(writer, "--checkpoint.interval", settings->save_steps);
        launch_number(writer, "--checkpoint.keep_latest_k", KEPT_CHECKPOINTS);
        if (settings->saves_in_background) {
            launch_flag(writer, "--checkpoint.async_mode", "async");
        }
    }
    launch_lacks(writer, recipe->optimizer != OPTIMIZER_ADAM, "an optimizer other than AdamW");
}
