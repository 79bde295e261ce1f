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
  --metric   The figures to keep, as a list (default: the usual timings). `instructions` counts each revision once.
  --rounds   How often to time each revision's program (default 5). The history gets the medians.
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

# Runs the command that follows a commit and the file that it is to write.
measure() {
  "${@:3}" >"$work/record.log" 2>&1 && [[ -s $2 ]] && return
  tail -n 20 "$work/record.log" >&2
  left_out[$1]="fails to run, or writes no results"
}

# Exit code 1 is for a case that failed or could not be counted, which the file tells the history of.
count() {
  "$judge" count "$work/record/$program" --out "$1" --args "${arguments[*]@Q}" 2>&3 || (($? == 1))
}

# One folder is built again and again, so only what changed is compiled. What is to be timed is copied aside.
build_all() {
  local commit
  for commit in "${commits[@]}"; do
    build record "$commit" || { left_out[$commit]="does not build$advice" && continue; }
    [[ -z $counting ]] || measure "$commit" "$work/measured/$commit.json" count "$work/measured/$commit.json" 3>&2
    [[ -z $timing ]] || cp -a --reflink=auto "$work/record" "$work/built/$commit"
  done
}

# A build goes back to where it was made, since it may find its libraries and data by their full paths.
run_once() {
  local commit=$1 out=$work/measured/$1-$2.json
  mv "$work/built/$commit" "$work/record"
  measure "$commit" "$out" "$work/record/$program" "${arguments[@]}" --benchmark_out="$out" --benchmark_out_format=json
  mv "$work/record" "$work/built/$commit"
}

# Measured one after another, neighbouring commits would share a slow spell of the machine, and it would look like a
# step. So each round takes them all, in a new order.
time_all() {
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

# Arguments: a commit, and its files and options.
add() {
  "$judge" history add "$history" "${@:2}" --commit "$1" "${machine[@]}" \
    --time "$(git --git-dir "$repository" show --no-patch --no-show-signature --format=%ct "$1")" ||
    stop 128 "$1 was not added; the results are in $work/measured"
}

add_all() {
  local commit
  for commit in "${commits[@]}"; do
    [[ -z ${left_out[$commit]:-} ]] || continue
    [[ -z $counting ]] || add "$commit" "$work/measured/$commit.json"
    [[ -z $timing ]] || add "$commit" "$work/measured/$commit"-*.json --pool "${timed_metrics[@]}"
  done
}

rounds=5 machine=() metrics=() words=()
while (($# > 0)); do
  case $1 in
    --help | -h) usage && exit 0 ;;
    --) shift && break ;;
    --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
    --program | --build | --rounds | --machine | --metric)
      (($# > 1)) || stop 128 "$1 needs a value"
      case $1 in
        --program) program=$2 ;;
        --build) build_command=$2 ;;
        --rounds) rounds=$2 ;;
        --metric) mapfile -t -O "${#metrics[@]}" metrics <<<"${2//,/$'\n'}" ;;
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
counting='' timing='' timed_metrics=()
for metric in "${metrics[@]}"; do
  if [[ $metric == instructions ]]; then counting=yes; else timed_metrics+=(--metric "$metric"); fi
done
[[ -n $counting && ${#timed_metrics[@]} == 0 ]] || timing=yes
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
[[ -z $timing ]] || time_all
add_all
for commit in "${!left_out[@]}"; do echo "${0##*/}: $commit is left out: it ${left_out[$commit]}" >&2; done
((${#left_out[@]} == 0))
