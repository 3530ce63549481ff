#!/bin/bash
# Runs the back end's test programs with other C compilers, processors and sanitisers.
#
#     tests/portability.sh RAIDO [CONFIGURATION...]
set -uo pipefail
raido=$(realpath "$1")
shift
cd "$(dirname "$0")"

# The last flag puts even small inputs through the threads.
usual='-std=c99 -ffp-contract=fast -DRD_WORTH_SHARING=1.0f'

run() {
  CC=$1 CFLAGS="$2 $usual" "$raido" test --backend=multicore "${@:3}" programs/backend
}

gcc_plain() { run gcc '-O2 -march=x86-64'; }
gcc_avx2() { run gcc '-O2 -march=haswell'; }
clang_plain() { run clang '-O2 -march=x86-64'; }
clang_avx2() { run clang '-O2 -march=haswell'; }
aarch64() { QEMU_LD_PREFIX=/usr/aarch64-linux-gnu run aarch64-linux-gnu-gcc -O2 --runner=qemu-aarch64; }
undefined() {
  ASAN_OPTIONS=allocator_may_return_null=1 \
    run gcc '-O1 -march=native -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all'
}
threads() {
  TSAN_OPTIONS='halt_on_error=1 allocator_may_return_null=1' \
    run gcc '-O1 -march=x86-64 -fsanitize=thread' --pass-option=--num-threads=7
}

[ $# -gt 0 ] || set -- gcc_plain gcc_avx2 clang_plain clang_avx2 aarch64 undefined threads
status=0
for configuration; do
  echo "== $configuration"
  "$configuration" || status=1
done
exit "$status"
