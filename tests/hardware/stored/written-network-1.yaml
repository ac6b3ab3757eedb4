# Give this file to any Ridge command with --cluster.
version: 1
accelerator: a100-sxm-80gb
nics: 4
calibration:
  collective.latency_factor: 1.62
  collective.network_rate_factor: 0.7714
