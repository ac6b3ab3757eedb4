#!/usr/bin/env bash
# shellcheck source=bench/lib.sh
source bench/lib.sh

measure 21 "$RIDGE" train --model gpt3-175b --accelerator a100 --gpus 1024 --global-batch 1536 \
    --seq-len 2048 --json
layouts=$(jq .layouts_evaluated "$OUTPUT")
expect "GPT-3 175B on 1024 A100, full search: CPU" "$CPU_MS" '<=' 15 ms
expect "  memory" "$PEAK_MB" '<=' 50 MB
expect "  $layouts layouts, start-up included" "$(calculate "$layouts / $CPU_MS * 1000")" \
    '>=' 500000 layouts/s

measure 5 "$RIDGE" train --model deepseek-v3 --accelerator h100 --gpus 131072 --json
expect "DeepSeek-V3 on 131,072 H100, full search: CPU" "$CPU_MS" '<=' 1000 ms

measure 51 "$RIDGE" train --model llama-3.1-70b --accelerator h100 --gpus 256 --micro-batch 1 \
    --tp 4 --pp 8 --cp 1 --ep 1 --vpp 5 --zero 1 --shard-group 8 --sequence-parallel on \
    --recompute none
expect "One layout, start to exit" "$WALL_MS" '<=' 5 ms

for model in llama-3.1-70b llama-3.1-405b deepseek-v3; do
    measure 3 "$RIDGE" train --model "$model" --accelerator all --tokens 1T --deadline-days 30
    expect "The whole catalog against a deadline, $model" "$WALL_MS" '<=' 2000 ms
    expect "  memory" "$PEAK_MB" '<=' 100 MB
done
