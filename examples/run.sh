#!/usr/bin/env bash
# Usage: examples/run.sh [POINTS PER EDGE]
# Installs missing packages, builds in build/ (or $BUILD_DIR), runs the solver, and reports on it.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
build=${BUILD_DIR:-$root/build}
store=$build/solver.prof
# shellcheck source=cmake/packages.sh
source "$root/cmake/packages.sh"

# The solver needs none of the optional sources and adapters, whose lists lie deeper.
mapfile -t lists < <(find "$root/lib" -maxdepth 2 -name packages.txt)
install_packages "${lists[@]}" || continue_without_packages
cmake -S "$root" -B "$build" -DPROF_BUILD_EXAMPLES=ON
cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
    --target example_solver prof_cli

show_and_run() {
    printf '\n$ %s\n' "$*"
    "$@"
}

# On a busy machine, threads that spin at a barrier take the cores from those they wait for.
export OMP_WAIT_POLICY=${OMP_WAIT_POLICY:-passive}
rm -rf "$store"
show_and_run "$build/examples/solver/solver" "$store" "$@"
show_and_run "$build/bin/prof" report "$store"
