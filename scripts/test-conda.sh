#!/usr/bin/env bash
# Tests the project with the current compiler and libraries of environment.yml, and then its installed wheel.
# It needs micromamba. An argument names a folder outside the checkout to keep the environment and the build in.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(realpath -m "${1:-$(mktemp -d)}")
(($# > 0)) || trap 'rm -rf "$work"' EXIT

[[ -d $work/environment ]] || micromamba create -y -q -p "$work/environment" -f "$root/environment.yml" >/dev/null
inside() { micromamba run -p "$work/environment" "$@"; }

# One build makes the wheel and the tests. Without unity, a missing include shows; a quick build keeps that affordable.
rm -rf "$work/wheels" "$work/empty"
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
offline=(--quiet --no-build-isolation --no-deps --no-index)
settings=(-C build-dir="$work/build" -C cmake.build-type=None -C cmake.define.CMAKE_CXX_FLAGS=-O1
  -C cmake.define.BELIEFBENCH_QUICK=ON -C cmake.define.BELIEFBENCH_UNITY=OFF -C cmake.define.BELIEFBENCH_WERROR=ON
  -C cmake.define.BELIEFBENCH_BUILD_TESTS=ON -C cmake.define.BELIEFBENCH_BUILD_BENCHMARKS=ON)
inside pip wheel "$root" "${offline[@]}" "${settings[@]}" --wheel-dir "$work/wheels"
# The test that is left out would build the library once more.
inside env PYTEST_ADDOPTS="-k 'not fetch_content'" \
  ctest --test-dir "$work/build" --output-on-failure --parallel "$(nproc)"

inside pip install "${offline[@]}" --force-reinstall --root-user-action=ignore "$work"/wheels/*.whl
mkdir "$work/empty"
cd "$work/empty"
inside env MPLBACKEND=agg python "$root/examples/own_construction.py"
# The command is the build that the package used, so it finds the rows done.
inside beliefbench export own-construction.h5 >rows.csv
inside beliefbench run --construction gray --target ising --n 2..8 --out own-construction.h5
inside beliefbench export own-construction.h5 | cmp - rows.csv

# An editable install has its Python files in one folder, and the compiled ones in another.
inside pip install "${offline[@]}" "${settings[@]}" --force-reinstall --root-user-action=ignore --editable "$root"
rm own-construction.h5
inside env MPLBACKEND=agg python -W error::UserWarning:__main__ "$root/examples/own_construction.py"
inside pip uninstall --quiet --yes --root-user-action=ignore beliefbench
