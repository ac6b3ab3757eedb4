# Give this file to any Ridge command with --cluster.
version: 1
accelerator: mi300x
calibration:
  serve.step_scale: 0.8506
