#!/usr/bin/env bash
# Builds two revisions of the repository that it is run in, and compares them with `beliefbench compare --run`.
# The working tree is left alone: each is built in build-revisions/, where later runs rebuild only what changed.
# This file needs no other, so that a bisection can use a copy. record-revisions.sh borrows its functions.
set -euo pipefail

usage() {
  cat <<'TEXT'
usage: compare-revisions.sh [--program PATH [--build COMMAND] | --study] OLD [NEW] [options of compare]
  NEW is HEAD by default. With --metric instructions, both are counted instead of timed.
  --program  The Google Benchmark program, from the root of a built checkout. By default, beliefbench's own suite.
  --build    The shell command that builds it there. By default, a Release build with CMake in build/.
  --study    In beliefbench's repository, compare `beliefbench run` (see --args) instead of the suite.
  BELIEFBENCH names the program that judges. By default it is the one beside this script or in PATH; for beliefbench's
  own revisions, outside a bisection, it is OLD's.
Exit: 0 no regression; 1 a regression; 3 the comparison was blind; 125 NEW does not build or run, or in a bisection
  cannot be judged, and `git bisect run` skips it; 128 bad usage or OLD does not build or run, which stops that.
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

# Sets `root`, `repository` and `work`. After it, git no longer sees the variables that a hook exports.
prepare_work_folder() {
  root=$(git rev-parse --show-toplevel) && repository=$(git rev-parse --absolute-git-dir) || exit 128
  work=$root/build-revisions
  # They would point the commands in build() at the user's repository.
  # shellcheck disable=SC2046
  unset $(git rev-parse --local-env-vars | grep -v GIT_CONFIG_)
  mkdir -p "$work"
  echo '*' >"$work/.gitignore"
}

# Runs git on the repository `lender`, with `tree` in place of its own working tree, index and hooks.
borrow() {
  GIT_INDEX_FILE=$tree/.git/index git -C "$tree" --git-dir "$lender" --work-tree "$tree" \
    -c core.hooksPath="$tree/.git/hooks" -c core.sparseCheckout=false -c core.splitIndex=false -c core.fsmonitor=false \
    "$@"
}

# Arguments: a repository's git folder and working tree, a commit, and the folder to put it in.
# The repository itself writes the files, since only it has the filters, remotes and credentials that they may need. The
# folder's own .git shares its objects, tags and settings, so that a build can ask git questions and change nothing.
check_out() {
  local lender=$1 top=$2 commit=$3 tree=$4 common layout hash lfs=() entry
  mkdir -p "$tree" && common=$(borrow rev-parse --path-format=absolute --git-common-dir) &&
    layout=$common$(borrow ls-tree -r -d "$commit" | sed -n 's/^160000 [^\t]*//p') || return
  # Git would leave the files of a submodule that is gone.
  if [[ ! -f $tree/.git/layout || $(<"$tree/.git/layout") != "$layout" ]]; then
    hash=$(borrow rev-parse --show-object-format) && rm -rf "$tree" &&
      GIT_DEFAULT_REF_FORMAT=files git init --quiet --template= --object-format "$hash" "$tree" &&
      git config --file "$tree/.git/config" include.path "$common/config" &&
      printf '[core]\nbare = false\nhooksPath = .git/hooks\nfsmonitor = false\n' >>"$tree/.git/config" &&
      echo "$common/objects" >"$tree/.git/objects/info/alternates" || return
  fi
  rm -f "$tree"/.git/{layout,shallow}
  [[ ! -f $common/shallow ]] || cp "$common/shallow" "$tree/.git"
  # A build needs its large files even where the user asks for each by hand.
  ! borrow config filter.lfs.process >/dev/null || lfs=(-c 'filter.lfs.process=git-lfs filter-process')
  GIT_LFS_SKIP_SMUDGE=0 borrow "${lfs[@]}" read-tree -u --reset --no-recurse-submodules "$commit" &&
    borrow for-each-ref --format '%(objectname) %(refname)' >"$tree/.git/packed-refs" &&
    echo "$commit" >"$tree/.git/HEAD" && echo "$layout" >"$tree/.git/layout" || return
  [[ -f $tree/.gitmodules ]] || return 0
  while IFS= read -r -d '' -u 4 entry; do
    check_out_submodule "${entry#*$'\t'}" "$(borrow rev-parse "$commit:${entry#*$'\t'}")" || return
  done 4< <(borrow ls-tree -r -d -z "$commit" | grep -z ^160000)
}

# Arguments: its path and commit; the rest is check_out's. The user's own copy comes first, since the address may need
# a key that is not at hand.
check_out_submodule() {
  local path=$1 wanted=$2 key name copy has_copy=''
  key=$(git config --file "$tree/.gitmodules" --name-only --fixed-value --get-regexp '\.path$' "$path") || return 0
  key=${key%.path} && name=${key#submodule.}
  for copy in "$top/$path/.git" "$lender/modules/$name" "$common/modules/$name"; do
    copy=$(git rev-parse --resolve-git-dir "$copy" 2>/dev/null) || continue
    has_copy=yes
    lender=$copy borrow cat-file -e "$wanted" ||
      lender=$copy borrow fetch --quiet --no-{tags,write-fetch-head,recurse-submodules} origin "$wanted" || continue
    check_out "$copy" "$top/$path" "$wanted" "$tree/$path"
    return
  done
  [[ $(git config --file "$tree/.gitmodules" "$key.update") != none || -n $has_copy ]] || return 0
  # An address can be relative to that of the origin.
  git -C "$tree" config remote.origin.url >/dev/null || git -C "$tree" config remote.origin.url "$top"
  git -C "$tree" --literal-pathspecs submodule update --quiet --init --checkout --force --recursive -- "$path" && return
  [[ -z $has_copy ]] || return
  rm -rf "${tree:?}/$path" && mkdir "$tree/$path"
  echo "The submodule $path cannot be fetched, and stays empty as in your working tree" >&3
}

# Arguments: a folder of `work`, a commit, and CMake targets to add to beliefbench's own build.
build() {
  local tree=$work/$1 commit=$2 command="$build_command $targets ${3:-}"
  echo "Building $commit in $tree" >&2
  # What another command configured, or another commit built, must not be measured in this one's place.
  [[ ! -f $tree.command || $(<"$tree.command") == "$build_command" ]] || rm -rf "$tree"
  printf '%s\n' "$build_command" >"$tree.command"
  rm -f "$tree/$program"
  if (check_out "$repository" "$root" "$commit" "$tree" && cd "$tree" && bash -e -c "$command" 3>&-) \
    3>&2 >"$tree.log" 2>&1; then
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
      --strict | -*=*) options+=("$1") ;;
      -*)
        options+=("$1")
        [[ ${2---} == --* ]] || { options+=("$2") && shift; }
        ;;
      *) revisions+=("$1") ;;
    esac
    shift
  done
  if ((${#revisions[@]} < 1 || ${#revisions[@]} > 2)); then usage >&2 && exit 128; fi
  [[ -z $program || $target == beliefbench_benchmarks ]] || stop 128 "give --study or --program, not both"

  local old new judge='' bisecting='' status=0
  old=$(resolve "${revisions[0]}")
  new=$(resolve "${revisions[1]:-HEAD}")
  [[ ! -f $(git rev-parse --git-path BISECT_START) ]] || bisecting=yes
  [[ -z $program$bisecting${BELIEFBENCH:-} ]] || judge=$(find_beliefbench)
  choose_build "$target"
  # A bisection must not count a commit as good for want of samples.
  [[ -z $bisecting || " ${options[*]}" == *' --exit-inconclusive'* ]] || options+=(--exit-inconclusive 125)
  prepare_work_folder

  build old "$old" "$([[ -n $judge ]] || echo beliefbench_program)" || stop 128 "the old revision does not build$advice"
  build new "$new" || stop 125 "the new revision does not build"

  local compare=("${judge:-$work/old/build/beliefbench}" compare --run "$work/old/$program")
  "${compare[@]}" "$work/new/$program" "${options[@]}" || status=$?
  if ((status == 2)); then
    echo "Comparing the old revision with itself, to see whether the new one is at fault" >&2
    "${compare[@]}" "$work/old/$program" "${options[@]}" &>/dev/null || (($? != 2)) ||
      stop 128 "the fault is in the options or in the old revision"
    stop 125 "the new revision cannot be judged"
  fi
  if [[ -n $bisecting ]] && ((status == 3 || status == 125)); then
    stop 125 "too little could be judged; narrow --filter or raise --max-seconds"
  fi
  exit "$((status <= 125 ? status : 128))"
}

[[ ${BASH_SOURCE[0]} != "$0" ]] || main "$@"
