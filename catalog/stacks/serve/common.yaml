# What holds for a serving engine unless its own file says otherwise. See docs/stacks.md.
# The oldest measured run is of 2023, so earlier years are taken as that one.

default: vllm

features:
  has_scheduler: on
  mixes_prefill: off
  reserves_output: off
  # vLLM's server defaults (vllm/engine/arg_utils.py), which are larger from 70 GiB, A100 aside.
  has_large_limits: {memory_gib >= 70 and compute_capability != 80: on, else: off}
  max_sequences: {has_large_limits: 1024, else: 256}
  max_batch_tokens: {has_large_limits: 8192, else: 2048}
  may_raise_sequences: on

  # vLLM's V1 engine and SGLang's overlapped scheduler took most host work out of the step.
  host_loop: {year >= 2025: lean-python, year == 2024: python, else: early-python}
  overlaps_scheduler: off
  runs_compiled_plans: off
  launcher: {hardware == systolic or runs_compiled_plans: runtime, else: compiled-python}
  graphed_prompt_tokens: 0

  fp4_kernels: {kernels == vendor: vendor, kernels == sglang: sglang, else: vllm}
  # Kernels were timed in 2026, and vLLM's experts were slower before. SGLang's were not.
  has_older_experts: {kernels == vllm and vendor == nvidia and year < 2026: on, else: off}
  fuses_quantising: off
  # On the data-centre Blackwell every engine calls TensorRT-LLM's experts, which do all the routing.
  fuses_routing: {compute_capability >= 100 and compute_capability < 120: on, else: off}
  has_untuned_matmuls: {hardware == gpu and kernels != vendor: on, else: off}
  layer_fusion: {year >= 2026: extensive, year == 2025: usual, year == 2024: partial, else: minimal}
  key_rereads: {year >= 2025: none, year == 2024: some, else: many}
  has_early_rocm_kernels: {vendor == amd and year < 2025: on, else: off}
  pages_on_one_core: {hardware == systolic: on, else: off}

  memory_percent: 90
  frees_windows: on
  sampler: in-place
  # Intel's quantiser gives the cache 8 bits along with the weights.
  quantises_cache: {vendor == intel: on, else: off}
  quantises_in_blocks: on
