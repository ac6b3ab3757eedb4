# A lab's own code, or a vendor's port.
features:
  # Earlier stacks had fused only a few operations.
  has_kernel_library: {year >= 2024: on}
  fuses_elementwise: on
  # Until PyTorch had a loss for split logits, a stack without its own gathered them.
  loss: {year >= 2025 and compile: fused, year >= 2024 or runs_as_one_program: own, else: gathered}
  overlap: {year >= 2024: dp}
  has_token_dispatcher: {scaleup != none and scaleup != pcie: on}
  hides_expert_traffic: on
  selective: elementwise
  copies_kv_heads: on
