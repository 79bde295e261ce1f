#!/usr/bin/env bash
# Builds, runs the default study into results.h5 and prints its scaling table.
# With arguments, runs beliefbench with them instead.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

"$root/scripts/build.sh"
(($# > 0)) || set -- run "$root/bench/studies/default.toml" --out "$root/results.h5"
exec "$root/build/beliefbench" "$@"
