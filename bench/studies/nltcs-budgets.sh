#!/usr/bin/env bash
# Runs or resumes the NLTCS study of docs/nltcs.md, and writes its results, tables and report into OUT_FOLDER.
# BELIEFBENCH_PROGRAM names a program to use instead of building one.
set -euo pipefail
studies=$(dirname "${BASH_SOURCE[0]}")
root=$studies/../..

if [[ $# -lt 1 || $# -gt 2 || $1 == -* ]]; then
  echo "usage: $0 DATA_FOLDER [OUT_FOLDER, by default build/studies/nltcs-budgets]" >&2
  exit 2
fi
data=$1
out=${2:-$root/build/studies/nltcs-budgets}
for part in train valid test; do
  if [[ ! -r $data/nltcs.$part.data ]]; then
    echo "$0: cannot read $data/nltcs.$part.data; docs/nltcs.md describes the three files" >&2
    exit 2
  fi
done

program=${BELIEFBENCH_PROGRAM:-$root/build/beliefbench}
[[ -n ${BELIEFBENCH_PROGRAM:-} ]] || "$root/scripts/build.sh" >&2
mkdir -p "$out"

"$program" run "$studies/nltcs-budgets.toml" --out "$out/results.h5" --target "$data/nltcs.train.data" \
  --validation "$data/nltcs.valid.data" --test "$data/nltcs.test.data" >/dev/null

credit='National Long Term Care Survey, as split by Lowd and Davis, "Learning Markov Network Structure with Decision'
credit+=' Trees", ICDM 2010'
{
  echo "Made by \`bench/studies/nltcs-budgets.sh\`. Data: $credit."
  echo "Times are of single runs, under whatever else the machine was doing: they are not benchmarks."
  for n in 16 12; do
    echo
    "$program" table "$out/results.h5" --n "$n" --view pareto --format markdown
  done
} | tee "$out/tables.md"
"$program" report "$out/results.h5" --out "$out/report.html" --figures "$out/figures" --title "$credit"
