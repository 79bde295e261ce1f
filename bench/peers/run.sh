#!/usr/bin/env bash
# Builds, and compares beliefbench with NumPy and pyAgrum. Arguments go to compare.py.
# The peers come from conda-forge if micromamba is there; PYTHON names another interpreter to use.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

"$root/scripts/build.sh" beliefbench_program beliefbench_time_network
environment=$root/build/peers
if [[ -z ${PYTHON:-} && ! -x $environment/bin/python ]] && command -v micromamba >/dev/null; then
  micromamba create -y -q -p "$environment" -c conda-forge python numpy h5py pyagrum >&2
fi
if [[ -z ${PYTHON:-} && -x $environment/bin/python ]]; then
  PYTHON=$environment/bin/python
elif [[ -z ${PYTHON:-} ]]; then
  "$root/scripts/packages.sh" test
  PYTHON=/usr/bin/python3
fi
exec "$PYTHON" -B "$root/bench/peers/compare.py" "$@"
