#!/bin/bash
# Runs test programs on a CUDA device, then times benchmarks against a device-to-device copy, CUB and
# cuBLAS. Needs the driver, the CUDA toolkit, a C compiler and a built raido.
#
#     benchmarks/gpu.sh [RAIDO [SIDE [PROGRAMS...]]]
#
# Matrices are SIDE by SIDE (default: 1024), and vectors have 16 times as many elements. The programs
# are by default all of tests/programs that run.
#
# Both sides are timed alike: by the host's clock, from before the first launch until the device is
# idle, with the data already on it. Each time is the fastest of 20 runs after one to warm up.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
raido=$(realpath "${1:-$root/build/raido}")
side=${2:-1024}
programs=("${@:3}")
if [ ${#programs[@]} = 0 ]; then
  for folder in "$root"/tests/programs/*; do
    [ "$(basename "$folder")" = errors ] || programs+=("$folder")
  done
fi
runs=20
count=$((16 * side * side))
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The same shapes and ranges as in gpu_baselines.cu.
input_of() {
  local options
  case $1 in
    saxpy) options=(-g f32 -g "[$count]f32" -g "[$count]f32") ;;
    dot) options=(-g "[$count]f64" -g "[$count]f64") ;;
    row_sums) options=(-g "[$((32 * side))][$side]f32") ;;
    prefix_sum | filter) options=(--i32-bounds=-1000:999 -g "[$count]i32") ;;
    histogram) options=(--u32-bounds=0:1023 -g "[$count]u32") ;;
    gpu/sort) options=(--u32-bounds=1:2147483647 -g "[$count]u32") ;;
    matmul) options=(-g "[$side][$side]f32" -g "[$side][$side]f32") ;;
  esac
  "$raido" dataset -b "${options[@]}"
}

status=0
"$raido" test --backend=cuda "${programs[@]}" || status=$?

nvcc -O2 -std=c++17 -arch=native "$root/benchmarks/gpu_baselines.cu" -lcublas -o "$work/baselines"
"$work/baselines" "$side" "$runs" > "$work/baselines.txt"

printf '%-12s %10s %12s %8s\n' program 'raido us' 'baseline us' speed
while read -r name baseline; do
  "$raido" cuda "$root/benchmarks/$name.fut" -o "$work/program"
  input_of "$name" | "$work/program" -n -r "$runs" -t "$work/times"
  sort -n "$work/times" | awk -v name="$name" -v baseline="$baseline" \
    'NR == 1 { printf "%-12s %10d %12d %7.0f%%\n", name, $1, baseline, 100 * baseline / ($1 ? $1 : 1) }'
done < "$work/baselines.txt"
exit "$status"
