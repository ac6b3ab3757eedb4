# torchtitan: PyTorch's own tensor, pipeline, context and expert parallelism, over FSDP2.
features:
  offers_compile: on
  compile: {year >= 2025: on}
  casts_from_master: on
  overlap: dp
  selective: alternate
