#!/bin/bash
# Times the C++ API and the Python package. Run it from the project's root, after `make test`.
set -euo pipefail
build=${BUILD:-build}
cmake --build "$build" --target forms overheads kernels > /dev/null

echo "Traced C++ against the .fut form, loaded into the same process"
"$build/forms" benchmarks
echo "The .fut forms as executables"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp benchmarks/{dot,black_scholes,nbody,heat}.fut "$scratch"
"$build/raido" bench --backend=multicore "$scratch"

echo "Explicit kernels"
"$build/kernels" benchmarks/embedded/kernels.cl

overheads() {
  "$build/overheads" benchmarks
  PYTHONPATH=$build/package "$build/python/bin/python" benchmarks/embedded/overheads.py
}
overheads > /dev/null
echo "With a warm cache: C++, then Python"
overheads
