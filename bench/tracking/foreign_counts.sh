#!/usr/bin/env bash
# usage: foreign_counts.sh BELIEFBENCH [ROUNDS]
# Each round counts a suite for other people's libraries from a new path and environment, and compares it with the
# round before; and likewise a build with 3% more work, where each case must fail and name a function of its library.
set -euo pipefail
program=$(realpath "$(command -v "$1")")
rounds=${2:-20}
source=$(realpath "$(dirname "${BASH_SOURCE[0]}")/foreign_counts.cpp")
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT
for items in 100 103; do
  "${CXX:-c++}" -std=c++20 -O2 -DITEMS=$items "$source" -o $items -lbenchmark -lfmt -lre2 -pthread
done

"$program" count 100 --out before.json
folder=. passed=0 named=0
for ((round = 1; round <= rounds; ++round)); do
  folder+=/$round
  mkdir "$folder"
  export "ROUND_$round=$folder"
  for items in 100 103; do
    cp $items "$folder"
    "$program" count "$folder/$items" --out $items.json 2>/dev/null
  done
  if "$program" compare before.json 100.json --strict >/dev/null; then ((++passed)); fi
  if ! "$program" compare before.json 103.json --metric instructions --format json >more.json &&
    jq -e '[.rows[] | .case[3:] as $library | select(.regression and (.note | contains($library + "::")))] | length == 3' \
      more.json >/dev/null; then ((++named)); fi
  cp 100.json before.json
done
jq -r '.rows[] | "\(.case): \(.old) to \(.new); \(.note)"' more.json
echo "Of $rounds rounds, $passed passed unchanged, and $named failed with more work and named the functions."
((passed == rounds && named == rounds))
