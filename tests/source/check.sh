#!/usr/bin/env bash
# Usage: check.sh CASE PROF_COMMAND LINKED_PROGRAM PLAIN_PROGRAM DEVICE_LIBRARY
# The source of programs/device.c, in each way that it can reach a process.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
case=$1 prof=$2 linked=$3 host=$4 device=$5

# assert_calls_were LINES COMMAND...
assert_calls_were() {
    "${@:2}" >out 2>errors || fail "status $? from ${*:2}: $(cat errors)"
    [[ $(paste -sd , out) == "$1" ]] || fail "the calls were $(paste -sd , out), not $1"
}

# assert_stored STORE FLUSHES_AND_STOPS
assert_stored() {
    assert_json ".complete and .dropped == 5 * $2 and [.sources[] | select(.name == \"device\") |
        [.state, .reason]] == [[\"degraded\", \"it is imagined\"]]" "$prof" info --format json "$1"
    assert_json "[.kernels[] | [.name, .calls]] == [[\"blur\", $2]] and .dropped == 5 * $2 and
        [.copies[].bytes] == [4096 * $2] and any(.. | objects; .name == \"heat\" and .max == 300)" \
        "$prof" report --format json "$1"
    assert_json "[.findings[] | select(.kind == \"dropped_records\") | .message, .remedy] ==
        [\"$((5 * $2)) events dropped: its ring overflowed.\", \"Imagine a larger one.\"]" \
        "$prof" report --format json "$1"
    "$prof" export --format chrome -o - "$1" >trace
    for text in blur 'Imagined device' 'only queue' 'copy engine' heat; do
        assert_matches trace "$text"
    done
}

check_linked() {
    assert_calls_were 'start plain,flush,stop' "$linked" register session=s flush destroy
    assert_stored s 2
    assert_calls_were 'start plain,stop' "$linked" session=late register destroy
    assert_stored late 1
    PROF_SUMMARY=on assert_calls_were 'start plain,stop' "$linked" register session=summed destroy
    assert_json 'any(.findings[]; .remedy == "Imagine a larger one.")' \
        "$prof" report --format json summed
    PROF_DEVICE=Off assert_calls_were '' "$linked" register session=off mark destroy
    assert_json 'all(.sources[]; .name != "device")' "$prof" info --format json off
}

check_plugin() {
    export PROF_TOOLS=$device TEST_SETTINGS='Device_Mode = fast'
    assert_calls_were 'start fast,flush,stop' "$host" session=s flush destroy
    assert_stored s 2
}

check_under_run() {
    PROF_DEVICE_MODE=slow assert_calls_were 'start slow,flush,stop' \
        "$prof" run -o s -- "$linked" register flush
    assert_stored s 2
    [[ ! -s errors ]] || fail "there were warnings: $(cat errors)"

    # The recorder describes counters of its own.
    assert_calls_were 'start plain,stop' \
        "$prof" run -o counted --counters 'process.*' -- "$linked" register
    assert_stored counted 1

    PROF_DEVICE=maybe PROF_DEVICE_MOED=slow assert_calls_were 'start plain,stop' \
        "$prof" run -o mistyped -- "$linked" register
    assert_matches errors 'PROF_DEVICE is "maybe", but must be on or off'
    assert_matches errors 'ignoring PROF_DEVICE_MOED; did you mean PROF_DEVICE_MODE'
}

check_plugin_under_run() {
    [[ -z $SANITIZE ]] || skip "source.$case" "a sanitized library cannot be preloaded"
    export PROF_TOOLS=$device
    assert_calls_were 'start plain,stop' "$prof" run -o s -- "$host" mark
    assert_stored s 1
    # This program knows nothing of prof.
    assert_calls_were 'start plain,stop' "$prof" run -o unaware -- true
    assert_stored unaware 1
}

check_own_settings() {
    TEST_SETTINGS='device-mode = own' assert_calls_were 'start plain,stop,start own,flush,stop' \
        "$prof" run -o s -- "$linked" register session=own destroy
    assert_stored s 3
    assert_stored own 2
}

check_forks() {
    [[ $SANITIZE != *thread* ]] || skip "source.$case" "ThreadSanitizer forbids a child's threads"
    assert_calls_were 'start plain,start plain,stop,stop' \
        "$linked" register session=parent fork session=child destroy
    assert_stored parent 1
    assert_stored child 1
    assert_calls_were 'start plain,stop' "$linked" register session=idle fork mark flush
    assert_calls_were 'start plain,start plain,stop,stop' \
        "$prof" run -o s -- "$linked" register fork mark
    assert_stored s 2
}

check_closed() {
    assert_calls_were 'start plain,flush,stop' "$host" "close=$device" session=s flush destroy
    assert_stored s 2
    assert_calls_were 'start plain,stop' "$prof" run -o run -- "$host" "close=$device"
    assert_stored run 1
}

check_exits() {
    assert_calls_were 'start plain,stop' "$linked" register session=s
    assert_stored s 1
    local status=0
    TEST_EXIT_IN_FLUSH=1 timeout 60 "$prof" run -o early -- "$linked" register flush >out ||
        status=$?
    ((status == 7)) || fail "the status is $status"
    assert_stored early 1
}

need_commands "source.$case" jq
"check_$case"
