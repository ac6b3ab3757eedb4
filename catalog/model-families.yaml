# How each model_type is built, beyond what its config says. A family with no entries is built like
# Llama: a gated MLP, two RMS norms a layer, rotary positions, no biases, no dropout and untied
# embeddings.
#
#   also      other model_types that are built the same way
#   like      the family whose `defaults` and `always` come first
#   defaults  what holds where the config is silent
#   sizes     the class's default sizes; the answer names each one that it used
#   always    what the model's code does whatever the config says
#   refused   why Ridge cannot model a family whose fields look familiar
#
# Keys are config fields, or the traits at the end of src/model/field_table.c.
# Source: the configuration and modelling classes of Hugging Face Transformers 5.17.0.

# Dense, after Llama
llama:
  also: [granite]
  sizes: {num_hidden_layers: 32, hidden_size: 4096, num_attention_heads: 32,
          intermediate_size: 11008, vocab_size: 32000}
mistral:
  sizes: {num_hidden_layers: 32, hidden_size: 4096, num_attention_heads: 32, num_key_value_heads: 8,
          intermediate_size: 14336, vocab_size: 32000, sliding_window: 4096}
ministral: {}
mllama: {always: {extra_embeddings: 8}}
helium: {also: [cwm, ministral3], sizes: {head_dim: 128}}
phi3: {also: [phi4_multimodal]}
hyperclovax: {always: {layer_norms: 4}}
bitnet: {always: {inner_norms: true}}
granite_swa:
  also: [granitemoe_swa]
  always: {add_swa_attention_sink_bias: true, add_full_attention_sink_bias: true}
smollm3: {defaults: {tie_word_embeddings: true, use_sliding_window: false}}
ernie4_5: {defaults: {tie_word_embeddings: true}, sizes: {head_dim: 128}}
seed_oss: {defaults: {attention_bias: true, attention_out_bias: false}, sizes: {head_dim: 128}}
arcee: {always: {gated_mlp: false}}
apertus: {always: {gated_mlp: false, use_qk_norm: true, layer_scalars: 2}}
nemotron: {also: [jais2], always: {gated_mlp: false, norm_bias: true}}
stablelm: {also: [stablelm_epoch], always: {norm_bias: true, qk_norm_type: per_layer}}
hunyuan_v1_dense: # its configs carry MLA sizes that it does not use
  always: {use_qk_norm: true, kv_lora_rank: null, v_head_dim: null}
exaone4: {also: [exaone_moe], defaults: {sliding_window_pattern: 4}, always: {use_qk_norm: true}}
muse_glimmer: {sizes: {head_dim: 128}, always: {attn_output_gate: true, layer_norms: 4}}
olmo: {always: {layer_norms: 0, outer_norms: 0, uses_layer_norm: true}}
olmo2: {also: [olmoe, flex_olmo], always: {use_qk_norm: true, qk_norm_type: per_layer}}
olmo3: {like: olmo2, defaults: {sliding_window_pattern: 4}, sizes: {sliding_window: 4096}}
cohere:
  defaults: {tie_word_embeddings: true}
  sizes: {num_hidden_layers: 40, hidden_size: 8192, num_attention_heads: 64,
          intermediate_size: 22528, vocab_size: 256000}
  always: {layer_norms: 1, qk_norm_type: per_layer}
cohere2:
  like: cohere
  defaults: {sliding_window_pattern: 4}
  sizes: {num_hidden_layers: 40, hidden_size: 8192, num_attention_heads: 64,
          intermediate_size: 22528, vocab_size: 256000, sliding_window: 4096}
glm: {defaults: {attention_bias: true}, sizes: {head_dim: 128}, always: {attention_out_bias: false}}
glm4: {like: glm, also: [glm4v], always: {layer_norms: 4}}
glm_ocr: {always: {layer_norms: 4}}

# Qwen
qwen2:
  defaults: {use_sliding_window: false, max_window_layers: 28}
  sizes: {num_hidden_layers: 32, hidden_size: 4096, num_attention_heads: 32,
          intermediate_size: 22016, vocab_size: 151936}
  always: {qkv_bias: true, attention_out_bias: false}
qwen2_vl: {like: qwen2, also: [qwen2_5_vl, qwen2_5_omni]}
qwen2_moe:
  defaults: {use_sliding_window: false, qkv_bias: true}
  always: {shared_expert_gate: true}
qwen3:
  also: [qwen3_vl]
  defaults: {use_sliding_window: false, max_window_layers: 28}
  sizes: {num_hidden_layers: 32, hidden_size: 4096, num_attention_heads: 32, head_dim: 128,
          intermediate_size: 22016, vocab_size: 151936}
  always: {use_qk_norm: true}
qwen3_moe:
  like: qwen3
  sizes: {num_experts: 128, num_experts_per_tok: 8, moe_intermediate_size: 768}
  always: {max_window_layers: 0}
qwen3_vl_moe: {like: qwen3_moe, also: [qwen3_omni_moe]}
qwen3_5:
  defaults: {full_attention_interval: 4, attn_output_gate: true}
  sizes: {head_dim: 256, linear_num_key_heads: 16, linear_key_head_dim: 128,
          linear_num_value_heads: 32, linear_value_head_dim: 128}
  always: {recurrence: gated_delta, use_qk_norm: true, shared_expert_gate: true}
qwen3_next:
  like: qwen3_5
  also: [qwen3_5_moe]
  sizes: {head_dim: 256, linear_num_key_heads: 16, linear_key_head_dim: 128,
          linear_num_value_heads: 32, linear_value_head_dim: 128, moe_intermediate_size: 512,
          shared_expert_intermediate_size: 512}

# Gemma
gemma:
  defaults: {tie_word_embeddings: true}
  sizes: {num_hidden_layers: 28, hidden_size: 3072, num_attention_heads: 16, head_dim: 256,
          intermediate_size: 24576, vocab_size: 256000}
gemma2:
  like: gemma
  defaults: {sliding_window_pattern: 2}
  sizes: {num_hidden_layers: 26, hidden_size: 2304, num_attention_heads: 8, num_key_value_heads: 4,
          head_dim: 256, intermediate_size: 9216, vocab_size: 256000, sliding_window: 4096}
  always: {layer_norms: 4}
vaultgemma: {like: gemma2, sizes: {head_dim: 256, sliding_window: 4096}, always: {layer_norms: 2}}
gemma3:
  like: gemma2
  defaults: {sliding_window_pattern: 6, max_position_embeddings: 131072}
  sizes: {num_hidden_layers: 26, hidden_size: 2304, num_attention_heads: 8, num_key_value_heads: 4,
          head_dim: 256, intermediate_size: 9216, vocab_size: 262208, sliding_window: 4096}
  always: {use_qk_norm: true}
gemma3n:
  like: gemma3
  defaults: {sliding_window_pattern: 5}
  sizes: {head_dim: 256, sliding_window: 512, hidden_size_per_layer_input: 256,
          vocab_size_per_layer_input: 262144, altup_num_inputs: 4, laurel_rank: 64,
          num_kv_shared_layers: 15}
gemma4:
  like: gemma3
  defaults: {global_head_dim: 512}
  sizes: {head_dim: 256, sliding_window: 512, hidden_size_per_layer_input: 256}
  always: {dense_mlp_beside_experts: true, expert_norms: true}
gemma4_unified: {like: gemma4, sizes: {head_dim: 256, sliding_window: 1024}}

# Mixtures of experts
mixtral:
  also: [granitemoe, granitemoeshared]
  sizes: {num_local_experts: 8, num_experts_per_tok: 2}
solar_open: {sizes: {head_dim: 128}}
phimoe: {always: {norm_bias: true}}
dbrx: {always: {uses_layer_norm: true}}
llama4:
  defaults: {no_rope_layer_interval: 4}
  sizes: {head_dim: 128, attention_chunk_size: 8192, intermediate_size_mlp: 16384}
  always: {n_shared_experts: 1, use_qk_norm: false} # its QK norm has no weights
gpt_oss:
  defaults: {attention_bias: true, sliding_window_pattern: 2}
  sizes: {head_dim: 64, sliding_window: 128}
  always: {add_swa_attention_sink_bias: true, add_full_attention_sink_bias: true,
           router_bias: true, expert_bias: true}
glm4_moe: {also: [glm4v_moe], always: {attention_out_bias: false}}
dots1: {also: [hy_v3, mellum], always: {use_qk_norm: true}}
hunyuan_v1_moe: {like: hunyuan_v1_dense, defaults: {num_shared_expert: 1}}
cohere2_moe: {like: cohere2, sizes: {head_dim: 128, sliding_window: 4096}}
laguna: {sizes: {head_dim: 128}, always: {use_qk_norm: true, use_head_wise_attn_gate: true}}
step3p5: {like: laguna, also: [step3p7], defaults: {first_k_dense_replace: 3}}
jetmoe: {refused: its attention is a mixture of experts too}
afmoe: {always: {use_qk_norm: true, attn_output_gate: true, layer_norms: 4}}
ernie4_5_moe: {defaults: {tie_word_embeddings: true}}
minimax_m2: {sizes: {head_dim: 128}, defaults: {use_qk_norm: true, qk_norm_type: per_layer}}
minimax_m3_vl: {sizes: {head_dim: 128}, also: [minimax_m3], defaults: {use_qk_norm: true}}
mimo_v2_flash: {defaults: {add_swa_attention_sink_bias: true}, sizes: {swa_num_key_value_heads: 8}}

# Latent and compressed attention
deepseek_v2:
  sizes: {q_lora_rank: 1536, kv_lora_rank: 512, qk_nope_head_dim: 128, qk_rope_head_dim: 64,
          v_head_dim: 128}
deepseek_v3:
  also: [deepseek_v32, kimi_k2]
  sizes: {q_lora_rank: 1536, kv_lora_rank: 512, qk_nope_head_dim: 128, qk_rope_head_dim: 64,
          v_head_dim: 128, n_routed_experts: 256, moe_intermediate_size: 2048, n_shared_experts: 1,
          first_k_dense_replace: 3}
glm_moe_dsa: {also: [mistral4]}
glm4_moe_lite: {defaults: {first_k_dense_replace: 1}}
youtu: {defaults: {tie_word_embeddings: true}}
minicpm3: {like: youtu, sizes: {v_head_dim: 64}}
longcat_flash:
  always: {paired_layers: true, dense_mlp_beside_experts: true, expert_layer_period: 2}
hy_v4:
  always: {attn_output_gate: true, add_full_attention_sink_bias: true, streams_stay_apart: true}
deepseek_v4: {sizes: {head_dim: 512, hc_mult: 4}}

# Recurrent models and hybrids
mamba:
  also: [falcon_mamba]
  defaults: {tie_word_embeddings: true, use_conv_bias: true}
  always: {recurrence: mamba, recurrence_only: true}
mamba2: {defaults: {use_conv_bias: true}, always: {recurrence: mamba2, recurrence_only: true}}
jamba:
  defaults: {use_conv_bias: true}
  sizes: {attn_layer_period: 8, attn_layer_offset: 4, expert_layer_period: 2,
          expert_layer_offset: 1}
  always: {recurrence: mamba, step_norms: true}
bamba: {defaults: {use_conv_bias: true}, always: {recurrence: mamba2}}
granitemoehybrid: {like: bamba, always: {shared_expert_is_dense_mlp: true}}
falcon_h1:
  like: bamba
  defaults: {mamba_rms_norm: false}
  always: {recurrence_beside_attention: true, attn_layer_indices: null}
nemotron_h:
  like: bamba
  sizes: {head_dim: 128}
  always: {single_part_layers: true, gated_mlp: false}
olmo_hybrid:
  like: olmo2
  defaults: {full_attention_interval: 4}
  always: {recurrence: gated_delta}
kimi_linear: {always: {recurrence: kimi_delta}}
glm5_next: {like: kimi_linear, always: {streams_are_averaged: true}}
minimax: {also: [minimax_text_01, minimax_m1], always: {recurrence: lightning}}
lfm2:
  defaults: {tie_word_embeddings: true, conv_L_cache: 3, block_auto_adjust_ff_dim: true,
             block_multiple_of: 256}
  always: {recurrence: convolution, use_qk_norm: true}
lfm2_moe: {like: lfm2, always: {block_auto_adjust_ff_dim: false}}

# After GPT-2: a plain MLP, LayerNorm and biases
starcoder2:
  defaults: {tie_word_embeddings: true, use_bias: true, expansion_ratio: 4}
  always: {gated_mlp: false, norm_bias: true}
gpt2:
  like: starcoder2
  also: [gpt-sw3]
  defaults: {resid_pdrop: 0.1}
  always: {learned_positions: true}
gpt_bigcode: {like: gpt2, defaults: {multi_query: true}}
gpt_neo: {like: gpt2, defaults: {resid_dropout: 0}, always: {qkv_bias: false}}
opt: {like: gpt2, also: [biogpt], always: {extra_positions: 2}}
xglm: {like: starcoder2, defaults: {dropout: 0.1}, always: {rotary_positions: false}}
bloom: {like: starcoder2, always: {outer_norms: 2, rotary_positions: false}}
falcon: {like: starcoder2, defaults: {use_bias: false, multi_query: true, parallel_attn: true}}
mpt: {like: starcoder2, defaults: {no_bias: true}, always: {rotary_positions: false}}
gpt_neox: {like: starcoder2, defaults: {tie_word_embeddings: false}, always: {parallel_attn: false}}
persimmon: {like: gpt_neox, defaults: {qk_layernorm: true}}
phi: {like: gpt_neox, always: {layer_norms: 1, lm_head_bias: true}}
gptj: {like: phi, also: [codegen], always: {attention_bias: false}}

# Models whose code ships with the checkpoint, and so is not in Transformers to check against
nemotron-nas: {}
baichuan: {also: [internlm2, internlm3, exaone, deepseek, xverse, llava, llava_llama, phi3_v]}
mimo: {like: qwen2}
internlm: {always: {mlp_bias: false}}
minicpm: {defaults: {tie_word_embeddings: true}}
chatglm: {}
qwen: {always: {qkv_bias: true, block_ffn_dim_multiplier: 0.5}} # states both halves of its MLP
