#!/usr/bin/env bash
# Usage: sanitizers.sh COMPILER SANITIZER INCLUDE_FOLDER LIBRARY...
# A program with a sanitizer, linked to a libprof.a without one, gets no report but of its own bugs.
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
# shellcheck source=tests/support/script.sh
source "$here/../support/script.sh"

compiler=$1 sanitizer=$2 include=$3
libraries=()
for library in "${@:4}"; do
    [[ -z $library ]] || libraries+=("$library")
done

# The runtimes of GCC 12 and Clang 14 crash at start where addresses have over 28 random bits.
launcher=(timeout 120)
if setarch "$(uname -m)" -R true 2>/dev/null; then
    launcher+=(setarch "$(uname -m)" -R)
fi
export TSAN_OPTIONS=atexit_sleep_ms=0

if ! "$compiler" -fsanitize="$sanitizer" -xc - -o empty <<<'int main(void) { return 0; }' ||
    ! "${launcher[@]}" ./empty; then
    skip "host.${compiler}_$sanitizer" "$compiler -fsanitize=$sanitizer gives no program that runs here"
fi
"$compiler" -g -O1 -fsanitize="$sanitizer" -I"$include" "$here/programs/sanitized.c" \
    "${libraries[@]}" -lpthread -ldl -lm -o sanitized

counters="counters = own, process, perf.task_clock; counter-interval = 1ms"
for settings in "" "cpu-sample = 1000; $counters; store-layout = log; causal = functions" \
    "crash-safe; cpu-sample = 1000; cpu-sample-method = timer; causal = regions" \
    "region-counters = page_faults; threads"; do
    rm -rf store
    if ! "${launcher[@]}" ./sanitized store "$settings" >output 2>&1 || [[ -s output ]]; then
        fail "with the settings \"$settings\":"$'\n'"$(head -n 100 output)"
    fi
done

# expect_report BUG TEXT
expect_report() {
    rm -rf store
    if "${launcher[@]}" ./sanitized store threads "$1" >output 2>&1 || ! grep -q "$2" output; then
        fail "the program's own $1 was not reported:"$'\n'"$(head -n 100 output)"
    fi
}

case $sanitizer in
thread)
    expect_report race "SUMMARY: ThreadSanitizer: data race .* in race"
    expect_report callback-race "SUMMARY: ThreadSanitizer: data race .* in \(churn\|look_at_batch\)"
    ;;
memory) expect_report uninitialized "use-of-uninitialized-value" ;;
*) expect_report leak "detected memory leaks" ;;
esac
