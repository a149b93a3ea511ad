#!/usr/bin/env bash
# Usage: example.sh EXAMPLE_PROGRAM PROF_COMMAND
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"

need_commands example.counter_provider jq
"$1"
assert_whole "$2" counter_provider.prof
assert_json '[.counters[] | select(.name | startswith("queue.")) | [.name, .unit, .min, .max]] | sort ==
    [["queue.done", "jobs", 0, 200], ["queue.waiting", "jobs", 0, 200]]' \
    "$2" report --format json counter_provider.prof
