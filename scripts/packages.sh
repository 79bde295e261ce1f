#!/usr/bin/env bash
# Installs, from Debian's packages, what the groups named need and this machine lacks. What is found anywhere else, as
# in an active conda environment, counts as there. It never removes a package.
#
#   build        the program          test         the tests
#   python       the Python package   extras       other programs that some tests use, and skip without
#   lint         scripts/lint.sh      experiments  bench/tracking
#   fuzz         scripts/fuzz.sh
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# PACKAGE:NAME. The name is a command, a Python module after "py.", or "cmake." and a part of cmake/probe. A package
# without a name must be Debian's.
declare -A groups=(
  [build]="g++:c++ cmake:cmake ninja-build:ninja gnuplot-nox:gnuplot
    $(printf '%s:cmake.build ' libeigen3-dev libhdf5-dev libhwy-dev libfmt-dev libcli11-dev libtomlplusplus-dev \
      nlohmann-json3-dev libboost-dev libicu-dev catch2 liblbfgs-dev libre2-dev libpugixml-dev libbenchmark-dev)"
  [python]="python3-dev:cmake.python pybind11-dev:cmake.python
    python3-numpy:py.numpy python3-pandas:py.pandas python3-cloudpickle:py.cloudpickle python3-tqdm:py.tqdm"
  [test]="git:git python3-pytest:py.pytest python3-h5py:py.h5py python3-numpy:py.numpy python3-pandas:py.pandas
    python3-xarray:py.xarray python3-h5netcdf:py.h5netcdf python3-sklearn:py.sklearn python3-matplotlib:py.matplotlib
    python3-yaml:py.yaml curl:curl jq:jq"
  [extras]="openmpi-bin:mpirun texlive-latex-base:pdflatex texlive-latex-recommended: dpkg-dev: file:file graphviz:dot
    valgrind:valgrind git-lfs:git-lfs chromium:chromium chromium-driver:chromedriver python3-selenium:py.selenium"
  [experiments]="libbenchmark-tools: python3-scipy:"
  [lint]="clang-format: clang-tidy: libomp-dev: shellcheck:shellcheck flake8: mypy: eslint: esbuild:esbuild"
  [fuzz]="clang:clang++ libclang-rt-dev: libomp-dev:"
)

wanted=()
for group in "$@"; do
  read -r -d '' -a entries <<<"${groups[$group]:?is no group of packages; use one of ${!groups[*]}}" || true
  wanted+=("${entries[@]}")
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# As cmake/python.cmake chooses it.
chosen_python() {
  python3 -c 'import sys, numpy, pandas, cloudpickle, tqdm; print(sys.executable)' 2>/dev/null || echo /usr/bin/python3
}

look_for() {
  case $1 in
    '') false ;;
    cmake.*) cmake -S "$root/cmake/probe" -B "$scratch/$1" -G Ninja -DPART="${1#cmake.}" ;;
    py.*) "${python:=$(chosen_python)}" -c "import importlib.util as u; exit(not u.find_spec('${1#py.}'))" ;;
    *) command -v "$1" ;;
  esac
}

declare -A found=()
missing=()
for entry in "${wanted[@]}"; do
  package=${entry%:*}
  name=${entry#*:}
  [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) != installed* ]] || continue
  [[ -v found[:$name] ]] || { look_for "$name" &>/dev/null && found[:$name]=yes; } || found[:$name]=no
  [[ ${found[:$name]} == yes || " ${missing[*]} " == *" $package "* ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
if ! command -v apt-get >/dev/null || ! command -v "${as_root[0]:-true}" >/dev/null; then
  # The build says which is really absent, and does not need them all: gnuplot only draws the report's figures.
  echo "Not all of these Debian packages, or their equivalents, were found: ${missing[*]}" >&2
  echo "Have them installed, or use environment.yml, which needs no root: see docs/install.md." >&2
  exit 0
fi
echo "Installing missing packages: ${missing[*]}" >&2
{ "${as_root[@]}" apt-get update -qq &&
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends --no-remove -o DPkg::Lock::Timeout=300 "${missing[@]}"; } >&2 || {
  echo "They could not be installed. Without root, use environment.yml: see docs/install.md." >&2
  exit 1
}
