#!/usr/bin/env bash
# Installs missing packages, builds in build/ (or $BUILD_DIR), and runs the benchmarks.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
build=${BUILD_DIR:-$root/build}
# shellcheck source=cmake/packages.sh
source "$root/cmake/packages.sh"

known=()
for list in "$root"/bench/*/CMakeLists.txt; do
    name=$(basename "$(dirname "$list")")
    [[ $name == support ]] || known+=("$name")
done

print_help() {
    cat <<END
Usage: bench/run.sh [NAME]... [OPTION]...
Runs the named benchmarks, or all of: ${known[*]}

  --rounds N     interleaved rounds
  --scale X      multiply the number of events by X; below 1, no target is judged
  --scratch DIR  where to write (default \$TMPDIR, else /var/tmp)
  --only TEXT    run the cases whose name contains TEXT, and the floor
  --quick        a smoke test: one short round

Exit status: 0 measured (targets met or not), 1 failed, 2 wrong usage.
END
}

names=()
options=()
while (($#)); do
    case $1 in
    -h | --help)
        print_help
        exit 0
        ;;
    --rounds | --scale | --scratch | --only)
        options+=("${@:1:2}")
        shift 2 || shift
        ;;
    -*)
        options+=("$1")
        shift
        ;;
    *)
        name=${1,,}
        if [[ $name == *' '* || " ${known[*]} " != *" $name "* ]]; then
            echo "There is no benchmark '$1'. Choose from: ${known[*]}" >&2
            exit 2
        fi
        names+=("$name")
        shift
        ;;
    esac
done
((${#names[@]})) || names=("${known[@]}")

mapfile -t lists < <(
    find "$root/lib" -maxdepth 2 -name packages.txt
    for name in "${names[@]}"; do find "$root/bench/$name" -name packages.txt; done
)
install_packages "${lists[@]}" || continue_without_packages

# Standard output is left to the results, which are Markdown.
cmake -S "$root" -B "$build" -DPROF_BUILD_BENCH=ON >&2
cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target bench >&2

failed=()
for name in "${names[@]}"; do
    program=$build/bench/bin/bench-$name
    echo
    if [[ ! -x $program ]]; then
        echo "Skipped: $name is not built; the summary from CMake says what it needs."
        continue
    fi
    status=0
    "$program" "${options[@]}" || status=$?
    ((status != 2)) || exit 2
    ((status == 0)) || failed+=("$name")
done

if ((${#failed[@]})); then
    echo "Failed: ${failed[*]}" >&2
    exit 1
fi
