#include "launch/serve/launch.h"

#include "base/number.h"
#include "base/quote.h"
#include "base/text.h"

enum { LINE_COLUMNS = 90, FRACTION_DECIMALS = 3 };

const char CAVEAT_SEVERAL_NODES[] =
    "A replica spans several nodes, so its command also needs the "
    "engine's flags for node ranks and the leader's address, which --emit lws writes.";

struct writer {
    struct arena *arena;
    const struct replica *replica;
    const struct engine_settings *settings;
    struct serve_layout layout;
    enum role role;
    struct engine_command command;
};

static void add_word(struct writer *writer, const char *word)
{
    *LIST_PUSH(writer->arena, &writer->command.words) = arena_copy(writer->arena, word);
}

static void add_flag(struct writer *writer, const char *flag, const char *value)
{
    add_word(writer, flag);
    add_word(writer, value);
}

static void add_count(struct writer *writer, const char *flag, double count)
{
    add_flag(writer, flag, number_exact(count).text);
}

static void add_size(struct writer *writer, const char *flag, int size)
{
    if (size > 1) {
        add_count(writer, flag, size);
    }
}

static void add_fraction(struct writer *writer, const char *flag, double fraction)
{
    const double scale = pow(10, FRACTION_DECIMALS);
    add_count(writer, flag, clamp(round(fraction * scale), 1, scale) / scale);
}

static void add_caveat(struct writer *writer, const char *sentence)
{
    *LIST_PUSH(writer->arena, &writer->command.caveats) = sentence;
}

static bool changes_weights(const struct writer *writer)
{
    const struct model *model = writer->replica->setup->model;
    return writer->settings->weights != (int)main_weights_dtype(model, &model->storage);
}

/* vLLM and SGLang cast, or quantise to fp8, as they load. Other formats need their checkpoint. */
static void add_weights(struct writer *writer, bool converts)
{
    static const char *const TORCH_NAMES[DTYPE_COUNT] = {
        [DTYPE_FP32] = "float32", [DTYPE_FP16] = "float16", [DTYPE_BF16] = "bfloat16"};
    const int weights = writer->settings->weights;
    const struct storage_format *own = &writer->replica->setup->model->storage;
    if (!changes_weights(writer)) {
        return;
    }
    converts = converts && TORCH_NAMES[own->dense_mlp] && TORCH_NAMES[own->experts];
    if (converts && TORCH_NAMES[weights]) {
        add_flag(writer, "--dtype", TORCH_NAMES[weights]);
    } else if (converts && weights == DTYPE_FP8) {
        add_flag(writer, "--quantization", "fp8");
    } else {
        add_caveat(writer,
                   arena_printf(writer->arena,
                                "The engine needs a checkpoint in %s: name it with --model-path.",
                                DTYPE_NAMES[weights]));
    }
}

static void add_kv_dtype(struct writer *writer, const char *flag, const char *fp8_name)
{
    const int dtype = writer->settings->kv_dtype;
    if (dtype == DTYPE_FP8) {
        add_flag(writer, flag, fp8_name);
    } else if (dtype_bytes(dtype) != dtype_bytes(writer->replica->setup->storage.dtype)) {
        add_caveat(writer, arena_printf(writer->arena,
                                        "The command leaves out the %s cache: check that your "
                                        "engine has one.",
                                        DTYPE_NAMES[dtype]));
    }
}

static void write_vllm(struct writer *writer, const char *checkpoint)
{
    const struct serve_layout layout = writer->layout;
    add_word(writer, "vllm");
    add_flag(writer, "serve", checkpoint);
    add_count(writer, "--tensor-parallel-size", layout.tp);
    add_size(writer, "--pipeline-parallel-size", layout.pp);
    add_size(writer, "--data-parallel-size", layout.attention_dp);
    if (layout.ep > 1) {
        add_word(writer, "--enable-expert-parallel");
    }
    if (layout.ep > 1 && layout.ep < serve_stage_gpus(layout)) {
        add_caveat(writer, "vLLM deals experts over all of tp x attention-dp or not at all, so "
                           "its command cannot keep this --ep.");
    }
    add_weights(writer, true);
    add_kv_dtype(writer, "--kv-cache-dtype", "fp8");
    add_count(writer, "--max-model-len", writer->replica->memory.max_model_len);
    add_count(writer, "--max-num-seqs", writer->settings->max_sequences);
    add_count(writer, "--max-num-batched-tokens", writer->settings->max_batch_tokens);
    add_fraction(writer, "--gpu-memory-utilization", writer->settings->memory_utilization);
    if (writer->role != ROLE_BOTH) {
        add_flag(writer, "--kv-transfer-config",
                 "{\"kv_connector\":\"NixlConnector\",\"kv_role\":\"kv_both\"}");
    }
}

/* SGLang's tp is the whole stage, and it divides its limits among the attention ranks. */
static void write_sglang(struct writer *writer, const char *checkpoint)
{
    const struct serve_layout layout = writer->layout;
    const struct memory_plan *memory = &writer->replica->memory;
    const double ranks = layout.attention_dp;
    add_word(writer, "python3");
    add_flag(writer, "-m", "sglang.launch_server");
    add_flag(writer, "--model-path", checkpoint);
    add_count(writer, "--tensor-parallel-size", serve_stage_gpus(layout));
    add_size(writer, "--pipeline-parallel-size", layout.pp);
    add_size(writer, "--expert-parallel-size", layout.ep);
    add_size(writer, "--data-parallel-size", layout.attention_dp);
    if (layout.attention_dp > 1) {
        add_word(writer, "--enable-dp-attention");
    }
    add_weights(writer, true);
    add_kv_dtype(writer, "--kv-cache-dtype", "fp8_e4m3");
    add_count(writer, "--context-length", memory->max_model_len);
    add_count(writer, "--max-running-requests", writer->settings->max_sequences * ranks);
    add_count(writer, "--chunked-prefill-size", writer->settings->max_batch_tokens * ranks);
    add_fraction(writer, "--mem-fraction-static",
                 (memory->budget_bytes - memory->activation_bytes) / memory->total_bytes);
    if (writer->role != ROLE_BOTH) {
        add_flag(writer, "--disaggregation-mode",
                 writer->role == ROLE_PREFILL ? "prefill" : "decode");
    }
}

static void write_trtllm(struct writer *writer, const char *checkpoint)
{
    const struct serve_layout layout = writer->layout;
    const struct memory_plan *memory = &writer->replica->memory;
    const double spare_bytes = memory->total_bytes - memory->budget_bytes;
    add_flag(writer, "trtllm-serve", checkpoint);
    add_count(writer, "--tp_size", serve_stage_gpus(layout));
    add_size(writer, "--pp_size", layout.pp);
    add_size(writer, "--ep_size", layout.ep);
    if (layout.attention_dp > 1) {
        add_word(writer, "--enable_attention_dp");
    }
    if (layout.attention_dp > 1 && layout.tp > 1) {
        add_caveat(writer, "TensorRT-LLM makes every GPU an attention rank or none, so its "
                           "command cannot keep this --tp.");
    }
    add_weights(writer, false);
    add_kv_dtype(writer, "--kv_cache_dtype", "fp8");
    add_count(writer, "--max_seq_len", memory->max_model_len);
    add_count(writer, "--max_batch_size", writer->settings->max_sequences);
    add_count(writer, "--max_num_tokens", writer->settings->max_batch_tokens);
    add_word(writer, "--enable_chunked_prefill");
    add_fraction(writer, "--kv_cache_free_gpu_memory_fraction",
                 memory->cache_bytes / max_of(memory->cache_bytes + spare_bytes, 1));
    if (writer->role != ROLE_BOTH) {
        add_flag(writer, "--server_role", writer->role == ROLE_PREFILL ? "CONTEXT" : "GENERATION");
    }
}

static void add_general_caveats(struct writer *writer)
{
    const int node_gpus = writer->replica->setup->cluster->gpus_per_node;
    if (serve_layout_gpus(writer->layout) > node_gpus) {
        add_caveat(writer, CAVEAT_SEVERAL_NODES);
    }
    if (writer->role != ROLE_BOTH) {
        add_caveat(writer, "The two pools need the engine's cache transport set up, and a router "
                           "in front that sends each request to both.");
    }
    if (writer->settings->draft_tokens > 0) {
        add_caveat(writer, "The command leaves out speculative decoding, whose flags depend on "
                           "your draft model.");
    }
}

struct engine_command engine_command_of(struct arena *arena, const struct replica *replica,
                                        enum role role, const char *checkpoint)
{
    struct writer writer = {
        .arena = arena,
        .replica = replica,
        .settings = &replica->setup->settings,
        .layout = replica->layout,
        .role = role,
    };
    /* A path that starts with a dash must not read as a flag. */
    if (checkpoint[0] == '-') {
        checkpoint = arena_printf(arena, "./%s", checkpoint);
    }
    switch (writer.settings->engine) {
    case SERVE_VLLM:
        write_vllm(&writer, checkpoint);
        break;
    case SERVE_SGLANG:
        write_sglang(&writer, checkpoint);
        break;
    case SERVE_TRTLLM:
        write_trtllm(&writer, checkpoint);
        break;
    default:
        return writer.command;
    }
    add_general_caveats(&writer);
    return writer.command;
}

const char *engine_command_text(struct arena *arena, const struct text_list *words)
{
    struct buffer out = {.arena = arena};
    size_t line_start = 0;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        const size_t value_length = i + 1 < words->count ? strlen(words->items[i + 1]) : 0;
        if (text_starts(word, "--") &&
            out.length - line_start + strlen(word) + value_length > LINE_COLUMNS) {
            buffer_add(&out, " \\\n");
            line_start = out.length;
            buffer_add_char(&out, ' ');
        }
        buffer_add(&out, i > 0 ? " " : "");
        quote_shell(&out, word);
    }
    return buffer_text(&out);
}
