#!/usr/bin/env bash
# Builds two revisions of the repository that it is run in, and compares them with `beliefbench compare --run`.
# The working tree is left alone: each is built in build-revisions/, where later runs rebuild only what changed.
# This file needs no other, so that a bisection can use a copy. record-revisions.sh borrows its functions.
set -euo pipefail

usage() {
  cat <<'TEXT'
usage: compare-revisions.sh [--program PATH [--build COMMAND] | --study] OLD [NEW] [options of compare]
  NEW is HEAD by default.
  --program  The Google Benchmark program, from the root of a built checkout. By default, beliefbench's own suite.
  --build    The shell command that builds it there. By default, a Release build with CMake in build/.
  --study    In beliefbench's repository, compare `beliefbench run` (see --args) instead of the suite.
  BELIEFBENCH names the program that judges. By default it is the one beside this script or in PATH; for beliefbench's
  own revisions, outside a bisection, it is OLD's.
Exit: 0 no regression; 1 a regression; 125 NEW cannot be judged, which `git bisect run` skips;
  128 bad usage or OLD does not build, which stops it.
TEXT
}

stop() {
  echo "${0##*/}: $2" >&2
  exit "$1"
}

resolve() {
  git rev-parse --verify --quiet "$1^{commit}" || stop 128 "'$1' is not a revision of this repository"
}

# Sets `build_command` and `program` where the user did not. The argument is the target, if the project is beliefbench.
choose_build() {
  local cores
  cores=$(nproc)
  if [[ -z $program ]]; then
    [[ -z $build_command ]] || stop 128 "--build needs --program, the path of what it builds"
    program=build/bench/beliefbench_benchmarks
    [[ $1 != beliefbench_program ]] || program=build/beliefbench
    build_command="cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DBELIEFBENCH_UNITY=ON"
    build_command+=" -DBELIEFBENCH_BUILD_TESTS=OFF && cmake --build build --parallel $cores --target"
    targets=$1
    advice="; for a project other than beliefbench, give --program"
  elif [[ $program == /* || /$program/ == */../* ]]; then
    stop 128 "--program: '$program' must be a path inside the checkout, such as build/my_benchmarks"
  elif [[ -z $build_command ]]; then
    build_command="cmake -S . -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build --parallel $cores"
  fi
}

find_beliefbench() {
  local here
  here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
  if [[ -n ${BELIEFBENCH:-} ]]; then
    command -v "$BELIEFBENCH" || stop 128 "BELIEFBENCH is '$BELIEFBENCH', which is no program"
  else
    PATH=$here:$PATH:$here/../build type -P beliefbench ||
      stop 128 "beliefbench is neither beside this script nor in PATH; set BELIEFBENCH to it"
  fi
}

# Sets `root` and `work`. After it, git no longer sees the variables that a hook exports.
prepare_work_folder() {
  root=$(git rev-parse --show-toplevel)
  work=$root/build-revisions
  # They would point the commands in build() at the user's repository.
  # shellcheck disable=SC2046
  unset $(git rev-parse --local-env-vars)
  mkdir -p "$work"
  echo '*' >"$work/.gitignore"
}

check_out() {
  git init --quiet "$1" &&
    git -C "$1" fetch --quiet --depth 1 --upload-pack 'git -c uploadpack.allowAnySHA1InWant=true upload-pack' \
      "$root" "$2" &&
    git -C "$1" checkout --quiet --force --detach "$2" || return
  [[ -f $1/.gitmodules ]] || return 0
  # A submodule's address can be relative to that of the origin.
  git -C "$1" config remote.origin.url "$(git -C "$root" config remote.origin.url || echo "$root")" &&
    git -C "$1" submodule update --quiet --init --force --recursive
}

# Arguments: a folder of `work`, a commit, and CMake targets to add to beliefbench's own build.
build() {
  local tree=$work/$1 commit=$2 command="$build_command $targets ${3:-}"
  echo "Building $commit in $tree" >&2
  # What another command configured, or another commit built, must not be measured in this one's place.
  [[ ! -f $tree.command || $(<"$tree.command") == "$build_command" ]] || rm -rf "$tree"
  printf '%s\n' "$build_command" >"$tree.command"
  rm -f "$tree/$program"
  if (check_out "$tree" "$commit" && cd "$tree" && bash -e -c "$command") >"$tree.log" 2>&1; then
    [[ -f $tree/$program && -x $tree/$program ]] && return
    echo "The build made no program named $program" >>"$tree.log"
  fi
  tail -n 20 "$tree.log" >&2
  return 1
}

program='' build_command='' targets='' advice=''

main() {
  local target=beliefbench_benchmarks revisions=() options=()
  while (($# > 0)); do
    case $1 in
      --help | -h) usage && exit 0 ;;
      --study) target=beliefbench_program ;;
      --program=* | --build=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
      --program | --build | --args)
        (($# > 1)) || stop 128 "$1 needs a value"
        case $1 in --program) program=$2 ;; --build) build_command=$2 ;; *) options+=("$1" "$2") ;; esac
        shift
        ;;
      *) if [[ $1 == -* || ${#options[@]} -gt 0 ]]; then options+=("$1"); else revisions+=("$1"); fi ;;
    esac
    shift
  done
  if ((${#revisions[@]} < 1 || ${#revisions[@]} > 2)); then usage >&2 && exit 128; fi
  [[ -z $program || $target == beliefbench_benchmarks ]] || stop 128 "give --study or --program, not both"

  local old new judge='' status=0
  old=$(resolve "${revisions[0]}")
  new=$(resolve "${revisions[1]:-HEAD}")
  [[ -z $program && -z ${BELIEFBENCH:-} ]] || judge=$(find_beliefbench)
  choose_build "$target"
  # A bisection must not count a commit as good for want of samples.
  if [[ -f $(git rev-parse --git-path BISECT_START) ]]; then
    judge=$(find_beliefbench)
    options+=(--exit-inconclusive 125)
  fi
  prepare_work_folder

  build old "$old" "$([[ -n $judge ]] || echo beliefbench_program)" || stop 128 "the old revision does not build$advice"
  build new "$new" || stop 125 "the new revision does not build"

  "${judge:-$work/old/build/beliefbench}" compare --run "$work/old/$program" "$work/new/$program" "${options[@]}" ||
    status=$?
  ((status != 125)) || stop 125 "inconclusive; narrow --filter or raise --max-seconds"
  ((status != 2)) || exit 125
  ((status <= 2)) || exit 128
  exit "$status"
}

[[ ${BASH_SOURCE[0]} != "$0" ]] || main "$@"
