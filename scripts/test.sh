#!/usr/bin/env bash
# Builds and runs every test. Arguments go to ctest, such as "-R evaluation".
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

"$root/scripts/packages.sh" build python test
"$root/scripts/build.sh" all python
ctest --test-dir "$root/build" --output-on-failure --parallel "$(getconf _NPROCESSORS_ONLN)" "$@"
