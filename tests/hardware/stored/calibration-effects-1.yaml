# What the first release did with each of its calibration names, at each bound that was not the
# catalog's value. `ratios` maps the stored value to `key` with it, over `key` without it.
collective.nvlink3_efficiency:
  command: collective --op all-gather --bytes 8G --accelerator a100 --gpus 8
  key: time_us
  ratios: {0.74: 1.0808, 0.86: 0.9304}
collective.nvlink4_efficiency:
  command: collective --op all-gather --bytes 8G --accelerator h100 --gpus 8
  key: time_us
  ratios: {0.76: 1.1161, 0.88: 0.9645}
collective.nvlink4_switch_efficiency:
  command: collective --op all-reduce --bytes 8G --accelerator h100 --gpus 8
  key: time_us
  ratios: {0.62: 1.0965, 0.74: 0.9192}
collective.nvlink5_efficiency:
  command: collective --op all-gather --bytes 8G --accelerator b200 --gpus 8
  key: time_us
  ratios: {0.72: 1.1126, 0.88: 0.9124}
collective.nvlink5_switch_efficiency:
  command: collective --op all-reduce --bytes 8G --accelerator b200 --gpus 8
  key: time_us
  ratios: {0.55: 1.0901, 0.68: 0.8834}
collective.mesh_efficiency:
  command: collective --op all-gather --bytes 8G --accelerator mi300x --gpus 8
  key: time_us
  ratios: {0.68: 1.0511, 0.78: 0.9169}
collective.torus_efficiency:
  command: collective --op all-gather --bytes 8G --accelerator tpu-v5p --gpus 64
  key: time_us
  ratios: {0.8: 1.1243, 0.97: 0.9282}
collective.shared_pcie_efficiency:
  command: collective --op all-gather --bytes 8G --accelerator l40s --gpus 4
  key: time_us
  ratios: {0.05: 9.5288, 0.75: 0.6354}
collective.rdma_efficiency:
  command: collective --op all-gather --bytes 8G --accelerator h100 --gpus 32 --nics 1
  key: time_us
  ratios: {0.85: 1.1221, 0.97: 0.9837}
collective.rdma_hop_us:
  command: collective --op all-reduce --bytes 1K --accelerator h100 --gpus 64
  key: time_us
  ratios: {4: 0.512, 14: 1.2583}
collective.early_efa_efficiency:
  command: collective --op all-gather --bytes 8G --accelerator a100 --gpus 32 --fabric efa --nics 4
    --nic-gbps 100
  key: time_us
  ratios: {0.8: 1.0748, 0.9: 0.9557}
collective.omnipath_efficiency:
  command: collective --op all-gather --bytes 8G --accelerator a100 --gpus 32 --fabric omnipath
    --nics 4 --nic-gbps 100
  key: time_us
  ratios: {0.1: 3.3969, 0.95: 0.3587}
collective.socket_gbs:
  command: collective --op all-gather --bytes 8G --accelerator a100 --gpus 2 --gpus-per-node 1
    --fabric tcp --nics 1 --nic-gbps 100
  key: time_us
  ratios: {0.8: 2.0, 6: 0.2909}
collective.host_sockets_gbs:
  command: collective --op all-to-all --bytes 8G --accelerator a100 --gpus 16 --fabric tcp --nics 1
    --nic-gbps 200
  key: time_us
  ratios: {3: 1.8333, 12: 0.4584}
collective.congestion_per_level:
  command: collective --op all-gather --bytes 8G --accelerator h100 --gpus 512 --nics 1
  key: time_us
  ratios: {0: 0.9542, 0.02: 1.0458}
collective.latency_factor:
  command: collective --op all-reduce --bytes 1K --accelerator h100 --gpus 16
  key: time_us
  ratios: {0.5: 0.5076, 6: 5.8739}
collective.network_rate_factor:
  command: collective --op all-gather --bytes 8G --accelerator h100 --gpus 32 --nics 1
  key: time_us
  ratios: {0.3: 3.3271}
kernel.sustained:
  command: train --model llama-3.1-8b --accelerator h100 --gpus 8 --seq-len 8192 --global-batch 32
    --tp 1 --pp 1 --cp 1 --zero 3 --micro-batch 1 --recompute full
  key: step_time_s
  ratios: {0.5: 1.7285, 1.0: 0.9306}
kernel.sustained_blackwell:
  command: serve --model llama-3.1-8b --accelerator b200 --gpus 1 --tp 1 --input-tokens 32768
    --output-tokens 128 --concurrency 1
  key: ttft_ms
  ratios: {0.5: 1.5093, 1.0: 0.8303}
kernel.stream_efficiency:
  command: serve --model llama-3.1-8b --accelerator h100 --gpus 1 --tp 1 --input-tokens 1024
    --output-tokens 128 --concurrency 1
  key: tpot_ms
  ratios: {0.5: 1.6095, 0.98: 0.9289}
kernel.stream_efficiency_amd:
  command: serve --model llama-3.1-8b --accelerator mi300x --gpus 1 --tp 1 --input-tokens 1024
    --output-tokens 128 --concurrency 1
  key: tpot_ms
  ratios: {0.5: 1.3732, 0.95: 0.8808}
serve.cuda_matmul_share:
  command: serve --model llama-3.1-8b --accelerator h100 --gpus 1 --tp 1 --input-tokens 8192
    --output-tokens 128 --concurrency 1
  key: ttft_ms
  ratios: {0.75: 1.2491, 1.1: 0.9109}
serve.rocm_matmul_share:
  command: serve --model llama-3.1-8b --accelerator mi300x --gpus 1 --tp 1 --input-tokens 8192
    --output-tokens 128 --concurrency 1
  key: ttft_ms
  ratios: {0.55: 1.627, 1.1: 0.8824}
serve.xla_matmul_share:
  command: serve --model llama-3.1-8b --accelerator tpu-v6e --gpus 1 --tp 1 --input-tokens 4096
    --output-tokens 128 --concurrency 1
  key: ttft_ms
  ratios: {0.5: 1.2215, 1.0: 0.7402}
serve.step_scale:
  command: serve --model llama-3.1-8b --accelerator h100 --gpus 1 --tp 1 --input-tokens 1024
    --output-tokens 128 --concurrency 16
  key: tpot_ms
  ratios: {0.7: 0.6993, 1.7: 1.7016}
train.matmul_gain:
  command: train --model llama-3.1-8b --accelerator a100 --gpus 8 --seq-len 8192 --global-batch 32
    --tp 1 --pp 1 --cp 1 --zero 3 --micro-batch 1 --recompute full
  key: step_time_s
  ratios: {0.9: 1.1101, 1.09: 0.931}
train.matmul_gain_hopper:
  command: train --model llama-3.1-8b --accelerator h100 --gpus 8 --seq-len 8192 --global-batch 32
    --tp 1 --pp 1 --cp 1 --zero 3 --micro-batch 1 --recompute full
  key: step_time_s
  ratios: {0.85: 1.101, 1.09: 0.8878}
train.blackwell_step_pj:
  command: train --model llama-3.1-8b --accelerator b200 --gpus 8 --seq-len 8192 --global-batch 32
    --tp 1 --pp 1 --cp 1 --zero 3 --micro-batch 1 --recompute full
  key: step_time_s
  ratios: {0.7: 0.8219, 1.1: 1.1395}
train.matmul_gain_amd:
  command: train --model llama-3.1-8b --accelerator mi300x --gpus 8 --seq-len 8192 --global-batch
    32 --tp 1 --pp 1 --cp 1 --zero 3 --micro-batch 1 --recompute full
  key: step_time_s
  ratios: {0.8: 1.1416, 1.09: 0.8615}
train.matmul_gain_systolic:
  command: train --model llama-3.1-8b --accelerator tpu-v5p --gpus 8 --seq-len 8192 --global-batch
    32 --tp 1 --pp 1 --cp 1 --zero 3 --micro-batch 1 --recompute full
  key: step_time_s
  ratios: {1.0: 1.0966, 1.25: 0.9175}
train.gaudi_refill_bytes:
  command: train --model llama-3.1-8b --accelerator gaudi3 --gpus 8 --seq-len 8192 --global-batch
    32 --tp 1 --pp 1 --cp 1 --zero 3 --micro-batch 1 --recompute full
  key: step_time_s
  ratios: {0.002: 0.5763, 0.012: 1.8068}
train.matmul_gain_trainium:
  command: train --model llama-3.1-8b --accelerator trainium2 --gpus 8 --seq-len 8192
    --global-batch 32 --tp 1 --pp 1 --cp 1 --zero 3 --micro-batch 1 --recompute full
  key: step_time_s
  ratios: {0.4: 1.3435, 1.0: 0.5854}
train.fused_traffic:
  command: train --model llama-3.1-8b --accelerator h100 --gpus 8 --seq-len 8192 --global-batch 32
    --tp 1 --pp 1 --cp 1 --zero 3 --micro-batch 1 --recompute full --framework megatron
  key: step_time_s
  ratios: {0.8: 0.9801, 2.0: 1.0503}
train.launch_us:
  command: train --layers 32 --hidden 512 --heads 8 --kv-heads 8 --head-dim 64 --ffn 1024 --vocab
    1024 --accelerator h100 --gpus 1 --seq-len 128 --global-batch 64 --tp 1 --pp 1 --cp 1
    --zero 0 --micro-batch 1 --recompute none --framework megatron --software-year 2024
  key: step_time_s
  ratios: {10: 0.2224, 100: 2.2098}
train.collective_skew:
  command: train --model llama-3.1-8b --accelerator l40s --gpus 8 --seq-len 4096 --global-batch 32
    --tp 8 --pp 1 --cp 1 --zero 1 --micro-batch 1 --recompute none --framework megatron
  key: step_time_s
  ratios: {1: 0.9612, 1.6: 1.3849}
train.allocator_slack:
  command: train --model llama-3.1-8b --accelerator h200 --gpus 8 --seq-len 8192 --global-batch 32
    --tp 1 --pp 1 --cp 1 --zero 3 --micro-batch 1 --recompute none
  key: peak_memory_gib
  ratios: {0: 0.9682, 0.25: 1.1235}
