#!/usr/bin/env bash
# Usage: injection.sh PROF_COMMAND PROGRAM ANNOTATING_PROGRAM
# Under prof run --gpu, a process has a session only once it starts CUDA. See program.c.
# shellcheck disable=SC2016 # inner shells expand what is in single quotes
prof=$1 program=$2 annotating=$3
# shellcheck source=tests/support/script.sh
source "${BASH_SOURCE[0]%/*}/../../support/script.sh"

[[ -z $SANITIZE ]] || skip cuda_injection "a sanitized library cannot be preloaded"

# assert_run OUTPUT KERNELS ARGUMENT...
assert_run() {
    rm -rf s
    timeout 60 "$prof" run -o s --gpu "${@:3}" >out 2>&1 || fail "status $? from: ${*:3}"
    [[ $(xargs <out) == "$1" ]] || fail "not '$1' from ${*:3}: $(cat out)"
    assert_whole "$prof" s
    assert_json "[.kernels[]?.calls] | add // 0 | . == $2" "$prof" report --format json s
}

# assert_state STATE REASON
assert_state() {
    assert_json "[.sources[] | select(.name == \"cuda\")] |
        length == 1 and .[0].state == \"$1\" and (.[0].reason // \"\" | test(\"$2\"))" \
        "$prof" info --format json s
}

for subject in "$program" "$annotating"; do
    assert_run "alone threads" 2 "$subject" begin end begin threads init threads launch launch end
    assert_state available ""
    assert_json '[.regions[] | [.name, .calls, .gpu_total_ns]] == [["outer", 2, 2000]]' \
        "$prof" report --format json s
    assert_run "" 1 "$subject" init launch _exit
done

# Shells and forked workers have no thread, and a worker that starts CUDA itself is traced.
assert_run "1 0" 1 bash -c '"$0" init launch; ls /proc/$$/task | wc -l
    grep -c "libcuda\|libcupti" /proc/$$/maps; :' "$program"
assert_state available ""
assert_run "alone threads" 1 "$program" init launch fork threads _exit
assert_run "alone alone" 1 "$program" fork threads init launch _exit

assert_run "" 1 "$program" init launch /bin/true
assert_run "" 2 "$program" init launch /dev/null launch

assert_run alone 0 "$program" threads
assert_state unavailable "has not started CUDA|no NVIDIA driver"
CUDA_VISIBLE_DEVICES='' assert_run "" 0 "$program" init
assert_state unavailable "without a GPU"

# Beside a source that lives in every process, the driver is still left to the program.
assert_run 0 1 --region-counters task_clock bash -c '"$0" init launch
    grep -c "libcuda\|libcupti" /proc/$$/maps; :' "$program"

# The user's own library is called, whether it was named before prof run or after.
echo 'int puts(const char *); int InitializeInjection(void) { return puts("own"); }' >own.c
"$CC" -shared -fPIC own.c -o own.so
CUDA_INJECTION64_PATH=$PWD/own.so assert_run "alone own" 1 "$program" threads init launch
assert_run own 1 env "CUDA_INJECTION64_PATH=$PWD/own.so" "$program" init launch
CUDA_INJECTION64_PATH=$PWD/missing.so "$prof" run -o s --gpu "$program" init 2>err
assert_matches err 'CUDA_INJECTION64_PATH: .*missing.so'
