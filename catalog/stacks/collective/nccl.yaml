# NCCL, and RCCL, which follows it. See docs/stacks.md.
features:
  # NCCL 2.17 brought NVLS in February 2023, and 2.23 PAT in September 2024.
  has_nvls: {year >= 2023: on, else: off}
  has_pat: {year >= 2025: on, else: off}
