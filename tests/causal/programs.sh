#!/usr/bin/env bash
# Usage: programs.sh CASE PROF_COMMAND PROGRAM
# Profiles a whole program, and checks what was tried. No check depends on its speed.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
name=$1
prof=$2
program=$3

# profile_until JQ_CONDITION OPTION...
profile_until() {
    "$prof" run -o store --causal-duration 20ms --causal-progress-function consume "${@:2}" \
        -- "$program" finish >out 2>err &
    local job=$! deadline=$((SECONDS + 120))
    until "$prof" causal --format json store 2>notes | jq -e "$1" >/dev/null; do
        if ((SECONDS > deadline)) || grep -q 'is unavailable' err; then
            break
        fi
        sleep 0.3
    done
    touch finish
    wait "$job" || fail "the program failed: $(cat err)"
    ! grep -q 'causal is unavailable' err || fail "$(cat err)"
    diff - out <<<finished
    assert_json "$1" "$prof" causal --format json store
    ! grep -q 'not followed' err || fail "$(cat err)"
}

check_functions() {
    profile_until '[.targets[] | select(.trials > 0 and .type == "function" and
        .progress_point == "consume") | .name] | contains(["produce", "consume"])' --causal functions
}

check_lines() {
    profile_until 'any(.targets[]; .trials > 0 and .type == "line" and
        (.name | test("^produce \\(unmodified.c:1[2-5]\\)$")))' --causal lines --causal-only produce
    assert_json 'all(.targets[]; .name | startswith("produce"))' "$prof" causal --format json store
}

# The example, as it is built: wrapped at link time.
check_example() {
    PROF_CAUSAL_DURATION=10ms "$program" 100 >out 2>err
    assert_matches out '^100 frames'
    diff /dev/null err
    assert_whole "$prof" causal.prof
    assert_calls "$prof" causal.prof decode 100
    assert_json '.experiments > 0 and all(.targets[]; .progress_point == "frame")' \
        "$prof" causal --format json causal.prof
}

# The example, neither wrapped nor preloaded.
check_unwrapped() {
    "$program" 5 >out 2>err
    assert_matches err 'causal is degraded: pthread calls are not followed.*prof run'
    assert_matches out '^5 frames'
}

need_commands "causal.$name" jq
"check_$name"
