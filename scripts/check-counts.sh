#!/usr/bin/env bash
# Counts the instructions of each small kernel, and fails if one needs over 2% more than in results/kernel-counts.json,
# or is gone. With --refresh, it replaces that file instead. BELIEFBENCH_BUILD_DIR names the build (default: build).
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${BELIEFBENCH_BUILD_DIR:-$root/build}
baseline=$root/results/kernel-counts.json

if [[ $# -gt 1 || ${1:---refresh} != --refresh ]]; then
  echo "usage: $0 [--refresh]" >&2
  exit 2
fi

counts=$(mktemp)
trap 'rm -f "$counts"' EXIT
"$build/beliefbench" count "$build/bench/beliefbench_kernels" --filter '/n:(9|10)/' --out "$counts"

# Valgrind hides the CPU's model. The threshold leaves room for a patched compiler or C library, but not for another.
built_for() { jq -er '"\(.toolchain), \(.context.architecture), \(.context["SIMD target"])"' "$1"; }
if [[ $# == 1 ]]; then
  cat "$counts" >"$baseline"
  echo "Replaced results/kernel-counts.json" >&2
  exit
fi
old=$(built_for "$baseline")
new=$(built_for "$counts")
if [[ $old != "$new" ]]; then
  echo "Not judged: the baseline is for $old, and this build for $new" >&2
elif ! "$build/beliefbench" compare "$baseline" "$counts" --threshold 2% --strict; then
  echo "If this change is meant, run scripts/check-counts.sh --refresh and commit results/kernel-counts.json" >&2
  exit 1
fi
