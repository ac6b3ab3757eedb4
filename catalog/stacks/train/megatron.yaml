# Megatron-LM with Transformer Engine, and NeMo, which builds on it.
features:
  # cuDNN's attention or FlashAttention-3, from 2024.
  attention_tuning:
    year >= 2025: mature
    year == 2024 and vendor == amd or year == 2024 and compute_capability == 90: first-year
  has_kernel_library: on
  fuses_elementwise: on
  fuses_gate: on
  fuses_accumulation: {year >= 2022: on}
  loss: {year >= 2025: fused, else: in-place}
  loops_over_experts: {year < 2024 and not runs_as_one_program: on}
  keeps_narrow_weights: {year >= 2025: on}
  # As in NVIDIA's recipes for FP8 and FP4.
  grad_dtype: {narrow_precision: bf16}
  may_sum_narrow: on
  overlap: {year >= 2024: all, year == 2023: dp}
  grows_buckets: on
  selective: core-attention
  regathers_inputs: on
