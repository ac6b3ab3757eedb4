#include "commands/model_options.h"

#include "model/load.h"

static const char *const MLP_NAMES[] = {"gated", "plain", NULL};
static const char *const EMBEDDINGS_NAMES[] = {"tied", "untied", NULL};

#define SIZE_OPTION(flag, member, least, most, text)                                               \
    {                                                                                              \
        .name = (flag), .kind = OPTION_INTEGER, .offset = offsetof(struct model_request, member),  \
        .min = (least), .max = (most), .help = (text)                                              \
    }

static const struct option OPTIONS[] = {
    {.name = "model",
     .kind = OPTION_PATH,
     .offset = offsetof(struct model_request, source),
     .value_name = "NAME|PATH",
     .is_main = true,
     .help =
         "A built-in such as llama-3.1-70b, a Hugging Face ORG/NAME, a config.json or its folder"},
    SIZE_OPTION("layers", layers, 1, MAX_LAYERS,
                "Layers; with --model, keep only the first so many"),
    SIZE_OPTION("hidden", hidden, 1, MAX_HIDDEN, "Hidden size"),
    SIZE_OPTION("heads", heads, 1, MAX_HEADS, "Attention heads"),
    SIZE_OPTION("kv-heads", kv_heads, 1, MAX_HEADS,
                "Key-value heads; as many as --heads unless stated"),
    SIZE_OPTION("head-dim", head_dim, 1, MAX_HEAD_DIM,
                "Width of a head; hidden / heads unless stated"),
    SIZE_OPTION("ffn", ffn, 1, MAX_FFN, "Width of the MLP, or of an expert if no layer is dense"),
    SIZE_OPTION("vocab", vocab, 1, MAX_VOCAB, "Vocabulary size"),
    {.name = "mlp",
     .kind = OPTION_CHOICE,
     .offset = offsetof(struct model_request, mlp),
     .choices = MLP_NAMES,
     .help = "Three matrices as in Llama, or two as in GPT-2"},
    {.name = "embeddings",
     .kind = OPTION_CHOICE,
     .offset = offsetof(struct model_request, embeddings),
     .choices = EMBEDDINGS_NAMES,
     .help = "Whether the input and the output share one table"},
    SIZE_OPTION("experts", experts, 2, MAX_EXPERTS, "Routed experts in a layer"),
    SIZE_OPTION("experts-per-token", experts_per_token, 1, MAX_EXPERTS,
                "Experts that a token visits"),
    SIZE_OPTION("expert-ffn", expert_ffn, 1, MAX_FFN, "Width of one expert"),
    {0},
};

const struct option_group MODEL_OPTIONS = {"Model", OPTIONS};

bool model_is_given(const struct run *run)
{
    return run_first_given(run, &MODEL_OPTIONS) != NULL;
}

bool model_from_options(struct run *run, struct model *model)
{
    struct model_request request;
    if (!model_is_given(run)) {
        return FAIL_OPTION(
            run->error, "model",
            "a model is needed: a built-in such as llama-3.1-70b, a config.json or its "
            "folder; or give a shape with --layers and --hidden");
    }
    run_options(run, &MODEL_OPTIONS, &request);
    if (!model_load(run->arena, run->files, &request, model, run->error)) {
        return false;
    }
    for (size_t i = 0; i < model->assumptions.count; i++) {
        report_note(run->report, "%s", model->assumptions.items[i]);
    }
    return true;
}
