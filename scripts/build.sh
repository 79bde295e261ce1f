#!/usr/bin/env bash
# Installs the system packages that are missing and builds build/beliefbench, optimised.
# Arguments name other CMake targets to build instead, such as "all"; "python" is the package in build/python.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

groups=(build)
settings=()
targets=()
for target in "${@:-beliefbench_program}"; do
  if [[ $target == python ]]; then
    groups+=(python)
    grep -qs '^BELIEFBENCH_BUILD_PYTHON:BOOL=ON' "$root/build/CMakeCache.txt" || settings+=(-DBELIEFBENCH_BUILD_PYTHON=ON)
    target=beliefbench_python
  fi
  targets+=("$target")
done

"$root/scripts/packages.sh" "${groups[@]}"
if [[ ! -f $root/build/build.ninja && ! -f $root/build/Makefile ]]; then
  settings+=(-G Ninja -DCMAKE_BUILD_TYPE=Release -DBELIEFBENCH_UNITY=ON)
fi
((${#settings[@]} == 0)) || cmake -S "$root" -B "$root/build" "${settings[@]}" --log-level=WARNING >&2
cmake --build "$root/build" --parallel "$(nproc)" --target "${targets[@]}" >&2
