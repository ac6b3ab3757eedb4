# DeepSpeed, under Megatron-DeepSpeed or Hugging Face's Trainer.
features:
  uses_adapter_trainer: {method != full: on}
  loops_over_experts: {year < 2026 and not runs_as_one_program: on}
  may_sum_narrow: on
  overlap: {year >= 2023: dp}
  works_in_buckets: on
  exchanges_heads: on
  has_token_dispatcher: off
  selective: core-attention
  regathers_inputs: on
