# vLLM: its first engine until 2024, and V1 from 2025.
features:
  # The first engine put prompts first, and had the small limit on every GPU.
  mixes_prefill: {year >= 2025: on}
  max_sequences: {year < 2025: 256}
  # It keeps logits for every place, which a small GPU would pay for out of its cache.
  may_raise_sequences: {memory_gib < 70: off}
  # The scheduler has run ahead by default since 0.14.
  overlaps_scheduler: {year >= 2026: on}
  graphed_prompt_tokens: {year >= 2025: 512}
  kernels: vllm
  # Through 2025 it sorted every sequence's logits to find the likeliest tokens.
  sampler: {year <= 2025 and hardware == gpu: sorting, else: copying}
