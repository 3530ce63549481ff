#!/bin/bash
# Makes the Debian package of a build, installs it under a fresh root outside the checkout, and runs
# examples with it. It changes nothing on the system, and needs no privileges.
#
#     tests/debian.sh BUILD
set -euo pipefail
build=$(realpath "$1")
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset LD_LIBRARY_PATH CC CFLAGS RAIDO_EXTRA_CFLAGS
export XDG_CACHE_HOME=$scratch/cache PATH=$scratch/root/usr/bin:$PATH:/usr/sbin:/sbin

cpack --config "$build/CPackConfig.cmake" > /dev/null
package=$(echo "$scratch"/raido_*.deb)
depends=$(dpkg-deb --field "$package" Depends)
echo "Depends: $depends"
apt-get install --simulate -qq "$package" > /dev/null

# The fresh root has none of the dependencies, so the programs will use the system's.
mkdir -p root/var/lib/dpkg
dpkg --root="$scratch/root" --log=/dev/null --force-depends,not-root,script-chrootless \
  --install "$package" > dpkg.log 2>&1 || { cat dpkg.log; exit 1; }

# The system may have a library by chance, so each must come from a package that is declared.
needed=$(readelf -d root/usr/bin/raido "$(find root -name libraido.so)" |
  sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | sort -u)
for library in $needed; do
  owners=$(dpkg-query --search "*/$library" | cut -d: -f1 | sort -u)
  if ! tr -s ' ,|' '\n' <<< "$depends" | grep -qxF "$owners"; then
    echo "The package needs $library, but does not depend on $owners." >&2
    exit 1
  fi
done

test "$(command -v raido)" = "$scratch/root/usr/bin/raido"
cp "$checkout/benchmarks/kmeans.fut" .
for option in --executable --portable; do
  raido multicore "$option" kmeans.fut
  echo '1i64 1 [[1.0], [3.0]]' | ./kmeans | grep -qxF '[[2.0f64]]'
done

# The first block of a language in the installed manual's page on C++.
example() {
  awk -v fence='```'"$1" '$0 == fence { inside = 1; next } /^```/ && inside { exit } inside' \
    root/usr/share/doc/raido/cpp.md
}
mkdir project
example cmake > project/CMakeLists.txt
example cpp > project/example.cpp
cmake -S project -B project/build -G Ninja "-DCMAKE_PREFIX_PATH=$scratch/root/usr" > /dev/null
cmake --build project/build > /dev/null
ldd project/build/example | grep -F "$scratch/root/usr/lib" > /dev/null
project/build/example
echo "$(basename "$package"): passed"
