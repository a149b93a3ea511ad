#!/usr/bin/env bash
# Usage: example.sh LINKED_WITH_PROF LINKED_WITH_VENDOR PROF_COMMAND
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
prof=$3
need_commands example.roctx jq

# assert_recorded_once ARGUMENT_OF_PROF_RUN...
assert_recorded_once() {
    rm -rf store
    "$prof" run -o store "$@" >out
    assert_matches out '^the root of 2 is 1\.414214$'
    assert_whole "$prof" store
    assert_json '[.sources[] | select(.name == "roctx").state] == ["available"]' \
        "$prof" info --format json store
    assert_json '[.regions[], .ranges[], .marks[] | [.name, .calls, .category]] ==
        [["newton step", 5, "roctx"], ["search", 1, "roctx"], ["converged", 1, "roctx"]]' \
        "$prof" report --format json store
}

assert_recorded_once -- "$1"
assert_recorded_once --roctx -- "$1"
assert_recorded_once --roctx -- "$2"

"$prof" run -o plain -- "$2" >out
assert_json '.regions == []' "$prof" report --format json plain
