#!/usr/bin/env bash
# Usage: expect_report.sh TEXT COMMAND...
# Passes if the command fails and its output has the text.
set -euo pipefail

text=$1
shift
if output=$("$@" 2>&1); then
    printf '%s\n' "$output" "The bug did not fail the test."
    exit 1
fi
printf '%s\n' "$output"
grep -qF -- "$text" <<<"$output"
