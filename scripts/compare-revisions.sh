#!/usr/bin/env bash
# Builds two revisions of the repository that it is run in, and compares them with `beliefbench compare --run`.
# The working tree is left alone: each is built in build-revisions/, where later runs rebuild only what changed.
set -euo pipefail

usage() {
  cat <<'TEXT'
usage: compare-revisions.sh [--study] OLD [NEW] [options of compare]
  NEW is HEAD by default. --study compares `beliefbench run` (see --args) instead of the benchmark suite.
  BELIEFBENCH names the program that judges (default: OLD's, which stays the same through a bisection).
Exit: 0 no regression; 1 a regression; 125 NEW cannot be judged, which `git bisect run` skips;
  128 bad usage or OLD does not build, which stops it.
TEXT
}

stop() {
  echo "compare-revisions.sh: $2" >&2
  exit "$1"
}

resolve() {
  git rev-parse --verify --quiet "$1^{commit}" || stop 128 "'$1' is not a revision of this repository"
}

# Arguments: the side (old or new), its commit, and CMake targets.
build() {
  local tree=$work/$1 commit=$2
  shift 2
  echo "Building $commit in $tree" >&2
  {
    git init --quiet "$tree" &&
      git -C "$tree" fetch --quiet --depth 1 --upload-pack 'git -c uploadpack.allowAnySHA1InWant=true upload-pack' \
        "$root" "$commit" &&
      git -C "$tree" checkout --quiet --force --detach "$commit" &&
      cmake -S "$tree" -B "$tree/build" -G Ninja -DCMAKE_BUILD_TYPE=Release -DBELIEFBENCH_UNITY=ON \
        -DBELIEFBENCH_BUILD_TESTS=OFF &&
      cmake --build "$tree/build" --parallel "$(getconf _NPROCESSORS_ONLN)" --target "$@"
  } >"$tree.log" 2>&1 && return
  tail -n 20 "$tree.log" >&2
  return 1
}

main() {
  local target=beliefbench_benchmarks program=bench/beliefbench_benchmarks
  if [[ ${1:-} == --help ]]; then usage && exit 0; fi
  if [[ ${1:-} == --study ]]; then
    target=beliefbench_program program=beliefbench
    shift
  fi
  if [[ $# == 0 || $1 == -* ]]; then usage >&2 && exit 128; fi

  local old new=HEAD bisecting=false
  old=$(resolve "$1")
  shift
  if [[ $# -gt 0 && $1 != -* ]]; then
    new=$1
    shift
  fi
  new=$(resolve "$new")
  root=$(git rev-parse --show-toplevel)
  work=$root/build-revisions
  [[ ! -f $(git rev-parse --git-path BISECT_START) ]] || bisecting=true
  # Hooks export these, and they would point the commands in build() at the user's repository.
  # shellcheck disable=SC2046
  unset $(git rev-parse --local-env-vars)
  mkdir -p "$work"
  echo '*' >"$work/.gitignore"

  local old_targets=("$target") status=0
  [[ -n ${BELIEFBENCH:-} ]] || old_targets+=(beliefbench_program)
  build old "$old" "${old_targets[@]}" || stop 128 "the old revision does not build"
  build new "$new" "$target" || stop 125 "the new revision does not build"

  local judge=${BELIEFBENCH:-$work/old/build/beliefbench}
  "$judge" compare --run "$work/old/build/$program" "$work/new/build/$program" "$@" | tee "$work/report" || status=$?
  # A bisection must not count a commit as good for want of samples.
  if $bisecting && ((status == 0)) && grep -Eq '[0-9] inconclusive|"verdict": "inconclusive"' "$work/report"; then
    stop 125 "inconclusive; narrow --filter or raise --max-seconds"
  fi
  ((status != 2)) || exit 125
  ((status <= 2)) || exit 128
  exit "$status"
}

main "$@"
