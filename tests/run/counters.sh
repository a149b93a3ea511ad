#!/usr/bin/env bash
# The recorder samples counters from outside.
# shellcheck disable=SC2016 # inner shells expand what is in single quotes
# shellcheck source=tests/run/common.sh
source "${BASH_SOURCE[0]%/*}/common.sh"

# assert_counter STORE NAME JQ_CONDITION
assert_counter() {
    assert_json "[.counters[] | select(.name == \"$2\")] | length > 0 and all($3)" \
        "$prof" report --format json "$1"
}

# has_parts STORE NAME COUNT: whether just so many parts have values of that counter.
has_parts() {
    (($("$prof" export --to csv -o - "$1" 2>/dev/null |
        awk -F, -v name="$2" '$1 == "counter_value" && $7 == name { print $2 }' |
        sort -u | wc -l) == $3))
}

has_written() {
    "$prof" report --format json "$1" 2>/dev/null |
        jq -e 'any(.counters[]; .name == "process.write_bytes" and .max >= 5e7)' >/dev/null
}

check_counters_of_children() {
    variants=("--counters process")
    assert_same_as_bare "$programs/run_guest" self
    assert_same_as_bare sh -c 'echo "${LD_PRELOAD-none}"'

    # The child works between two readings that are in the store, and its parent does nothing.
    mkfifo go leave
    "$prof" run -o s --counters process -- sh -c 'bash -c "$0"; exit' 'read -r _ <go
        printf -v big %050000000d 0; printf %s "$big" >/dev/null; read -r _ <leave' &
    await has_parts s process.rss 2
    echo >go
    await has_written s
    echo >leave
    wait $!
    assert_whole "$prof" s
    assert_counter s process.peak_rss '.max > 5e7 and .max < 1e9'
    assert_counter s process.rss '.min < 2e7 and .max > 5e7'
    assert_counter s process.minor_faults '.increase > 10'
    assert_counter s process.cpu_time '.increase > 0 and .increase < 60'
    assert_counter s process.voluntary_switches '.increase > 0'
    assert_counter s process.threads '.min == 1 and .max == 1'
    assert_json '[.sources[] | select(.name == "counters") | .state] == ["available"]' \
        "$prof" info --format json s
}

check_counters_of_attached() {
    need_perf
    mkfifo go
    bash -c 'read -r _ <go; for ((i = 0; i < 50000; i++)); do :; done' &
    "$prof" run -o s --counters process.rss,perf.task_clock --pid $! &
    await has_parts s perf.task_clock 1
    echo >go
    wait $!
    assert_whole "$prof" s
    assert_counter s process.rss '.max > 0'
    assert_counter s perf.task_clock '.increase > 1e6'
    assert_status 2 "$prof" run -o s --region-counters task_clock --pid $$
    assert_matches err 'region-counters must be inside the process'
}

assert_both_gpus() {
    assert_json '[.agent_counters[].agent] | sort == ["0000:c0:00.0", "0000:c1:00.0"]' \
        "$prof" report --format json "$1"
}

check_counters_of_devices() {
    export LD_LIBRARY_PATH=$build/tests/cuda/simulated
    [[ -e $LD_LIBRARY_PATH/libnvidia-ml.so.1 ]] || skip "run.$case" "built without the CUDA source"
    mkfifo go
    "$prof" run -o s --counters nvml.pcie_rx_bytes,process.rss -- sh -c 'cat go; exit' &
    await has_parts s process.rss 2
    echo >go
    wait $!
    has_parts s nvml.pcie_rx_bytes 1 || fail "the devices were not sampled once"
    assert_both_gpus s
    "$prof" check s

    # Beside GPU tracing they are inside, and have the agent that the kernels have.
    need_preload
    local program=$build/tests/cuda/cuda_program
    "$prof" run -o traced --gpu --counters nvml.pcie_rx_bytes -- "$program" init launch
    assert_both_gpus traced
    "$prof" export --to csv -o - traced | awk -F, '$1 == "dispatch" { kernels = $5 }
        $1 == "counter_value" { has[$5] = 1 } END { exit !has[kernels] }' ||
        fail "the counters and the kernel have different agents"
    "$prof" run -o plain --gpu --counters process.rss -- "$program" threads >out
    assert_matches out alone
}

# A session of the program's own gets the option too, and its values pass the recorder.
check_counters_beside_session() {
    assert_status 0 "$prof" run -o s --counters process.rss --counter-interval never -- "$linked" own
    assert_counter own process.rss '.samples == 2'
    # The recorder cannot take a last reading of a process that has gone.
    assert_json '[.counters[].samples] | add <= 1' "$prof" report --format json s
}

check_counters_missing() {
    assert_status 0 env PROF_COUNTERS=process.rs "$prof" run -o s -- sh -c 'sleep 0.2; sleep 0.2'
    [[ $(grep -c 'the nearest is "process.rss"' err) == 1 ]] || fail "not one warning: $(cat err)"
    assert_json 'any(.sources[]; .name == "counters" and .state == "unavailable")' \
        "$prof" info --format json s
    assert_status 127 "$prof" run -o none --counters process.rss -- ./missing
    ! compgen -G 'none/run-*/*' || fail "a command that never ran has a part"
}

"check_$case"
