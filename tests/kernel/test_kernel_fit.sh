#!/usr/bin/env bash
# The profiles in the catalog score as a fresh fit to the committed timings does.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/kernels"
cp catalog/kernels/bounds.yaml "$scratch/kernels"

fresh=$("$RIDGE_BUILD/ridge-fit-kernels" --no-folds --write --catalog-dir "$scratch" \
    validation/kernel-more.csv validation/kernel.csv | awk '$1 == "all" { print $5 }')
diff <(cut -d: -f1 catalog/kernels/fitted.yaml) <(cut -d: -f1 "$scratch/kernels/fitted.yaml")
"$RIDGE" validate validation/kernel.csv --worst 0 \
    --limit "time_us=$(awk -v score="$fresh" 'BEGIN { print score + 0.2 }')" >/dev/null

printf 'accelerator,tokens,measured:time_us\nh100,8,5\n' >"$scratch/bad.csv"
if "$RIDGE_BUILD/ridge-fit-kernels" "$scratch/bad.csv" 2>"$scratch/error"; then
    exit 1
fi
grep -q 'bad.csv:2: .*inputs' "$scratch/error"
