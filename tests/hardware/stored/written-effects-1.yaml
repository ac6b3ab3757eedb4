# Files that the first release's `ridge calibrate --save` wrote from made-up runs, and what it then
# gave for `key` with the file, over `key` without it.
written-train-1.yaml:
  command: train --model llama-3.1-8b --accelerator h100 --gpus 8 --seq-len 8192 --global-batch 32
    --tp 1 --pp 1 --cp 1 --zero 3 --micro-batch 1 --recompute full
  key: step_time_s
  ratio: 1.2043
written-serve-1.yaml:
  command: serve --model llama-3.1-8b --accelerator mi300x --gpus 1 --tp 1 --input-tokens 1024
    --output-tokens 128 --concurrency 8 --engine vllm
  key: tpot_ms
  ratio: 0.8503
written-network-1.yaml:
  command: collective --op all-reduce --accelerator a100 --nics 4 --gpus 32 --bytes 4G
  key: time_us
  ratio: 1.2998
