#!/usr/bin/env bash
# Usage: tests/run.sh [CTEST OPTION...]
# Installs missing packages, builds in build/ (or $BUILD_DIR), and runs the tests.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
build=${BUILD_DIR:-$root/build}
# shellcheck source=cmake/packages.sh
source "$root/cmake/packages.sh"

install_packages_under "$root"/{lib,examples,tests} || continue_without_packages
cmake -S "$root" -B "$build" -DPROF_BUILD_TESTS=ON
cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
exec "$root/tests/ctest.sh" "$build" "$@"
