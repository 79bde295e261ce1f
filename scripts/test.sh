#!/usr/bin/env bash
# Makes a quick build in build-test, and runs every test but those of installing.
# With --all first, it runs those too, on the optimised build in build. Other arguments go to ctest, such as "-R evaluation".
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build-test

"$root/scripts/packages.sh" build python test
if [[ ${1:-} == --all ]]; then
  "$root/scripts/build.sh" all python
  exec ctest --test-dir "$root/build" --output-on-failure --parallel "$(nproc)" "${@:2}"
fi
cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-O2 \
  -DBELIEFBENCH_QUICK=ON -DBELIEFBENCH_UNITY=ON -DBELIEFBENCH_BUILD_PYTHON=ON -DBELIEFBENCH_BUILD_BENCHMARKS=OFF
cmake --build "$build" --parallel "$(nproc)"
# Many tests spend their time waiting, so there are more of them than cores.
ctest --test-dir "$build" --label-exclude install --output-on-failure --parallel $((2 * $(nproc))) "$@"
