#!/usr/bin/env bash
# The command line of prof run, and what it records of unmodified programs.
# shellcheck disable=SC2016 # inner shells expand what is in single quotes
# shellcheck source=tests/run/common.sh
source "${BASH_SOURCE[0]%/*}/common.sh"

check_usage() {
    assert_status 2 "$prof" run -o s --cpu-smaple 100 -- true
    assert_matches err 'no option --cpu-smaple; the nearest is --cpu-sample;'
    assert_status 2 "$prof" run -o s --cpu-sample fast -- true
    assert_matches err "is 'fast', but must be a rate"
    assert_status 2 "$prof" run -o s --summary --crash-safe -- true
    assert_status 2 "$prof" run -o s --cpu-sample -- true
    assert_status 2 "$prof" run -o s
    assert_status 2 "$prof" run -- true
    [[ ! -e s ]] || fail "wrong usage left a store"
    assert_status 0 "$prof" help run
    assert_matches out '--cpu-sample HZ'
    touch file
    assert_status 1 "$prof" run -o file/s -- true
    assert_matches err 'cannot create the store file/s'
    assert_status 127 "$prof" run -o s -- ./missing
    assert_status 126 "$prof" run -o s -- ./file
}

check_doctor() {
    assert_json '[.sources[] | select(.name == "threads" or .name == "preload") | .state]
        == ["available", "available"]' "$prof" doctor --format json
    assert_json 'all(.sources[]; .state == "available" or .reason != null)' \
        "$prof" doctor --format json
    assert_status 0 "$prof" doctor
    if grep -E '^[a-z]' out | grep -Ev '^[a-z-]+ +(available|degraded|unavailable)'; then
        fail "a source's name runs into its state"
    fi
}

check_endings() {
    assert_status 7 "$prof" run -o s -- sh -c 'exit 7'
    assert_whole "$prof" s
    assert_status 143 "$prof" run -o s -- sh -c 'kill -TERM $$'
    assert_status 0 "$prof" run -o s --CPU_Sample='1 kHz' sh -c 'echo "$PROF_CPU_SAMPLE" "$1"' - --help
    assert_matches out '^1 kHz --help$'
    # A shell takes descriptors by number.
    assert_status 0 "$prof" run -o s -- sh -c 'exec 3>mine 4>&3 5>&3; echo text >&3; exec true'
    [[ $(<mine) == text && ! -s err ]] || fail "the shell's file and the store got mixed up"
    assert_whole "$prof" s
}

check_children() {
    assert_status 0 "$prof" run -o s --cpu-sample 1000 -- sh -c 'cd / && "$0"; exit 0' "$plain"
    assert_json '.complete and .processes >= 3' "$prof" info --format json s
    assert_one_run s
    assert_sampled s
}

# Bash has its own getenv() and setenv(), and --gpu sets a variable before its main().
check_bash_script() {
    need_preload
    printf '#!/usr/bin/env bash\n"$@"\nexit 0\n' >job.sh
    chmod +x job.sh
    assert_status 0 "$prof" run -o s --gpu --cpu-sample 1000 -- ./job.sh ./job.sh "$plain"
    assert_one_run s
    assert_status 0 env PMIX_NAMESPACE=job PMIX_RANK=3 "$prof" run -o ranked --gpu -- ./job.sh true
    assert_json '[.parts[].rank] | unique == [3]' "$prof" info --format json ranked
    assert_sampled s
}

check_linked() {
    assert_status 0 "$prof" run -o one -- "$linked"
    assert_calls "$prof" one work 1
    assert_status 0 "$prof" run -o same --cpu-sample 1000 -- "$linked" ./same
    assert_calls "$prof" same work 1
    # LeakSanitizer has a process of its own.
    [[ -n $SANITIZE ]] ||
        assert_json '.complete and .processes == 1 and .threads == 2' "$prof" info --format json same
    assert_sampled same
}

check_installed() {
    need_preload
    need_commands run.installed pkg-config
    "$CMAKE" --install "$build" --prefix "$PWD/first" >/dev/null
    local package flags
    package=$(find first -name prof-wrap.pc)
    [[ -n $package ]] || skip run.installed "this build has no install rules"
    read -ra flags < <(PKG_CONFIG_PATH=${package%/*} pkg-config --cflags --libs prof-wrap)
    "$CC" -DLINKS_PROF "$source/tests/run/programs/subject.c" "${flags[@]}" -o wrapped
    PROF_THREADS=on ./wrapped own
    assert_json '.threads == 2' "$prof" info --format json own

    mv first "moved here"
    assert_status 0 "moved here/bin/prof" run -o s --cpu-sample 1000 -- "$plain"
    assert_sampled s
}

# Copies prof and two programs to bin/, and sets `as_nobody`.
become_nobody() {
    as_nobody=()
    if ((EUID == 0)); then
        need_commands "run.$case" setpriv
        as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    fi
    mkdir -p bin lib
    cp "$prof" "$plain" "$linked" bin
    cp -r "$build/lib/prof" lib
    chmod -R a+rwX .
}

check_unprivileged() {
    become_nobody
    assert_status 0 "${as_nobody[@]}" bin/prof run -o s --cpu-sample 1000 -- bin/run_plain
    assert_sampled s
}

check_static() {
    need_perf
    "$CC" -static -g -pthread "$source/tests/run/programs/subject.c" -o static 2>/dev/null ||
        skip run.static "there is no static C library"
    assert_status 0 "$prof" run -o s --cpu-sample 1000 -- ./static
    [[ ! -s err ]] || fail "$(cat err)"
    assert_sampled s
}

# The allowance of locked memory is the user's, so twelve ranks must share it.
check_little_locked_memory() {
    [[ -z $SANITIZE ]] || skip "run.$case" "another user cannot write the sanitizer's reports"
    need_perf
    become_nobody
    local rank ranks=()
    for rank in {0..11}; do
        (ulimit -l 64 && PMIX_NAMESPACE=job PMIX_RANK=$rank OMPI_COMM_WORLD_LOCAL_SIZE=12 \
            exec "${as_nobody[@]}" bin/prof run -o s --cpu-sample 200 -- bin/run_linked 2>>err) &
        ranks+=($!)
    done
    for rank in "${ranks[@]}"; do
        wait "$rank"
    done
    [[ ! -s err ]] || fail "$(cat err)"
    assert_json '[.parts[] | select(.records > 3) | .rank] | unique | length == 12' \
        "$prof" info --format json s
}

check_without_perf() {
    need_preload
    assert_status 0 "$programs/run_without_perf" "$prof" run -o s --cpu-sample 1000 -- "$plain"
    assert_sampled s
    assert_json '.complete and .processes == 2' "$prof" info --format json s
    assert_status 0 "$programs/run_without_perf" "$prof" run -o client -- "$client" multiply
    assert_calls "$prof" client child 1000
    assert_calls "$prof" client once 1
}

check_attach() {
    need_perf
    mkfifo go
    # It is a shell when prof attaches, and has children afterwards.
    sh -c 'read -r _ <go; "$0"; exit 5' "$plain" &
    local target=$! status=0
    "$prof" run -o s --pid "$target" &
    await compgen -G 's/run-*/main' >/dev/null
    echo >go
    wait $!
    wait "$target" || status=$?
    ((status == 5)) || fail "the process ended with $status"
    assert_sampled s

    sleep 60 &
    target=$!
    "$prof" run -o left --pid "$target" &
    await compgen -G 'left/run-*/main' >/dev/null
    kill -TERM $!
    wait $!
    assert_whole "$prof" left
    assert_status 2 "$prof" run -o s --mpi --pid "$target"
    assert_matches err 'mpi must be inside the process'
    if ((EUID == 0)); then
        become_nobody
        assert_status 1 "${as_nobody[@]}" bin/prof run -o other --pid "$target"
        assert_matches err "it is another user's"
    fi
    kill "$target" || fail "the process did not outlive prof"
    wait "$target" || true
    assert_status 1 "$prof" run -o s --pid "$target"
    assert_matches err "there is no process $target"
}

check_arguments() {
    assert_status 0 "$prof" run -o s --cpu-sample 1000 -- sh -c '"$0" --password=SECRET; :' "$plain"
    "$prof" report -o report.html s
    "$prof" info --format json s >info.json
    for format in perfetto chrome csv; do
        "$prof" export --to "$format" -o "export.$format" s
    done
    ! grep -rla SECRET s report.html info.json export.* || fail "an argument was stored"
    assert_status 0 "$prof" run -o asked --arguments -- "$plain" --password=SECRET
    grep -rqa -- "run_plain --password=SECRET" asked || fail "--arguments stored none"
}

# The recorder unwinds a sample after its process has ended, and the file may have changed by then.
check_overwritten() {
    need_perf
    assert_status 0 "$prof" run -o s --cpu-sample 1000 -- \
        sh -c 'for _ in 1 2 3 4 5 6 7 8; do cp "$0" copy && ./copy && : >copy; done' "$linked"
    [[ ! -s err ]] || fail "$(cat err)"
    assert_json '.complete' "$prof" info --format json s
}

check_launcher_names() {
    local name
    for name in flux srun.sh; do
        cp "$client" "$name"
        assert_status 0 "$prof" run -o "$name.prof" -- "./$name" once
        assert_calls "$prof" "$name.prof" once 1
    done
    cp /bin/true srun
    need_preload
    assert_status 0 "$prof" run -o s -- ./srun
    assert_matches err 'srun is taken for a launcher'
}

check_short_commands() {
    assert_status 0 "$prof" run -o s -- bash -c 'for i in {1..300}; do /bin/true; done'
    assert_json '.complete and .processes == 1' "$prof" info --format json s
}

# A rank that cannot reach the recorder, as on another node, starts one of its own.
check_other_node() {
    need_preload
    unshare --ipc true 2>/dev/null || skip run.other_node "there is no IPC namespace to be had"
    cat >mpirun <<'END'
#!/bin/sh
PMIX_RANK=0 "$@" && unshare --ipc env PMIX_RANK=1 "$@"
END
    chmod +x mpirun
    assert_status 0 "$prof" run -o s -- ./mpirun "$client" once
    [[ ! -s err ]] || fail "$(cat err)"
    assert_one_run s
    assert_calls "$prof" s once 2
    assert_json '.complete and ([.parts[] | select(.records > 0) | .rank] | sort == [0, 1])' \
        "$prof" info --format json s
}

"check_$case"
