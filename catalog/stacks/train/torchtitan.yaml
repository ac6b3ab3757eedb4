# torchtitan: PyTorch's own tensor, pipeline, context and expert parallelism, over FSDP2.
features:
  offers_compile: on
  compile: {year >= 2025: on}
  casts_from_master: on
  overlap: dp
  selective: alternate

rules:
  - when: zero == 1 or zero == 0 and tp > 1 or zero == 0 and pp > 1 or zero == 0 and cp > 1
      or zero == 0 and ep > 1
    message: torchtitan shards with FSDP, and has plain data parallelism only on its own
    upstream: [{version: torchtitan 0.2.2, file: torchtitan/models/llama3/infra/parallelize.py}]
    note: That file refuses DDP beside other parallelism. ZeRO-1 has no setting.
  - when: tp > 1 and not sequence_parallel
    message: torchtitan's tensor parallelism includes sequence parallelism
    unchecked: In 0.2.2, torchtitan/models/llama3/infra/parallelize.py always applies both.
