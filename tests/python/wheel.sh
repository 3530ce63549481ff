#!/bin/bash
# Installs the last commit into fresh environments outside the checkout, from a wheel and from a git
# URL, and runs the manual's first example and the `raido` command in each. Arguments go to pip.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH LD_LIBRARY_PATH
# With the same cache and the same name for the compiler, ccache reuses what `make` compiled.
CCACHE_DIR=$(ccache --get-config cache_dir)
export CCACHE_DIR CXX=${CXX:-c++} XDG_CACHE_HOME=$scratch/cache

git clone -q "$root" checkout
cp checkout/benchmarks/kmeans.fut .
awk '/^```python/ { inside = 1; next } /^```/ && inside { exit } inside' \
  checkout/docs/python.md > example.py
grep -q kmeans.main example.py

check() {
  "$1/bin/python" example.py
  "$1/bin/raido" multicore kmeans.fut
  echo '1i64 1 [[1.0], [3.0]]' | ./kmeans | grep -qxF '[[2.0f64]]'
  package=$(echo "$1"/lib/python*/site-packages/raido)
  test -f "$package/py.typed" -a -f "$package/_native.pyi"
  if readelf -d "$1/bin/raido" "$package"/*.so* | grep NEEDED |
    grep -vE '\[(libraido|libstdc\+\+|libgcc_s|libm|libc|ld-linux[-a-z0-9_]*)\.so'; then
    echo "The package needs the libraries above, which a user may not have." >&2
    exit 1
  fi
  echo "$1: passed"
}

python3 -m venv from-wheel
from-wheel/bin/pip wheel -q --no-deps "$@" ./checkout
rm -rf checkout
from-wheel/bin/pip install -q raido-*.whl
ls -l raido-*.whl
check from-wheel

python3 -m venv from-git
from-git/bin/pip install -q "$@" "git+file://$root@$(git -C "$root" rev-parse HEAD)"
check from-git
