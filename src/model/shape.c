#include "model/shape.h"

void model_assume(struct arena *arena, struct model *model, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *sentence = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    *LIST_PUSH(arena, &model->assumptions) = sentence;
}

int gated_width(double nominal, double factor, int multiple)
{
    const double width = floor(factor * floor(2 * nominal / 3));
    return (int)min_of(ceil(width / multiple) * multiple, MAX_FFN + 1);
}

bool shape_has_attention(const struct shape *shape)
{
    return !is_on(shape->mlp.absent); /* only the pure Mamba models have neither */
}

static void normalise_biases(struct shape *shape)
{
    struct bias_shape *bias = &shape->bias;
    /* Only a LayerNorm has a bias, and it stays one where a config turns all biases off. */
    shape->uses_layer_norm = int_or(shape->uses_layer_norm, bias->norms);
    if (bias->none != UNSET) {
        bias->all = bias->norms = !bias->none;
    }
    bias->attention = int_or(bias->attention, bias->all);
    bias->qkv = int_or(bias->qkv, bias->attention);
    bias->output = int_or(bias->output, bias->attention);
    bias->mlp = int_or(bias->mlp, bias->all);
    shape->recurrent.projection_bias = int_or(shape->recurrent.projection_bias, bias->all);
}

static void normalise_attention(struct shape *shape)
{
    struct attention_shape *attention = &shape->attention;
    if (attention->grouped_query == 0) {
        attention->kv_heads = UNSET;
    }
    if (is_on(attention->multi_query) && !is_on(attention->new_decoder)) {
        attention->kv_heads = 1;
    }
    if (attention->v_head_dim == 0) {
        attention->v_head_dim = UNSET;
    }
    if (attention->use_window == 0) {
        attention->window = 0;
    }
    if (is_on(attention->top_k_blocks) && is_on(attention->block_tokens)) {
        attention->top_k = attention->top_k_blocks * attention->block_tokens;
    }
    if (is_on(shape->parallel_block)) {
        shape->layer_norms = int_or(shape->parallel_norms, is_on(attention->new_decoder) ? 2 : 1);
    }
    if (!shape_has_attention(shape)) {
        shape->recurrent.heads = int_or(shape->recurrent.heads, attention->heads);
        shape->recurrent.head_dim = int_or(shape->recurrent.head_dim, attention->head_dim);
    }
}

static void normalise_mlp(struct mlp_shape *mlp)
{
    if (is_on(mlp->ffn) && is_on(mlp->two_thirds)) {
        mlp->ffn =
            gated_width(mlp->ffn, number_or(mlp->ffn_factor, 1), int_or(mlp->multiple_of, 1));
    } else if (is_on(mlp->ffn) && mlp->two_thirds == UNSET && !isnan(mlp->ffn_factor)) {
        mlp->ffn = (int)(mlp->ffn * mlp->ffn_factor);
    }
    if (mlp->experts <= 1) {
        mlp->experts = 0;
    } else if (!is_on(mlp->expert_ffn)) {
        mlp->expert_ffn = mlp->ffn;
    }
    if (is_on(mlp->shared_is_dense)) {
        mlp->dense_ffn = mlp->shared_ffn;
    }
    mlp->ffn = int_or(mlp->dense_ffn, mlp->ffn);
}

void shape_normalise(struct shape *shape)
{
    const struct pattern_shape *pattern = &shape->pattern;
    if (shape->layers == UNSET && is_on(pattern->single_part) && pattern->types) {
        shape->layers = (int)pattern->types->count;
    }
    if (is_on(pattern->is_paired) && is_on(pattern->pairs)) {
        shape->layers = 2 * pattern->pairs;
    }
    if (shape->norm_comes_first == 0) {
        shape->outer_norms = 0; /* each layer ends with a norm already */
    }
    shape->stated_layers = shape->layers;
    normalise_biases(shape);
    normalise_attention(shape);
    normalise_mlp(&shape->mlp);
}

struct size_names {
    const char *hidden, *heads, *kv_heads, *head_dim, *experts, *experts_per_token;
};

static const struct size_names FIELD_NAMES = {"hidden_size",           "num_attention_heads",
                                              "num_key_value_heads",   "head_dim",
                                              "the number of experts", "num_experts_per_tok"};
static const struct size_names FLAG_NAMES = {"--hidden",   "--heads",   "--kv-heads",
                                             "--head-dim", "--experts", "--experts-per-token"};

static bool check_stated(const struct shape *shape, struct error *error)
{
    const struct attention_shape *attention = &shape->attention;
    const struct recurrent_shape *recurrent = &shape->recurrent;
    const bool is_latent = is_on(attention->kv_rank);
    const bool is_compressed = is_on(attention->output_rank);
    const bool is_sparse = is_on(attention->top_k);
    const bool is_routed = is_on(shape->mlp.experts);
    const bool is_mamba2 = recurrent->kind == RECURRENCE_MAMBA2;
    const bool is_gated_delta = recurrent->kind == RECURRENCE_GATED_DELTA;
    const bool is_delta = is_gated_delta || recurrent->kind == RECURRENCE_KIMI_DELTA;
    const struct {
        bool is_needed;
        int value;
        const char *field;
    } sizes[] = {
        {true, shape->layers, "num_hidden_layers"},
        {true, shape->hidden, "hidden_size"},
        {true, shape->vocab, "vocab_size"},
        {shape_has_attention(shape), attention->heads, "num_attention_heads"},
        {is_latent, attention->nope_dim, "qk_nope_head_dim"},
        {is_latent && attention->rope_dim != 0, attention->rope_dim, "qk_rope_head_dim"},
        {!is_latent && attention->head_dim == 0, attention->head_dim, "head_dim"},
        {is_latent, attention->v_head_dim, "v_head_dim"},
        {is_compressed, attention->q_rank, "q_lora_rank"},
        {is_compressed, attention->output_groups, "o_groups"},
        {is_compressed, attention->window, "sliding_window"},
        {is_sparse, attention->index_heads, "index_n_heads"},
        {is_sparse, attention->index_dim, "index_head_dim"},
        {is_routed, shape->mlp.experts_per_token, "num_experts_per_tok"},
        {is_routed, shape->mlp.expert_ffn, "moe_intermediate_size"},
        {is_mamba2 || recurrent->kind == RECURRENCE_MAMBA, recurrent->state, "state_size"},
        {is_mamba2, recurrent->heads, "mamba_num_heads"},
        {is_delta, recurrent->heads, "linear_num_value_heads"},
        {is_delta, recurrent->head_dim, "linear_value_head_dim"},
        {is_gated_delta, recurrent->key_heads, "linear_num_key_heads"},
        {is_gated_delta, recurrent->key_dim, "linear_key_head_dim"},
    };
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        if (sizes[i].is_needed && !is_on(sizes[i].value)) {
            return FAIL_AT(error, shape->path, 0,
                           "%s is missing; this model needs it, as a whole number above 0",
                           sizes[i].field);
        }
    }
    return true;
}

static bool check_heads(const struct shape *shape, const struct size_names *names, const char *path,
                        struct error *error)
{
    const struct attention_shape *attention = &shape->attention;
    if (!shape_has_attention(shape) || is_on(attention->kv_rank)) {
        return true;
    }
    if (attention->head_dim == UNSET && shape->hidden % attention->heads != 0) {
        return FAIL_AT(error, path, 0, "%s (%d) must divide %s (%d), unless %s is given",
                       names->heads, attention->heads, names->hidden, shape->hidden,
                       names->head_dim);
    }
    if (attention->head_dim == UNSET && shape->hidden / attention->heads > MAX_HEAD_DIM) {
        return FAIL_AT(error, path, 0, "%s (%d) is too few for %s (%d): a head is at most %d wide",
                       names->heads, attention->heads, names->hidden, shape->hidden, MAX_HEAD_DIM);
    }
    if (is_on(attention->kv_heads) && attention->heads % attention->kv_heads != 0) {
        return FAIL_AT(error, path, 0, "%s (%d) must divide %s (%d)", names->kv_heads,
                       attention->kv_heads, names->heads, attention->heads);
    }
    return true;
}

bool shape_check(const struct shape *shape, bool blame_flags, struct error *error)
{
    const struct size_names *names = blame_flags ? &FLAG_NAMES : &FIELD_NAMES;
    const char *path = blame_flags ? NULL : shape->path;
    const struct mlp_shape *mlp = &shape->mlp;
    if (!check_stated(shape, error) || !check_heads(shape, names, path, error)) {
        return false;
    }
    if (shape->layers > MAX_LAYERS || max_int(mlp->ffn, mlp->expert_ffn) > MAX_FFN) {
        return FAIL_AT(error, shape->path, 0,
                       "num_layers or intermediate_size is too large: a model has at most %d "
                       "layers, each at most %d wide",
                       MAX_LAYERS, MAX_FFN);
    }
    if (is_on(mlp->experts) && mlp->experts_per_token > mlp->experts) {
        return FAIL_AT(error, path, 0, "%s (%d) must be at most %s (%d)", names->experts_per_token,
                       mlp->experts_per_token, names->experts, mlp->experts);
    }
    if (shape->attention.kv_shared_layers >= shape->stated_layers) {
        return FAIL_AT(error, shape->path, 0,
                       "num_kv_shared_layers (%d) must be less than num_hidden_layers (%d)",
                       shape->attention.kv_shared_layers, shape->stated_layers);
    }
    return true;
}
