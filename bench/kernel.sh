#!/usr/bin/env bash
# shellcheck source=bench/lib.sh
source bench/lib.sh

measure 51 "$RIDGE" kernel --accelerator h100 --precision fp8 --tokens 4096 --inputs 8192 \
    --outputs 8192
expect "kernel: one answer, start to exit" "$WALL_MS" '<=' 5 ms

measure 3 "$RIDGE" validate validation/kernel.csv --limit unanswered=0
expect "kernel: scoring kernel.csv" "$CPU_MS" '<=' 1000 'ms of CPU'
