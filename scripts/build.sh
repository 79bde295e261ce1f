#!/usr/bin/env bash
# Installs the system packages that are missing and builds build/beliefbench, optimised.
# Arguments name other CMake targets to build instead, such as "all".
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

"$root/scripts/packages.sh" build
if [[ ! -f $root/build/build.ninja && ! -f $root/build/Makefile ]]; then
  cmake -S "$root" -B "$root/build" -G Ninja -DCMAKE_BUILD_TYPE=Release -DBELIEFBENCH_UNITY=ON --log-level=WARNING >&2
fi
cmake --build "$root/build" --parallel "$(getconf _NPROCESSORS_ONLN)" --target "${@:-beliefbench_program}" >&2
