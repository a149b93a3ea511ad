#!/usr/bin/env bash
# Usage: check.sh EXAMPLE ITS_BUILD_FOLDER PROF_COMMAND
# Runs an example, and checks what it prints and stores.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
example=$1
folder=$2
prof=$3

check_minimal() {
    "$folder/minimal" >out
    assert_matches out '^pi is about 3\.14159$'
    assert_whole "$prof" minimal.prof
    assert_calls "$prof" minimal.prof series 1
    assert_calls "$prof" minimal.prof block 100
}

check_callback_tool() {
    "$folder/callback_tool" >out
    assert_matches out '^slow: checkpoint step=7 took [0-9.]+ ms$'
    assert_matches out '^watched 10 io regions, 0 dropped$'
}

check_plugin() {
    env -u PROF_TOOLS "$folder/plugin_host" >out
    diff - out <<<'fibonacci(20) = 6765'

    # fibonacci(n) makes 2 F(n + 1) - 1 calls.
    PROF_TOOLS=$folder/count_regions.so "$folder/plugin_host" >out
    assert_matches out '^fibonacci\(20\) = 6765$'
    assert_matches out '^count-regions: 21891 regions, 20 levels$'
}

check_source() {
    "$folder/source" toy.prof 2>errors
    diff - errors <<<'prof: toy is degraded: the device forgot some launches; raise toy-depth'
    assert_json '[.kernels[] | [.name, .calls, .total_ns]] == [["saxpy", 24, 2400]] and
        .dropped == 6 and any(.findings[]; .kind == "degraded_source" and .name == "toy")' \
        "$prof" report --format json toy.prof

    PROF_TOY_DEPTH=16 "$prof" run -o run.prof "$folder/source"
    assert_whole "$prof" run.prof
    assert_json '[.kernels[] | [.name, .calls]] == [["saxpy", 30]]' \
        "$prof" report --format json run.prof
}

check_write_read() {
    "$folder/write_read" >out
    printf '%s\n' 'step 50: 500 to 508 ms' 'step 51: 510 to 518 ms' 'step 52: 520 to 528 ms' |
        diff - out
    assert_whole "$prof" write_read.prof
    assert_json '[.regions[], .kernels[] | [.name, .calls, .total_ns]] ==
        [["step", 100, 800000000], ["advect", 100, 500000000]]' \
        "$prof" report --format json write_read.prof
}

check_analysis() {
    "$folder/../write_read/write_read" >out
    "$folder/slowest" write_read.prof slowest.pftrace >out
    assert_matches out "^finding: 'step' "
    assert_matches out '^step: 100 calls$'
    assert_matches out '^slowest: --from 0ns --until 8000000ns in thread '
    grep -qa advect slowest.pftrace || fail "the export lacks the kernel"

    PROF_TOOLS=$folder/hot_functions.so OMP_NUM_THREADS=1 "$folder/../solver/solver" solver.prof 48 >out
    assert_matches out '^hot-functions: [0-9]+ ms in '
}

check_cpp() {
    "$folder/cpp" >out
    assert_matches out '^the median of 100000 is 50000$'
    assert_whole "$prof" cpp.prof
    assert_calls "$prof" cpp.prof 'sort 1000' 1
    assert_calls "$prof" cpp.prof scramble 2
}

check_fortran() {
    "$folder/fortran" >out
    assert_matches out '^last change [0-9.]+E-03$'
    assert_whole "$prof" fortran.prof
    assert_calls "$prof" fortran.prof sweep 100
    assert_json '[.counters[] | [.name, .samples]] == [["change", 100]]' \
        "$prof" report --format json fortran.prof
}

check_solver() {
    OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive "$folder/solver" solver.prof 24 >out
    assert_matches out '^iteration  25: residual '
    assert_matches out 'true residual [0-9.]+e-(09|1[0-9])$'

    local threads iterations regions
    read -r threads iterations < <(sed -nE 's/.* ([0-9]+) threads: ([0-9]+) iter.*/\1 \2/p' out)
    assert_whole "$prof" solver.prof
    assert_calls "$prof" solver.prof solve "$threads"
    assert_calls "$prof" solver.prof iteration $((threads * iterations))
    assert_calls "$prof" solver.prof sweep $((3 * threads * iterations))
    assert_json "[.counters[] | [.name, .samples]] == [[\"residual\", $iterations]]" \
        "$prof" report --format json solver.prof

    # The callback and the store got the same.
    regions=$("$prof" report --format json solver.prof | jq '[.regions[].calls] | add')
    assert_matches out "received $regions regions and $iterations residuals; 0 dropped"

    "$prof" report solver.prof >out
    assert_matches out 'stencil'
}

need_commands "example.$example" jq
"check_$example"
