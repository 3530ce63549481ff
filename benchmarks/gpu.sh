#!/bin/bash
# Runs the project's test programs on a CUDA device, then times benchmarks against a device-to-device
# copy, CUB and cuBLAS. Needs the driver, the CUDA toolkit, a C compiler and a built raido.
#
#     benchmarks/gpu.sh [RAIDO]
set -euo pipefail
cd "$(dirname "$0")/.."
raido=$(realpath "${1:-build/raido}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

status=0
"$raido" test --backend=cuda tests/programs/{gpu,language,optimise,autodiff} || status=$?

nvcc -O2 -arch=native benchmarks/gpu_baselines.cu -lcublas -o "$work/baselines"
"$work/baselines" > "$work/baselines.txt"

printf '%-12s %10s %12s %8s\n' program 'raido µs' 'baseline µs' speed
while read -r name baseline; do
  "$raido" cuda "benchmarks/$name.fut" -o "$work/$name"
  "$raido" dataget "benchmarks/$name.fut" '[' | "$work/$name" -n -r 20 -t "$work/times"
  sort -n "$work/times" | awk -v name="$name" -v baseline="$baseline" \
    'NR == 1 { printf "%-12s %10d %12d %7.0f%%\n", name, $1, baseline, 100 * baseline / $1 }'
done < "$work/baselines.txt"
exit "$status"
