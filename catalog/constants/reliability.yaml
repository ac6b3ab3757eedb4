failures_per_gpu_day:
  {value: 0.0004736, min: 0.0001, max: 0.002, origin: measured, sources: [llama3-interruptions],
   basis: "Meta's Llama 3 run had 419 unexpected interruptions in 54 days on 16,384 H100s:
     https://direct.datacenterdynamics.com/en/news/meta-report-details-hundreds-of-gpu-and-hbm3-related-interruptions-to-llama-3-training-run"}
