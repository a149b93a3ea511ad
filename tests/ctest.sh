#!/usr/bin/env bash
# Usage: tests/ctest.sh BUILD [CTEST OPTION...]
# Runs ctest, then shows what it hides: each Criterion suite's counts, and every skip's reason.
set -euo pipefail

export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-$(nproc)}
cd "$1"
shift
log=Testing/Temporary/LastTest.log
rm -f "$log"

status=0
ctest --output-on-failure --no-tests=error "$@" || status=$?

if [[ -f $log ]]; then
    echo
    awk '
        /^[0-9]+\/[0-9]+ Test: / { name = $3; skipped = 0 }
        # The canaries fail on purpose.
        name ~ /^sanitizers\./ { next }
        # Criterion says this of each test that a filter leaves out.
        /: Test is disabled$/ { next }
        /^\[SKIP\] / { skipped++; skips = skips $0 "\n" }
        sub(/^\[====\] Synthesis: /, "") { printf "%-16s %s| Skipped: %d\n", name, $0, skipped }
        END { printf "%s", skips }
    ' "$log"
fi
exit "$status"
