# SGLang.
features:
  overlaps_scheduler: {year >= 2025: on}
  launcher: {hardware != systolic: eager-python}
  kernels: sglang
