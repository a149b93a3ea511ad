#!/usr/bin/env bash
# Usage: launch.sh COMMAND...
# Runs a sanitized test, and fails if any process that it started made a sanitizer report.
#
# The exit status alone would not do: Criterion passes a test whose process reports a leak or a
# race, and tests capture the standard error of their children. So reports go to files.
set -euo pipefail

reports=$(mktemp -d)
trap 'rm -rf "$reports"' EXIT

# Tests crash children and refuse them memory on purpose, and expect what would happen unsanitized.
shared="log_path='$reports/report':handle_segv=0:handle_sigbus=0:allocator_may_return_null=1"
# Clang 14 guesses at the size of a loaded library's thread-local block, and the leak check crashes
# when the guess is wrong.
export ASAN_OPTIONS="$shared:verify_asan_link_order=0:intercept_tls_get_addr=0:${ASAN_OPTIONS:-}"
export UBSAN_OPTIONS="$shared:print_stacktrace=1:${UBSAN_OPTIONS:-}"
export TSAN_OPTIONS="$shared:die_after_fork=0:atexit_sleep_ms=0:${TSAN_OPTIONS:-}"

# The runtimes of GCC 12 and Clang 14 crash at start where addresses have over 28 random bits.
if setarch "$(uname -m)" -R true 2>/dev/null; then
    set -- setarch "$(uname -m)" -R "$@"
fi

status=0
"$@" || status=$?

# A log may hold mere notices, such as the one about a refused allocation.
for report in "$reports"/report.*; do
    if [[ -f $report ]] && grep -qE '^SUMMARY: |runtime error: |FATAL: |CHECK failed' "$report"; then
        echo "Sanitizer report of process ${report##*.}:"
        cat "$report"
        status=1
    fi
done
exit "$status"
