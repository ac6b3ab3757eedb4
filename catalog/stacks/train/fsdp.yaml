# PyTorch's FSDP around a Hugging Face model.
splits_models: false

features:
  offers_compile: on
  uses_adapter_trainer: {method != full: on}
  loss: fused
  loops_over_experts: {year < 2026 and not runs_as_one_program: on}
  casts_from_master: on
  reduce_dtype: bf16
  overlap: dp
  selective: alternate
