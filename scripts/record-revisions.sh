#!/usr/bin/env bash
# Builds revisions of the repository that it is run in, measures their Google Benchmark program, and adds the results
# to a history. The working tree is left alone.
set -euo pipefail
# shellcheck source=scripts/compare-revisions.sh
source "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/compare-revisions.sh"

usage() {
  cat <<'TEXT'
usage: record-revisions.sh [options] HISTORY REVISION... [-- arguments of the program]
  A REVISION is a commit, or a range such as v1.0..main, which stands for the first parents after v1.0.
  --program  The Google Benchmark program, from the root of a built checkout. By default, beliefbench's own suite.
  --build    The shell command that builds it there. By default, a Release build with CMake in build/.
  --rounds   How often to run each revision's program (default 5). The history gets the medians.
  --machine  The machine's name in the history (default: the one that the results give).
  BELIEFBENCH names the program that keeps the history. By default it is the one beside this script or in PATH.
Exit: 0 all were added; 1 some did not build or run, and the others were added; 128 bad usage, or the history
  cannot be written.
TEXT
}

# Each once, and ancestors first: the order of adding decides between commits of the same second.
list_commits() {
  local revision commit
  for revision; do
    if [[ $revision == *..* ]]; then
      git rev-list --first-parent "$revision" -- 2>/dev/null || stop 128 "'$revision' is not a range of this repository"
    else
      resolve "$revision"
    fi
  done | while read -r commit; do echo "$(git rev-list --count "$commit") $commit"; done |
    sort -k 1n -k 2 -u | cut -d ' ' -f 2
}

# One folder is built again and again, so only what changed is compiled. Each result is copied aside.
build_all() {
  local commit
  for commit in "${commits[@]}"; do
    if build record "$commit"; then
      cp -a --reflink=auto "$work/record" "$work/built/$commit"
    else
      left_out[$commit]="does not build$advice"
    fi
  done
}

# A build goes back to where it was made, since it may find its libraries and data by their full paths.
run_once() {
  local commit=$1 out=$work/measured/$1-$2.json
  mv "$work/built/$commit" "$work/record"
  if ! "$work/record/$program" "${arguments[@]}" --benchmark_out="$out" --benchmark_out_format=json \
    >"$work/record.log" 2>&1 || [[ ! -s $out ]]; then
    tail -n 20 "$work/record.log" >&2
    left_out[$commit]="fails to run, or writes no results"
  fi
  mv "$work/record" "$work/built/$commit"
}

# Measured one after another, neighbouring commits would share a slow spell of the machine, and it would look like a
# step. So each round takes them all, in a new order.
measure_all() {
  local round commit
  mv "$work/record" "$work/built/latest"
  for ((round = 1; round <= rounds; ++round)); do
    echo "Round $round of $rounds" >&2
    for commit in $(shuf -e "${commits[@]}"); do
      [[ -n ${left_out[$commit]:-} ]] || run_once "$commit" "$round"
    done
  done
  mv "$work/built/latest" "$work/record"
}

add_all() {
  local commit
  for commit in "${commits[@]}"; do
    [[ -z ${left_out[$commit]:-} ]] || continue
    "$judge" history add "$history" "$work/measured/$commit"-*.json --pool --commit "$commit" \
      --time "$(git -C "$root" show --no-patch --no-show-signature --format=%ct "$commit")" "${machine[@]}" ||
      stop 128 "$commit was not added; the results are in $work/measured"
  done
}

rounds=5 machine=() words=()
while (($# > 0)); do
  case $1 in
    --help | -h) usage && exit 0 ;;
    --) shift && break ;;
    --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
    --program | --build | --rounds | --machine)
      (($# > 1)) || stop 128 "$1 needs a value"
      case $1 in
        --program) program=$2 ;;
        --build) build_command=$2 ;;
        --rounds) rounds=$2 ;;
        *) machine=("$1" "$2") ;;
      esac
      shift
      ;;
    -*) stop 128 "unknown option '$1'; the program's own go after --" ;;
    *) words+=("$1") ;;
  esac
  shift
done
arguments=("$@")
if ((${#words[@]} < 2)); then usage >&2 && exit 128; fi
[[ $rounds =~ ^[1-9][0-9]{0,5}$ ]] || stop 128 "--rounds: '$rounds' must be a whole number from 1"
history=${words[0]}
[[ -d $(dirname "$history") ]] || stop 128 "the folder of '$history' does not exist"
if [[ ! -e $history ]] && git rev-parse --quiet --verify "${history%%..*}^{commit}" >/dev/null; then
  stop 128 "'$history' is a revision; name the history file first"
fi
judge=$(find_beliefbench)
# Before the long work, and not after it.
[[ ! -s $history ]] || "$judge" history show "$history" --last 1 >/dev/null || exit 128
listed=$(list_commits "${words[@]:1}")
[[ -n $listed ]] || stop 128 "there is no commit in ${words[*]:1}"
mapfile -t commits <<<"$listed"
choose_build beliefbench_benchmarks
prepare_work_folder

declare -A left_out=()
rm -rf "$work/built" "$work/measured"
mkdir "$work/built" "$work/measured"
trap 'rm -rf "$work/built"' EXIT
build_all
measure_all
add_all
for commit in "${!left_out[@]}"; do echo "${0##*/}: $commit is left out: it ${left_out[$commit]}" >&2; done
((${#left_out[@]} == 0))
