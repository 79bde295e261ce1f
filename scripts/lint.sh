#!/usr/bin/env bash
# Checks the format of all code and lints it. With an argument, such as "study", clang-tidy sees only that topic.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
scripts/packages.sh build python test lint

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

files '*.cpp' '*.cc' '*.hpp' | xargs -0 clang-format --dry-run --Werror
# Only Debian's own Node.js looks there by itself.
files '*.js' | NODE_PATH=/usr/share/nodejs xargs -0 eslint --format unix
files '*.css' | xargs -0 -n 1 esbuild --log-override:{css-syntax-error,unsupported-css-property}=error >/dev/null
files '*.sh' '*.sbatch' .ci/run | xargs -0 shellcheck
files '*.py' '*.pyi' | xargs -0 -r /usr/bin/python3 -m flake8 --max-line-length 120
files '*.py' '*.pyi' ':!tests/' | xargs -0 -r /usr/bin/python3 -m mypy --disallow-untyped-defs --ignore-missing-imports

# Most of clang-tidy's time goes into library headers, so it reads each topic as one translation unit.
cmake -S . -B build-lint -G Ninja -DBELIEFBENCH_UNITY=ON -DBELIEFBENCH_BUILD_PYTHON=ON --log-level=WARNING >/dev/null
sed -n 's/^ *"file": "\(.*\)",\{0,1\}$/\1/p' build-lint/compile_commands.json | sort -u |
  xargs -d '\n' realpath --relative-to=. | grep -e "${1:-.}" |
  xargs -d '\n' -n 1 -P "$(nproc)" \
    clang-tidy -p build-lint --quiet --header-filter="^$PWD/(src|include|tests|bench|examples|python)/" \
    --extra-arg=-Wno-ignored-optimization-argument --extra-arg=-Wno-unknown-warning-option 2>&1 |
  { grep -v 'warnings\? generated\.$' || true; }
