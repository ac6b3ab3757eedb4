# Give this file to any Ridge command with --cluster.
version: 1
accelerator: h100-sxm
calibration:
  kernel.sustained: 0.7588
  kernel.stream_efficiency: 0.751
