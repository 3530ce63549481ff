#!/bin/bash
# Runs the back end's test programs with other C compilers, processors and sanitisers.
#
#     tests/portability.sh RAIDO [CONFIGURATION...]
#
# PROGRAMS names other programs to run, relative to this folder.
set -uo pipefail
raido=$(realpath "$1")
shift
cd "$(dirname "$0")"
read -ra programs <<< "${PROGRAMS:-programs/backend}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The last flag puts even small inputs through the threads.
usual='-std=c99 -ffp-contract=fast -DRD_WORTH_SHARING=1.0f'

run() {
  CC=$1 CFLAGS="$2 $usual" "$raido" test --backend=multicore "${@:3}" "${programs[@]}"
}

gcc_plain() { run gcc '-O2 -march=x86-64'; }
gcc_avx2() { run gcc '-O2 -march=haswell'; }
clang_plain() { run clang '-O2 -march=x86-64'; }
clang_avx2() { run clang '-O2 -march=haswell'; }
aarch64() { QEMU_LD_PREFIX=/usr/aarch64-linux-gnu run aarch64-linux-gnu-gcc -O2 --runner=qemu-aarch64; }

# Checks that the program in $3, on the emulated processor $2, names the feature $4 and exits.
names_feature() {
  local printed
  printed=$("$1" -cpu "$2" "$3" 2>&1 < /dev/null)
  [[ $? == 1 && $printed == *lacks:*"$4"* ]] || { echo "$3 does not name $4: $printed"; return 1; }
}

# --portable on a processor with nothing beyond the baseline, and a program that needs more there.
portable() {
  local compiler=$1 emulator=$2 oldest=$3 newer=$4 feature=$5
  CC=$compiler QEMU_CPU=$oldest RAIDO_EXTRA_CFLAGS=$usual "$raido" test --backend=multicore \
    --pass-compiler-option=--portable --runner="$emulator" "${programs[@]}" &&
    CC=$compiler CFLAGS="-O2 $newer" "$raido" multicore ../benchmarks/dot.fut -o "$scratch/dot" &&
    names_feature "$emulator" "$oldest" "$scratch/dot" "$feature"
}
gcc_portable() { portable gcc qemu-x86_64 qemu64,-pni -march=x86-64-v4 AVX512F; }
clang_portable() { portable clang qemu-x86_64 qemu64,-pni '-march=x86-64-v4 -mavx2 -mgfni' GFNI; }
aarch64_portable() {
  QEMU_LD_PREFIX=/usr/aarch64-linux-gnu \
    portable aarch64-linux-gnu-gcc qemu-aarch64 cortex-a53 -march=armv8.4-a+sve SVE
}

undefined() {
  ASAN_OPTIONS=allocator_may_return_null=1 \
    run gcc '-O1 -march=native -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all'
}
threads() {
  TSAN_OPTIONS='halt_on_error=1 allocator_may_return_null=1' \
    run gcc '-O1 -march=x86-64 -fsanitize=thread' --pass-option=--num-threads=7
}

[ $# -gt 0 ] || set -- gcc_plain gcc_avx2 clang_plain clang_avx2 aarch64 \
  gcc_portable clang_portable aarch64_portable undefined threads
status=0
for configuration; do
  echo "== $configuration"
  "$configuration" || status=1
done
exit "$status"
