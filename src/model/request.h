/* Which model the user asks for, and the limits on its sizes. */
#ifndef RIDGE_MODEL_REQUEST_H
#define RIDGE_MODEL_REQUEST_H

#include "base/common.h"

/* Far above any real model, and small enough that no product of two overflows an int. */
enum {
    MAX_HIDDEN = 1 << 18,
    MAX_HEADS = 1 << 12,
    MAX_HEAD_DIM = 1 << 13,
    MAX_FFN = 1 << 22,
    MAX_VOCAB = 1 << 24,
    MAX_EXPERTS = 1 << 16,
    MAX_CONFIG_BYTES = 16 << 20
};

/* NVIDIA's ModelOpt states a checkpoint's formats in this file, beside the config. */
#define MODELOPT_FILE "hf_quant_config.json"

enum mlp_choice { MLP_GATED, MLP_PLAIN };
enum embeddings_choice { EMBEDDINGS_TIED, EMBEDDINGS_UNTIED };

/* Sizes that are not UNSET replace those of `source`, or without one make a model of their own. */
struct model_request {
    const char *source; /* a built-in's name, a config.json or its folder; may be NULL */
    int layers;
    int hidden;
    int heads;
    int kv_heads;
    int head_dim;
    int ffn;
    int vocab;
    int experts;
    int experts_per_token;
    int expert_ffn;
    int mlp;        /* enum mlp_choice */
    int embeddings; /* enum embeddings_choice */
};

#endif
