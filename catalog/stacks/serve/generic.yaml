# A plain generation loop, such as Hugging Face's generate().
features:
  has_scheduler: off
  reserves_output: on
  kernels: vllm
  pages_on_one_core: off
  # It keeps back only what fragmentation wastes.
  memory_percent: 98
