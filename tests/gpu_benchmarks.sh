#!/bin/bash
# Checks without a GPU what can be checked of benchmarks/gpu.sh: the real nvcc compiles and links its
# baselines, and the whole script runs on the simulator with small inputs.
#
#     tests/gpu_benchmarks.sh BUILD
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
build=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if ! command -v nvcc > /dev/null; then
  echo "This test needs nvcc on the PATH. Install the CUDA toolkit; no GPU is needed." >&2
  exit 1
fi
nvcc -O2 -std=c++17 -arch=sm_80 "$root/benchmarks/gpu_baselines.cu" -lcublas -o "$work/baselines"

PATH=$root/tests/gpu_simulator/toolkit:$PATH LD_LIBRARY_PATH=$build/tests/gpu_simulator \
  "$root/benchmarks/gpu.sh" "$build/raido" 32 "$root/tests/programs/gpu/halves.fut" | tee "$work/table"
rows=$(grep -cE '^[a-z_/]+ +[0-9]+ +[0-9]+ +[0-9]+%$' "$work/table")
if [ "$rows" != 8 ]; then
  echo "The table has $rows rows of times, not 8." >&2
  exit 1
fi
