#!/usr/bin/env bash
# Usage: check.sh FAMILY CASE SOURCE_FOLDER BUILD_FOLDER
family=$1 case=$2 source=$3 build=$4
name=mpi.$family.$case
prof=$build/bin/prof
programs=$build/tests/mpi/$family
helpers=$build/tests/mpi/any
# shellcheck source=tests/support/script.sh
source "$source/tests/support/script.sh"
# shellcheck source=tests/mpi/environment.sh
source "$source/tests/mpi/environment.sh"
# Launchers that start at once race for a shared folder.
export TMPDIR=$scratch

need_preloading() {
    [[ -z $SANITIZE ]] || skip "$name" "a sanitized library cannot be preloaded"
}

need_fortran() {
    [[ -x $programs/f08_plain ]] || skip "$name" "there is no Fortran compiler with mpi_f08"
}

# run_linked STORE RANKS PROGRAM [ARGUMENT...]
run_linked() {
    TEST_STORE=$1 "$MPIEXEC" -n "$2" "$programs/$3" "${@:4}"
}

# assert_info STORE JQ_CONDITION
assert_info() {
    assert_json "$2" "$prof" info --format json "$1"
}

# assert_mpi_state STORE STATE [REGEX_FOR_REASON_AND_REMEDY]
assert_mpi_state() {
    assert_info "$1" "[.sources[] | select(.name == \"mpi\")] | length > 0 and
        all(.state == \"$2\" and (.reason + \"; \" + .remedy | test(\"${3-}\")))"
}

# assert_ranks STORE JSON_LIST
assert_ranks() {
    assert_info "$1" ".complete and .dropped == 0 and ([.parts[].rank] | unique) == $2"
    [[ $(find "$1" -maxdepth 1 -name 'run-*' | wc -l) == 1 ]] || fail "$1 has more than one run"
}

# assert_as_expected STORE [RANK...]
# The store has exactly the messages that the program wrote down, and each request has both ends.
assert_as_expected() {
    local expected=("${@:2}")
    expected=("${expected[@]/#/expected.}")
    ((${#expected[@]})) || expected=(expected.*)
    "$helpers/dump" "$1" >dump
    assert_matches dump '^message '
    diff <(sort "${expected[@]}") <(grep '^message ' dump | sort) || fail "$1 has other messages"
    awk '$1 == "request" { open[$2] += $3 == "posted" ? 1 : -1 }
        END { for (request in open) if (open[request]) { print request; exit 1 } }' dump ||
        fail "a request has only one end"
    assert_info "$1" '.losses.extra_end == 0 and .losses.missing_end == 0'
    rm expected.*
}

# skip_if_unsupported OUTPUT
skip_if_unsupported() {
    if grep -q '^unsupported: ' "$1"; then
        skip "$name" "$(sed -n 's/^unsupported: //p' "$1")"
    fi
}

# With concurrent calls, the adapter looks at the arguments before a call, and otherwise after it.
check_scenario() {
    for start in multiple single; do
        run_linked $start 3 linked "$case" $start >out
        skip_if_unsupported out
        assert_ranks $start '[0, 1, 2]'
        assert_as_expected $start
    done
}

check_blocking() {
    check_scenario
    assert_calls "$prof" single MPI_Probe 3
    assert_calls "$prof" single MPI_File_write_at_all 3
    assert_calls "$prof" single MPI_Finalize 3
}

check_threads() {
    run_linked s 2 linked threads multiple
    assert_as_expected s
}

check_errors() {
    for start in multiple single; do
        "$MPIEXEC" -n 2 "$programs/plain" errors $start >bare
        assert_matches bare '^waiting, persistent 1, ignored 1: [1-9]'
        run_linked $start 2 linked errors $start >recorded
        diff bare recorded || fail "the program sees other errors with prof"
    done
    assert_matches bare '^call 4, persistent 1, ignored 1: [1-9]'
    assert_calls "$prof" single MPI_Waitall 8
}

check_sessions() {
    local status=0
    run_linked s 2 sessions 2>err || status=$?
    ((status != 77)) || skip "$name" "this MPI is older than MPI 4"
    ((status == 0)) || fail "the job ended with $status: $(cat err)"
    for communicator in first second; do
        echo "message 1 MPI_Send send whole peer 0 tag 5 sent 4 received 0 in $communicator"
        echo "message 0 MPI_Recv receive whole peer 1 tag 5 sent 0 received 4 in $communicator"
    done >expected.all
    assert_as_expected s
    assert_ids_agree
    assert_calls "$prof" s MPI_Session_init 4
    assert_calls "$prof" s MPI_Session_finalize 4
    assert_calls "$prof" s MPI_Comm_create_from_group 4
    assert_info s '.metadata | has("mpi.library")'
}

check_spawn() {
    need_preloading
    # Open MPI's shared memory does not reach another job.
    export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo
    "$MPIEXEC" -n 1 "$prof" run --mpi -o s -- "$programs/plain" spawning >out
    if grep -q '^unsupported: ' out; then
        "$MPIEXEC" -n 1 "$programs/plain" spawning >bare
        skip_if_unsupported bare
        fail "spawning fails only under prof"
    fi
    assert_as_expected s
    assert_calls "$prof" s MPI_Comm_spawn 1
    assert_calls "$prof" s MPI_Comm_spawn_multiple 1
}

check_freed_unseen() {
    [[ -z $SANITIZE ]] || skip "$name" "a sanitizer holds on to memory that is freed"
    run_linked s 1 linked freed_unseen
    assert_calls "$prof" s MPI_Irecv 100000
}

# Reads what assert_as_expected left.
assert_ids_agree() {
    awk '$1 == "communicator" { print $3, $4 }' dump | sort -u >ids
    [[ -z $(cut -d ' ' -f 1 ids | uniq -d) ]] || fail "ranks disagree on an id: $(cat ids)"
    [[ -z $(cut -d ' ' -f 2 ids | sort | uniq -d) ]] || fail "an id is shared: $(cat ids)"
}

check_communicators() {
    check_scenario
    assert_ids_agree
    assert_matches dump '^communicator 0 shuffled [0-9]+ rank 2 of 3\+0 members 1 2 0$'
    assert_matches dump '^communicator 1 pair [0-9]+ rank 1 of 2\+0 members 2 1$'
    assert_matches dump '^communicator 1 bridge [0-9]+ rank 0 of 1\+2 members 1 0 2$'
}

assert_fortran() {
    assert_as_expected "$1"
    assert_calls "$prof" "$1" MPI_Init 3
    assert_calls "$prof" "$1" MPI_Sendrecv_replace 3
}

check_fortran() {
    need_fortran
    for binding in include module f08; do
        run_linked "$binding" 3 "${binding}_linked"
        assert_fortran "$binding"
    done
}

check_fortran_preloaded() {
    need_fortran
    need_preloading
    for program in include_plain module_plain f08_plain f08_linked; do
        "$MPIEXEC" -n 3 "$prof" run --mpi -o "$program" -- "$programs/$program"
        assert_fortran "$program"
    done
}

check_preloaded() {
    need_preloading
    "$MPIEXEC" -n 3 "$prof" run --mpi -o plain -- "$programs/plain" requests
    assert_ranks plain '[0, 1, 2]'
    assert_as_expected plain
    # With two copies of the adapter, and two sessions on one store.
    TEST_STORE=twice "$MPIEXEC" -n 3 "$prof" run --mpi -o twice -- "$programs/linked" ring
    assert_ranks twice '[0, 1, 2]'
    assert_as_expected twice
}

check_launched() {
    need_preloading
    "$prof" run --mpi -o s -- "$MPIEXEC" -n 1 "$programs/plain" ring : \
        -n 2 "$programs/plain" ring
    assert_ranks s '[0, 1, 2]'
    assert_info s '.processes == 3 and (.metadata | has("mpi.library"))'
    assert_mpi_state s available
    assert_as_expected s
}

# shellcheck disable=SC2016 # the inner shells expand these
check_script() {
    need_preloading
    "$MPIEXEC" -n 2 "$prof" run --mpi -o s -- sh -c '/bin/true; exec "$0" ring' "$programs/plain"
    assert_ranks s '[0, 1]'
    assert_as_expected s
    # But two of prof run in one job are two runs.
    "$MPIEXEC" -n 2 sh -c '"$0" run -o two -- sh -c "exec true"; "$0" run -o two -- true' "$prof"
    assert_json '.processes == 2' "$prof" info --format json --run 2 two
    [[ $(find two -maxdepth 1 -name 'run-*' | wc -l) == 2 ]] || fail "there are not two runs"
}

# The launcher takes two loopback addresses for other nodes, which talk by TCP.
check_other_nodes() {
    need_preloading
    [[ $("$MPIEXEC" --version) == *"Open"@( MPI|RTE)") 4."* ]] || skip "$name" "it needs Open MPI 4"
    export OMPI_MCA_plm=rsh OMPI_MCA_plm_rsh_agent=$source/tests/mpi/remote_shell.sh
    export OMPI_MCA_plm_rsh_no_tree_spawn=1 OMPI_MCA_if_base_do_not_resolve=1 OMPI_MCA_rtc=^hwloc
    export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo
    local job=("$MPIEXEC" --host "127.0.0.2:2,127.0.0.3:2" -n 4 "$programs/plain" ring)
    "$prof" run --mpi --mpi-align on -o s -- "${job[@]}"
    assert_ranks s '[0, 1, 2, 3]'
    assert_as_expected s
    # One measurement for each node.
    awk '$1 == "offset" { seen[$2] = seen[$2] " " $3 " " $5 }
        END { exit !(seen[0] == seen[1] && seen[2] == seen[3] && seen[0] != seen[2]) }' dump ||
        fail "the offsets are not by node: $(grep ^offset dump)"
    OMPI_MCA_mca_base_env_list=HOME "$prof" run --mpi -o listed -- "${job[@]}"
    assert_ranks listed '[0, 1, 2, 3]'
}

check_foreign_mpi() {
    need_preloading
    local call='^from 1 200000002 -3 4 to 5 600000006 -7 8 900000009 end$'
    "$prof" run --mpi -o s -- "$helpers/foreign" >out
    assert_matches out "$call"
    assert_mpi_state s unavailable 'libforeign_mpi.so.*; use an MPI'
    # One extension has an MPI to itself, and another has the real one.
    "$MPIEXEC" -n 1 "$prof" run --mpi -o both -- "$helpers/opener" "$helpers/libforeign_user.so" \
        "$programs/libextension.so" "$helpers/libforeign_user.so" >out
    [[ $(grep -cE "$call" out) == 2 ]] || fail "the calls did not arrive: $(cat out)"
    assert_calls "$prof" both MPI_Init_thread 1
}

# shellcheck disable=SC2016 # the inner shell expands it
check_child_processes() {
    need_preloading
    [[ $family != other ]] || skip "$name" "the adapter links an MPI of neither family"
    "$prof" run --mpi -o s -- sh -c 'cat /proc/$$/maps; true' >maps
    assert_matches maps '/libprof-mpi\.so$'
    if grep /libmpi maps; then
        fail "a shell has loaded MPI"
    fi
}

check_opened_later() {
    need_preloading
    local command=("$helpers/opener" "$programs/libextension.so")
    "$MPIEXEC" -n 2 "${command[@]}" >bare
    "$MPIEXEC" -n 2 "$prof" run --mpi -o s -- "${command[@]}" >recorded
    diff bare recorded || fail "the program finds other functions with prof"
    "$helpers/dump" s >dump
    assert_matches dump '^message 1 MPI_Bcast(_c)? broadcast whole peer 0 tag -1 sent 0 received 4 '
    assert_calls "$prof" s MPI_Finalize 2
}

check_python() {
    need_preloading
    local python=/usr/bin/python3
    [[ $("$MPIEXEC" -n 2 $python -c 'from mpi4py import MPI; print(MPI.COMM_WORLD.size)' 2>&1) == 2* ]] ||
        skip "$name" "$python has no mpi4py for this MPI"
    "$MPIEXEC" -n 2 "$prof" run --mpi -o s -- $python "$source/tests/mpi/programs/exchange.py"
    "$helpers/dump" s >dump
    assert_matches dump '^message 1 MPI_Recv(_c)? receive whole peer 0 tag 3 sent 0 received 24 '
    assert_matches dump '^message 1 MPI_Bcast(_c)? broadcast whole peer 0 '
}

check_constructors() {
    need_preloading
    "$MPIEXEC" -n 2 "$prof" run --mpi -o s -- "$programs/constructed"
    for call in Init Bcast Barrier Allreduce Finalize; do
        assert_calls "$prof" s MPI_$call 2
    done
}

check_by_handle() {
    need_preloading
    "$MPIEXEC" -n 2 "$prof" run --mpi -o s -- "$helpers/by_handle" "$programs/libextension.so"
    assert_mpi_state s unavailable 'none of its calls was seen'
    assert_json 'any(.findings[]; .name == "mpi" and .severity == "warning")' \
        "$prof" report --format json s
}

# assert_both_saw STORE
assert_both_saw() {
    [[ $(<out) == $'10 barriers\n10 barriers' ]] || fail "the other tool printed: $(cat out)"
    assert_as_expected "$1"
    assert_calls "$prof" "$1" MPI_Finalize 2
}

# shellcheck disable=SC2016 # the inner shell expands these
check_other_tools() {
    run_linked own 2 own_wrappers ring >out
    assert_both_saw own
    need_preloading
    local tool=$programs/libtool.so
    for order in '$0:$LD_PRELOAD' '$LD_PRELOAD:$0'; do
        rm -rf s
        "$MPIEXEC" -n 2 "$prof" run --mpi -o s -- \
            sh -c "LD_PRELOAD=$order"' exec "$1" ring' "$tool" "$programs/plain" >out
        assert_both_saw s
    done
    TEST_STORE=linked "$MPIEXEC" -n 2 env LD_PRELOAD="$tool" "$programs/linked" ring >out
    assert_both_saw linked
}

check_init_unseen() {
    run_linked s 2 linked ring unseen
    assert_as_expected s
    assert_mpi_state s degraded MPI_Init
}

check_no_adapter() {
    need_preloading
    "$MPIEXEC" -n 3 "$prof" run -o s -- true
    assert_ranks s '[0, 1, 2]'
    "$prof" export --to csv -o records.csv s
    [[ $(column_of records.csv process rank_count) == $'3\n3\n3' ]] || fail "the size is not known"
}

check_filter() {
    # The ranks that do not record still take part in measuring.
    TEST_SETTINGS='mpi-align = on' PROF_RANKS=' 0 , 3- ' run_linked s 4 linked ring
    assert_ranks s '[0, 3]'
    assert_info s '.metadata["prof.ranks"] == "0 , 3-" and .metadata["mpi.clocks"] == "aligned"'
    assert_as_expected s 0 3
    assert_json '.rank_count == 4 and .missing_ranks == []' "$prof" report --format json s
    if "$prof" run --ranks 3-1 -o bad -- true 2>err; then
        fail "a backward range was taken"
    fi
    assert_matches err "is '3-1', but must be a list of ranks"
    [[ -z $SANITIZE ]] || return 0
    "$prof" run --mpi --ranks 1-:2 -o odd -- "$MPIEXEC" -n 4 "$programs/plain" ring
    assert_ranks odd '[1, 3]'
    assert_as_expected odd 1 3
}

# assert_measurements STORE COUNT_FOR_RANK_1
assert_measurements() {
    "$helpers/dump" "$1" >dump
    [[ $(grep -c '^offset 1 ' dump) == "$2" ]] || fail "$1 has not $2 measurements: $(grep ^offset dump)"
}

# A rank without the adapter would hang the job, or catch a message, if the adapter sent any.
check_partial() {
    local plain=$programs/plain linked=$programs/linked
    TEST_STORE=first "$MPIEXEC" -n 1 "$plain" ring : -n 2 "$linked" ring
    assert_as_expected first 1 2
    PROF_MPI_ALIGN=auto TEST_STORE=last "$MPIEXEC" -n 2 "$linked" ring : -n 1 "$plain" ring
    assert_as_expected last 0 1
    assert_measurements first 0
    assert_measurements last 0
}

check_measured() {
    PROF_MPI_ALIGN=' On' run_linked variable 2 linked mixed_names
    assert_measurements variable 2
    assert_info variable '.metadata["mpi.clocks"] == "aligned"'
    TEST_SETTINGS='mpi-align = on' run_linked setting 4 linked overlapping_copies
    assert_measurements setting 2
    TEST_SETTINGS='mpi-align = off' PROF_MPI_ALIGN=on run_linked overruled 2 linked ring
    assert_measurements overruled 0
    # This one asks for a measurement, and stops its session before MPI_Finalize.
    PROF_MPI_ALIGN=on run_linked asked 2 summary >/dev/null
    assert_measurements asked 2
}

# column_of CSV KIND COLUMN...
column_of() {
    awk -F , -v kind="$2" -v wanted="${*:3}" '
        NR == 1 { count = split(wanted, names, " "); for (i = 1; i <= NF; i++) at[$i] = i }
        $1 == kind { for (i = 1; i <= count; i++) printf "%s%s", $at[names[i]], i < count ? " " : "\n" }
    ' "$1"
}

# early_receives STORE
# Prints how many receives the export has, and how many of them end before their send begins.
early_receives() {
    "$prof" export --to csv -o records.csv "$1"
    column_of records.csv message operation rank peer tag start_ns end_ns | awk '
        $1 == "send" { begun[$2, $3, $4] = $5 }
        $1 == "receive" { ended[$3, $2, $4] = $6 }
        END { for (pair in ended) { all++; early += !(pair in begun) || ended[pair] < begun[pair] }
              print all, early }'
}

# run_skewed STORE
# Rank 1 passes the time on to rank 3. The drifts come to a millisecond.
run_skewed() {
    local talk=("$programs/linked" long_talk)
    TEST_STORE=$1 "$MPIEXEC" -n 1 env SKEW_SECONDS=50 "${talk[@]}" : -n 1 "${talk[@]}" : \
        -n 1 env SKEW_SECONDS=7000 SKEW_PPM=600 "${talk[@]}" : \
        -n 1 env SKEW_SECONDS=300 SKEW_PPM=-600 "${talk[@]}"
}

check_skew() {
    local all early
    PROF_MPI_ALIGN=on run_skewed aligned
    read -r all early < <(early_receives aligned)
    ((all == 720 && early == 0)) || fail "$early of $all receives end before their send begins"
    assert_json 'all(.findings[]; .kind != "early_receives")' "$prof" report --format json aligned
    assert_measurements aligned 2
    awk '$1 == "offset" && $2 == 1 && ($3 + 50e9) ^ 2 > $5 ^ 2 { exit 1 }' dump ||
        fail "an offset is further from 50 s than its error allows: $(grep '^offset 1' dump)"

    run_skewed unmeasured
    read -r all early < <(early_receives unmeasured)
    ((all == 720 && early == 0)) || fail "$early of $all receives end before their send begins"
    assert_info unmeasured '.clocks | .count == 4 and .method == "messages"'
}

check_abort() {
    local status=0
    run_linked s 3 linked aborting 2>err || status=$?
    ((status == 7)) || fail "the job ended with $status: $(cat err)"
    assert_info s '.processes == 3 and (.complete | not) and .metadata["mpi.abort"] == "7"'
    assert_calls "$prof" s MPI_Sendrecv 30
    assert_calls "$prof" s MPI_Abort 1
    "$helpers/dump" s >dump
    assert_matches dump '^message 1 MPI_Send send whole peer 0 tag 99 '
}

# The ranks that are killed have no time to flush, but their rings outlive them.
check_abort_preloaded() {
    need_preloading
    local status=0
    PROF_FLUSH_INTERVAL=60s "$prof" run --mpi -o s -- "$MPIEXEC" -n 3 "$programs/plain" aborting \
        2>err || status=$?
    ((status == 7)) || fail "the job ended with $status: $(cat err)"
    assert_info s '.metadata["mpi.abort"] == "7"'
    assert_calls "$prof" s MPI_Sendrecv 30
}

# assert_summary_is_report STORE RANKS
assert_summary_is_report() {
    run_linked "$1" "$2" summary | jq --slurp 'sort_by(.name)' >summary.json
    assert_matches summary.json '"only in 1 of 3"'
    "$prof" report --format json "$1" | jq '[.regions + .region_ranks | group_by(.name)[] | add |
        {name, calls, total_ns, min_ns, mean_ns, max_ns, slowest_rank}]' >report.json
    diff summary.json report.json || fail "the summary is not what the report says"
}

check_summary() {
    # MPICH's ranks spin while they wait, so many take long on few cores.
    local ranks=16
    [[ $family == openmpi ]] || ranks=5
    assert_summary_is_report all $ranks
    assert_ranks all "[range($ranks)]"
    PROF_RANKS=1-3 assert_summary_is_report some 5
}

check_report_together() {
    run_linked s 2 linked ring
    "$prof" report --format json s >alone
    "$MPIEXEC" -n 2 "$prof" report --mpi --format json s >together
    cmp alone together || fail "two ranks report something else than one process"
}

check_example() {
    [[ -x $build/examples/mpi/halo ]] || skip "$name" "the examples are not built"
    "$MPIEXEC" -n 4 "$build/examples/mpi/halo" >out
    assert_matches out '^relax +400 '
    assert_calls "$prof" halo.prof MPI_Isend 800
    assert_ranks halo.prof '[0, 1, 2, 3]'
}

check_installed() {
    need_commands "$name" pkg-config
    [[ -z $SANITIZE ]] || skip "$name" "a sanitized library needs the compiler that built it"
    "$CMAKE" --install "$build" --prefix "$PWD/prefix" >/dev/null
    local package flags example=$source/examples/mpi
    package=$(find prefix -name prof-mpi.pc)
    [[ -n $package ]] || skip "$name" "this build has no install rules"
    read -ra flags < <(PKG_CONFIG_PATH=${package%/*} pkg-config --static --cflags --libs prof-mpi)
    "$MPICC" "$example"/*.c "${flags[@]}" -o by_pkg_config

    # MPI comes first on the linker's command line here, and last above.
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.16)
project(halo C)
find_package(MPI REQUIRED)
find_package(prof REQUIRED COMPONENTS mpi)
add_executable(by_cmake "$example/main.c" "$example/slab.c")
target_link_libraries(by_cmake PRIVATE MPI::MPI_C prof::mpi)
END
    "$CMAKE" -B consumer -DCMAKE_PREFIX_PATH="$PWD/prefix" -DMPI_C_COMPILER="$MPICC" >/dev/null
    "$CMAKE" --build consumer >/dev/null
    for program in ./by_pkg_config consumer/by_cmake; do
        "$MPIEXEC" -n 2 $program s >/dev/null
        assert_calls prefix/bin/prof s MPI_Waitall 200
    done
    "$MPIEXEC" -n 2 prefix/bin/prof run --mpi -o s -- "$programs/plain" ring
    assert_as_expected s
}

need_commands "$name" "$MPIEXEC"
if declare -F "check_$case" >/dev/null; then
    "check_$case"
else
    check_scenario
fi
