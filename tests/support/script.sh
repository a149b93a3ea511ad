# shellcheck shell=bash
# For tests that are scripts. Sourcing this moves to an empty folder, which is removed at exit.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# skip TEST REASON
skip() {
    echo "[SKIP] $1: $2"
    exit 77
}

# need_commands TEST COMMAND...
need_commands() {
    local command
    for command in "${@:2}"; do
        command -v "$command" >/dev/null || skip "$1" "$command is not installed"
    done
}

# assert_matches FILE REGEX
assert_matches() {
    grep -qE -- "$2" "$1" || fail "no line matches '$2' in:"$'\n'"$(cat "$1")"
}

# assert_json JQ_CONDITION COMMAND...
assert_json() {
    local json
    json=$("${@:2}") || fail "${*:2}"
    [[ $(jq "$1" <<<"$json") == true ]] || fail "'$1' does not hold for: $json"
}

# assert_calls PROF_COMMAND STORE REGION COUNT
assert_calls() {
    assert_json "[.regions[] | select(.name == \"$3\") | .calls] == [$4]" \
        "$1" report --format json "$2"
}

# assert_whole PROF_COMMAND STORE
assert_whole() {
    assert_json '.complete and .dropped == 0' "$1" info --format json "$2"
}
