# TensorRT-LLM. Until 2025 it compiled a model into a plan, which a runtime in C++ launched.
features:
  mixes_prefill: on
  reserves_output: on
  max_sequences: 2048
  max_batch_tokens: 8192
  host_loop: {year == 2024: cpp, year < 2024: early-cpp}
  overlaps_scheduler: on
  runs_compiled_plans: {year < 2025: on}
  kernels: vendor
  # Its server times several 4-bit matmuls as it warms up, and its own timings were taken without
  # that. Among them is a CuTe DSL kernel, like the one in SGLang's timings.
  fp4_kernels: {compute_capability >= 100 and compute_capability < 120: sglang}
  fuses_quantising: on
  memory_percent: 0
  frees_windows: off
  # NVIDIA's quantiser gives the cache 8 bits along with the weights, and each tensor one scale.
  quantises_cache: on
  quantises_in_blocks: off
