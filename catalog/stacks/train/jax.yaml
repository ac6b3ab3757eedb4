# JAX and XLA, as MaxText uses them.
features:
  runs_as_one_program: on
  # cuDNN's attention, from 2024.
  attention_tuning:
    year >= 2025: mature
    year == 2024 and vendor == amd or year == 2024 and compute_capability == 90: first-year
  loss: fused
  casts_from_master: on
  gathers_narrow_weights: off
  reduce_dtype: bf16
  overlap: all
  selective: mlp-input
