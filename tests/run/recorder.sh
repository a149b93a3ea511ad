#!/usr/bin/env bash
# What the recorder keeps of programs that annotate, whatever happens to them or to it.
# shellcheck source=tests/run/common.sh
source "${BASH_SOURCE[0]%/*}/common.sh"

# start_paused OPTION... -- CASE WORD...
# Sets `supervisor`, `command` and `recorder` to process ids. The program goes on at `resume`.
start_paused() {
    rm -f input out
    mkfifo input
    "$prof" run "$@" <input >out 2>err &
    supervisor=$!
    exec 3>input
    await grep -qs ready out
    command=$(sed -n 's/^ready //p' out)
    recorder=$(pgrep -P "$supervisor" -x prof-recorder)
}

resume() {
    exec 3>&-
}

# shellcheck disable=SC2317 # await calls it
info_says() {
    [[ $("$prof" info --format json s 2>/dev/null | jq "$1") == true ]]
}

has_no_segments() {
    awk -v pid="$1" '$5 == pid { exit 1 }' /proc/sysvipc/shm
}

assert_nothing_is_left() {
    await has_ended "$recorder"
    await has_no_segments "$recorder"
    has_no_segments "$supervisor" || fail "shared memory is left"
}

check_kills() {
    ulimit -c 0
    local signal
    for signal in 9 15 6; do
        assert_status $((128 + signal)) "$prof" run -o "s$signal" -- "$client" die "$signal"
        assert_json "(.metadata[\"prof.exit\"] == \"signal $signal\") and .complete and .dropped == 0
            and .losses.missing_end == 2" "$prof" info --format json "s$signal"
        assert_calls "$prof" "s$signal" work 600000
        assert_calls "$prof" "s$signal" last 1
        assert_calls "$prof" "s$signal" open 1
        assert_json ".findings[0] | .kind == \"killed\" and (.message | contains(\"signal $signal\"))" \
            "$prof" report --format json "s$signal"
        "$prof" stacks "s$signal" >out
        assert_matches out ' open\b'
    done
}

# The launcher leaves its ranks unreaped, so that any kernel still knows how they ended.
check_killed_ranks() {
    need_preload
    ulimit -c 0
    cat >mpirun <<'END'
#!/bin/sh
PMIX_RANK=0 "$1" die 15 &
PMIX_RANK=1 "$1" die 6 &
PMIX_RANK=2 "$1" once &
exec cat input
END
    chmod +x mpirun
    mkfifo input
    "$prof" run -o s -- ./mpirun "$client" 2>err &
    exec 3>input
    await info_says '.complete and .processes == 3'
    resume
    wait $!
    assert_json '.findings[0] | .kind == "killed" and .rank == 1 and .count == 2' \
        "$prof" report --format json s
}

check_killed_from_outside() {
    start_paused -o s -- "$client" pause
    kill -KILL "$supervisor"
    wait "$supervisor" || true
    await has_ended "$command"
    assert_nothing_is_left
    assert_whole "$prof" s
    assert_calls "$prof" s before 1000
}

check_recorder_dies() {
    start_paused -o s -- "$client" pause
    kill -KILL "$recorder"
    resume
    wait "$supervisor" || fail "status $?"
    assert_matches out '^done$'
    assert_matches err 'the recorder died \(Killed\)'
    assert_nothing_is_left
}

check_recorder_stops() {
    start_paused -o s --timeout 200ms -- "$client" pause
    kill -STOP "$recorder"
    resume
    await grep -q '^done$' out
    kill -CONT "$recorder"
    wait "$supervisor" || fail "status $?"
    assert_json '.complete and .dropped > 0' "$prof" info --format json s
    assert_nothing_is_left
}

check_deleted_store() {
    start_paused -o s -- "$client" pause
    await compgen -G 's/run-*/main/data*' >/dev/null
    rm -r s
    resume
    wait "$supervisor" || fail "status $?"
    assert_matches out '^done$'
    [[ $(grep -c 'deleted' err) == 1 ]] || fail "not one warning: $(cat err)"
}

check_outliving_child() {
    mkfifo input
    # shellcheck disable=SC2016 # the inner shell expands this
    "$prof" run -o s -- sh -c 'exec >out 2>&1; "$0" pause <input &' "$client" 2>&1 | cat
    exec 3>input
    await grep -qs ready out
    resume
    await info_says '.complete and .records > 300000'
    assert_calls "$prof" s after 300000
}

check_threads() {
    assert_status 0 "$prof" run -o s -- "$client" threads
    assert_whole "$prof" s
    assert_calls "$prof" s work 400000
    assert_json '[.thread_list[] | select(.name == "brief")] | length == 400' \
        "$prof" info --threads --format json s
}

check_names() {
    assert_status 0 "$prof" run -o s -- "$client" names
    assert_whole "$prof" s
    assert_json '[.regions[].name] | unique | length == 50000' \
        "$prof" report --format json --top 50000 s
}

check_family() {
    local options
    for options in --threads --crash-safe --summary; do
        assert_status 0 "$prof" run -o "s$options" "$options" -- "$client" multiply
        assert_json '[.regions[] | [.name, .calls]] | sort
            == [["child", 1000], ["once", 1], ["parent", 2000]]' \
            "$prof" report --format json "s$options"
    done
}

check_vfork() {
    assert_status 0 "$prof" run -o s -- "$client" vfork
    assert_calls "$prof" s work 300000
}

check_changed_user() {
    ((EUID == 0)) || skip "run.$case" "only root can change its user"
    assert_status 0 "$prof" run -o s -- "$client" user
    assert_calls "$prof" s work 400000
}

# Sets `crowd` to a prof run of 30 processes that are alive at once. They go on at `resume`.
start_crowd() {
    rm -f input out
    mkfifo input
    # shellcheck disable=SC2016 # the inner shell expands this
    "$@" "$prof" run -o s -- bash -c 'for _ in {1..30}; do "$0" pause briefly <&0 & done; wait' \
        "$client" <input >>out 2>err &
    crowd=$!
    exec 3>input
    await awk 'END { exit NR < 30 }' out
}

# The recorder shares the user's limit on processes, so its threads must not grow with the tree.
check_few_threads() {
    start_crowd taskset --cpu-list "$(awk '/Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)"
    await info_says '.processes == 31'
    local threads=("/proc/$(pgrep -P "$crowd" -x prof-recorder)"/task/*)
    resume
    wait "$crowd"
    ((${#threads[@]} <= 12)) || fail "the recorder has ${#threads[@]} threads"
    assert_calls "$prof" s before 30000
}

check_few_descriptors() {
    assert_status 0 prlimit --nofile=128 "$prof" run -o threads --cpu-sample 100 -- "$client" crowd
    assert_whole "$prof" threads
    assert_calls "$prof" threads work 200

    # There are too few for all parts at once, and what is lost is counted.
    start_crowd prlimit --nofile=48
    await grep -q 'Too many open files' err
    resume
    wait "$crowd"
    assert_json '.kinds.region + .dropped == 30030' "$prof" info --format json s
}

check_pid_namespace() {
    unshare --pid --fork true 2>/dev/null || skip "run.$case" "there is no namespace to be had"
    assert_status 0 "$prof" run -o s -- unshare --pid --fork --mount-proc "$client" threads
    assert_whole "$prof" s
    assert_calls "$prof" s work 400000
}

# A session on the store of prof run gets what it asks for, and nothing is stored twice.
check_own_settings() {
    local settings
    for settings in crash-safe summary "flush-interval = 50ms" "disk-budget = 8 MiB"; do
        rm -rf s
        assert_status 0 "$prof" run -o s -- "$client" own s "$settings"
        assert_json '[.regions[] | [.name, .calls]] | sort
            == [["before", 1000], ["inside", 1000], ["once", 1]]' "$prof" report --format json s
        [[ $settings != summary ]] ||
            assert_json 'any(.parts[]; .mode == "summary")' "$prof" info --format json s
    done

    # Crash-safe rings outlive the recorder too.
    start_paused -o safe -- "$client" own safe "crash-safe; flush-interval = never" pause
    kill -KILL "$recorder" "$command"
    wait "$supervisor" || true
    assert_calls "$prof" safe inside 1000
}

"check_$case"
