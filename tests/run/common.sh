# shellcheck shell=bash
# For the scripts in this folder. Their usage: SCRIPT CASE SOURCE_FOLDER BUILD_FOLDER
# shellcheck disable=SC2034 # the scripts use these
case=$1 source=$2 build=$3
prof=$build/bin/prof
programs=$build/tests/run
plain=$programs/run_plain linked=$programs/run_linked client=$programs/run_client
# shellcheck source=tests/support/script.sh
source "$source/tests/support/script.sh"

# assert_status STATUS COMMAND...
assert_status() {
    local status=0
    "${@:2}" >out 2>err || status=$?
    ((status == $1)) || fail "status $status, not $1, from: ${*:2}"$'\n'"$(cat err)"
}

assert_one_run() {
    [[ $(find "$1" -maxdepth 1 -name 'run-*' | wc -l) == 1 ]] || fail "there is more than one run"
}

assert_sampled() {
    ((HAVE_ELFUTILS)) || skip "run.$case" "prof was built without elfutils"
    assert_json '.functions | max_by(.self_samples) | .name == "hot_function"' \
        "$prof" report --format json "$1"
}

need_preload() {
    [[ -z $SANITIZE ]] || skip "run.$case" "a sanitized library cannot be preloaded"
}

need_perf() {
    "$programs/run_has_perf" || skip "run.$case" "perf_event_open is refused"
}

# await COMMAND...
await() {
    local deadline=$((SECONDS + 60))
    while ((SECONDS < deadline)); do
        "$@" && return
        sleep 0.02
    done
    fail "this did not come true in a minute: $*"
}

has_ended() {
    [[ $(ps -o state= -p "$1") != [^Z]* ]]
}

is_complete() {
    [[ $("$prof" info --format json "$1" | jq .complete) == true ]]
}

# assert_same_as_bare COMMAND...
# Compares output, errors and status, with each set of options in the array `variants`.
variants=("" "--cpu-sample 1000")
assert_same_as_bare() {
    local bare=0 options status
    timeout -s KILL 60 "$@" >bare.out 2>bare.err </dev/null || bare=$?
    ((bare != 126 && bare != 127 && bare != 137)) || fail "it does not work without prof: $*"
    for options in "${variants[@]}"; do
        status=0
        rm -rf same.prof
        # shellcheck disable=SC2086 # several words
        timeout -s KILL 60 "$prof" run -o same.prof $options -- "$@" >out 2>err </dev/null ||
            status=$?
        diff bare.out out || fail "the output differs with '$options': $*"
        diff bare.err err || fail "the errors differ with '$options': $*"
        ((status == bare)) || fail "status $status, not $bare, with '$options': $*"
        # A descendant may outlive the command for a while.
        await is_complete same.prof
    done
}
