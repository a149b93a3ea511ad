#!/usr/bin/env bash
# Programs give the same output and status with prof run as without it.
# shellcheck disable=SC2016 # inner shells expand what is in single quotes
# shellcheck source=tests/run/common.sh
source "${BASH_SOURCE[0]%/*}/common.sh"

# Adds the options that load a library into each process, but start no thread there.
add_libraries() {
    [[ -z $SANITIZE ]] || return 0
    variants+=(--gpu)
    [[ ! -e $build/lib/prof/libprof-ompt.so ]] || variants+=(--openmp)
    [[ ! -e $build/lib/prof/libprof-mpi.so ]] || variants+=(--mpi)
}

# As assert_same_as_bare, and also with a session and its threads in each process.
assert_same_with_threads() {
    local variants=("${variants[@]}")
    [[ -n $SANITIZE ]] || variants+=("--cpu-sample 1000 --cpu-sample-method timer")
    assert_same_as_bare "$@"
}

assert_same_habits() {
    local way
    # No process with a second thread can pass these four. In the last, the C library's fork() then
    # takes the allocator's locks, one of which the interrupted thread holds.
    assert_same_as_bare "$1" self
    assert_same_as_bare "$1" seccomp
    assert_same_as_bare "$1" unshare
    assert_same_as_bare "$1" handler fork

    assert_same_with_threads "$1" descriptors
    assert_same_with_threads "$1" dlopen
    assert_same_with_threads "$1" iterate
    for way in exit _exit reset exec; do
        assert_same_with_threads "$1" handler "$way"
    done
}

check_habits() {
    assert_same_habits "$programs/run_annotating_guest"
    assert_calls "$prof" same.prof compute 1
    add_libraries
    assert_same_habits "$programs/run_guest"
}

check_inheritance() {
    trap '' USR1 CHLD
    assert_same_as_bare "$programs/run_guest" self 7</dev/null
    trap - USR1 CHLD
    assert_same_as_bare sh -c 'ulimit -a; umask; pwd; nice; echo "${LD_PRELOAD-none}"'
    # What is closed stays closed.
    "$prof" run -o s -- sh -c '[ ! -e /proc/$$/fd/0 ] && [ ! -e /proc/$$/fd/2 ]' <&- 2>&- ||
        fail "the command got a standard stream that it was not given"
    assert_whole "$prof" s
    # The reader of a pipe sees its end when the command closes it, not when prof ends.
    mkfifo go
    "$prof" run -o s -- sh -c 'exec >&-; read -r _ <go' | { cat && echo >go; }
}

check_shells() {
    add_libraries
    assert_same_with_threads bash -c 'for i in {1..20000}; do exec 3>>lines; echo line >&3; exec 3>&-
        done; wc -l <lines; rm lines; exit 9'
    assert_same_with_threads sh -c 'seq 100000 | sort -r | head -n 2; (exit 3) & wait $!; echo $?'
    assert_same_with_threads bash -c 'trap "echo caught; exit 6" TERM; kill $$; sleep 5'
    # The stacks of threads would not fit.
    assert_same_as_bare sh -c 'ulimit -v 20000; /bin/echo fits'
    assert_same_with_threads env -i /bin/sh -c 'echo "${PROF_RUN_ID-no variables}"'
    assert_same_with_threads timeout 0.1 sleep 5
}

check_privileges() {
    need_commands "run.$case" setpriv unshare
    add_libraries
    assert_same_as_bare unshare --user id -u
    assert_same_as_bare setpriv --reuid=65534 --regid=65534 --clear-groups id -u
}

check_make() {
    need_commands "run.$case" make
    printf 'int main(void) { return 0; }\n' | tee one.c two.c >three.c
    printf 'all: one two three\n\t@./one && ./two && ./three && echo built && rm $^\n' >Makefile
    assert_same_as_bare make -s -j 2
    assert_same_as_bare make -s missing
}

check_python() {
    need_commands "run.$case" python3
    cat >pool.py <<'END'
import multiprocessing, subprocess, sys
if __name__ == "__main__":
    for method in "fork", "spawn", "forkserver":
        with multiprocessing.get_context(method).Pool(3) as pool:
            print(sum(pool.map(abs, range(-100000, 0))))
    print(subprocess.run(["echo", "child"], capture_output=True).stdout)
    sys.exit(4)
END
    assert_same_as_bare python3 pool.py
}

check_node() {
    need_commands "run.$case" node
    assert_same_as_bare node -e '
        const { Worker } = require("worker_threads");
        console.log(require("child_process").execSync("echo child").toString());
        new Worker("let s = 0; for (let i = 0; i < 1e8; i++) s += i; console.log(s)", { eval: true })
            .on("exit", () => { process.exitCode = 3; });'
}

check_sanitized() {
    need_commands "run.$case" gcc clang
    add_libraries
    local pair
    for pair in gcc:address gcc:leak gcc:thread clang:address clang:thread clang:memory; do
        "${pair%:*}" "-fsanitize=${pair#*:}" -g -c "$source/tests/run/programs/subject.c"
        "${pair%:*}" "-fsanitize=${pair#*:}" subject.o -o subject ||
            skip "run.$case" "there is no runtime for $pair"
        assert_same_with_threads ./subject
        [[ -n $SANITIZE ]] ||
            assert_json '.sources[] | select(.name == "preload") | .reason | test("sanitizer")' \
                "$prof" info --format json same.prof
    done
}

check_mpi() {
    need_preload
    need_commands "run.$case" mpirun mpicc
    cat >sum.c <<'END'
#include <mpi.h>
#include <stdio.h>
int main(void)
{
    int rank, sum;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d\n", sum);
    return MPI_Finalize();
}
END
    mpicc sum.c -o sum
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    [[ ! -e $build/lib/prof/libprof-mpi.so ]] || variants+=("--mpi --cpu-sample 1000")
    assert_same_as_bare mpirun -n 3 ./sum
    assert_json '[.parts[].rank] | sort == [0, 1, 2]' "$prof" info --format json same.prof
}

"check_$case"
