#!/usr/bin/env bash
# Fuzzes the readers of samples, journals and study files with libFuzzer, under ASan and UBSan.
# Usage: scripts/fuzz.sh [SECONDS [READER...]]. Corpora, and any input that fails, are left in build-fuzz/READER.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
seconds=${1:-120}
readers=("${@:2}")
((${#readers[@]} > 0)) || readers=(samples journal settings)

"$root/scripts/packages.sh" build fuzz
cmake -S "$root" -B "$root/build-fuzz" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++ \
  -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="-O1 -gline-tables-only -fsanitize=fuzzer-no-link" \
  -DBELIEFBENCH_SANITIZE=ON -DBELIEFBENCH_UNITY=ON -DBELIEFBENCH_BUILD_BENCHMARKS=OFF
cmake --build "$root/build-fuzz" --target fuzz_readers --parallel "$(nproc)"

for reader in "${readers[@]}"; do
  mkdir -p "$root/build-fuzz/$reader/corpus"
  cd "$root/build-fuzz/$reader"
  case $reader in
    samples) cp "$root"/tests/data/inputs/{*.csv,*.arff,counts.json} corpus ;;
    journal) sed '1d;s/ [^ ]*$//' "$root/tests/data/results-v1.h5.journal" >corpus/seed ;;
    settings) git -C "$root" ls-files -z '*.toml' ':!pyproject.toml' | xargs -0 -I{} cp "$root/{}" corpus ;;
    *) echo "$reader is no reader; use samples, journal or settings" >&2 && exit 2 ;;
  esac
  FUZZED_READER=$reader ../tests/fuzz_readers corpus -max_total_time="$seconds" -timeout=20 -max_len=4096
done
