#!/usr/bin/env bash
# Usage: check.sh CASE SOURCE_FOLDER BUILD_FOLDER
# Runs OpenMP programs on LLVM's runtime. CMakeLists.txt sets the variables in capitals.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
case=$1
source=$2
build=$3
prof=$build/bin/prof
programs=$source/tests/openmp/programs
export OMP_WAIT_POLICY=passive OMP_CANCELLATION=true KMP_WARNINGS=off KMP_TEAMS_THREAD_LIMIT=8
unset OMP_TOOL OMP_TOOL_LIBRARIES OMP_THREAD_LIMIT OMP_DYNAMIC

# For jq. Names are without their places; `under` lists the regions that directly enclose one.
# shellcheck disable=SC2016 # jq expands these
queries='
    def plain: sub("^(?<start>omp [a-z]+) .*"; "\(.start)");
    def named($name): map(select(.name | plain == $name));
    def calls($name): .regions | named($name) | map(.calls) | add;
    def under($name): .tree as $tree | [.tree | named($name)[] | .parent as $id |
        ($tree[] | select(.id == $id) | .name | plain) // "nothing"] | unique;'

holds() {
    assert_json "$queries $1" "$prof" report --tree --format json store
}

assert_balanced() {
    assert_json '.complete and .dropped == 0 and .losses.extra_end == 0 and
        .losses.missing_end == 0' "$prof" info --format json store
}

# record SCENARIO
# Runs it with the words in `way`, which end with the program.
record() {
    rm -rf store
    "${way[@]}" "$1" "${own_store[@]}"
    assert_balanced
}

check_scenarios() {
    record constructs
    holds 'calls("omp parallel") == 3 and calls("omp critical") == 3 and calls("in for") == 10'
    holds 'calls("omp barrier") >= 9 and calls("omp join") == 1'
    holds 'under("omp parallel") == ["nothing", "outside"] and under("in for") == ["omp for"]'
    holds '[under("in parallel", "in critical", "around single", "omp barrier")[]] | unique ==
        ["omp parallel"]'
    holds 'under("in section") - ["omp sections", "omp for"] == []'
    holds '(calls("omp single") // (.marks | named("omp single") | map(.calls) | add)) == 2'
    holds '[.regions[], .ranges[] | select(.category == "openmp.wait") | .name | plain] | unique
        == ["omp barrier", "omp critical", "omp join"]'

    # Were the time between the rounds taken for waiting, a wait would outlast its round.
    record imbalance
    # shellcheck disable=SC2016 # jq expands this
    holds '(.regions | named("round")[0].max_ns) as $round | .ranges | named("omp join")[0] |
        .calls == 4 and .max_ns > 25e6 and .max_ns <= $round'

    record tasks
    holds 'calls("omp task") == 465 and calls("in task") == 465 and calls("omp taskwait") == 232'
    holds 'under("in task") == ["omp task"] and under("omp taskwait") == ["omp task"]'
    holds '.regions | named("omp task") | all(.category == "openmp.task")'

    record untied
    holds 'calls("in task") == 4000 and calls("omp task") >= 2000'
    holds 'under("in task") == ["omp task"] and under("in parallel") == ["omp parallel"]'

    record late_tasks
    holds 'calls("omp task") == 20 and under("in task") == ["omp task"]'
    holds '.ranges | named("omp join")[0].calls == 22'

    record nested
    holds 'calls("innermost") == 80 and calls("in parallel") == 40 and calls("omp teams") == 2'
    holds '[.tree | named("in parallel")[].depth] | unique == [1]'
    holds '[.tree | named("innermost")[].depth] | unique == [2, 3]'

    record cancelled
    holds 'calls("in parallel") == 3 and under("in parallel") == ["omp parallel"]'

    record locks
    holds 'under("in parallel") == ["omp parallel"]'
    holds '.ranges | named("omp lock") | map(.max_ns) | max > 10e6'

    record errno
    holds 'calls("kept") == 1'

    record small_stack
    holds 'calls("omp parallel") == 2'
}

# compile COMPILER OPTION...
# Builds the scenarios as the program `scenarios`, which has libprof.a but not the adapter.
compile() {
    need_commands "openmp.$case" "$1"
    local lmdb=()
    if nm --undefined-only "$build/lib/libprof.a" | grep -w mdb_env_open >/dev/null; then
        lmdb=(-llmdb)
    fi
    "$@" -O1 -fopenmp -I "$source/include" "$programs/scenarios.c" "$build/lib/libprof.a" \
        "${lmdb[@]}" -lm -ldl -o scenarios
}

need_libomp() {
    [[ -f $LIBOMP ]] || skip "openmp.$case" "libomp is not on the loader's path"
}

run=("$prof" run -o store --openmp --)
own_store=()

check_linked() {
    way=("$LINKED")
    own_store=(store)
    check_scenarios
    [[ -z $SANITIZE ]] || return 0

    # Linked and offered, with a session of its own and one of prof run: still once.
    way=("${run[@]}" "$LINKED")
    record constructs
    holds 'calls("omp parallel") == 3 and calls("in for") == 10'
    assert_json '.processes == 1' "$prof" info --format json store
}

check_clang() {
    compile clang -g
    way=("${run[@]}" ./scenarios)
    check_scenarios

    # Its own session, and no prof run.
    way=(env "OMP_TOOL_LIBRARIES=$build/lib/prof/libprof-ompt.so" ./scenarios)
    own_store=(store)
    record constructs
    holds 'calls("omp parallel") == 3 and under("in single") == ["omp single"]'
}

check_gcc() {
    need_libomp
    compile gcc -g
    way=(env "LD_PRELOAD=$LIBOMP" "${run[@]}" ./scenarios)
    check_scenarios
    assert_json '.sources[] | select(.name == "openmp") | .state == "available"' \
        "$prof" info --format json store
}

check_gfortran() {
    need_libomp
    need_commands "openmp.$case" gfortran
    gfortran -g -fopenmp "$programs/workshare.f90" -o workshare
    LD_PRELOAD=$LIBOMP "${run[@]}" ./workshare
    assert_balanced
    holds 'calls("omp parallel") == 3 and calls("omp for") == 3 and calls("omp barrier") == 6'
}

check_libgomp() {
    local told='.sources[] | select(.name == "openmp") | .state == "unavailable" and
        (.reason | test("libgomp")) and (.remedy | test("LD_PRELOAD=libomp"))'
    compile gcc
    "${run[@]}" ./scenarios constructs 2>errors
    assert_matches errors 'libgomp.*LD_PRELOAD=libomp'
    assert_json "$told" "$prof" info --format json store
    holds 'calls("omp parallel") == null and calls("in for") == 10'

    gcc -DOPENER "$programs/constructor.c" -ldl -o opener
    gcc -fopenmp -shared -fPIC "$programs/constructor.c" -o libteam.so
    "${run[@]}" ./opener ./libteam.so 2>errors
    assert_json "$told" "$prof" info --format json store
}

check_names() {
    way=("${run[@]}" ./scenarios)
    compile clang -s
    record constructs
    holds 'any(.regions[].name; test("^omp parallel scenarios[+]0x[0-9a-f]+$"))'
    ((HAVE_ELFUTILS)) || skip "openmp.$case" "built without elfutils"

    compile clang
    record constructs
    holds 'any(.regions[].name; test("^omp parallel constructs[+]0x[0-9a-f]+$"))'

    local construct line
    for option in -pie -no-pie; do
        compile clang -g -fPIE "$option"
        record constructs
        for construct in parallel for barrier critical; do
            line=$(grep -n "at: $construct " "$programs/scenarios.c" | cut -d : -f 1)
            assert_calls "$prof" store "omp $construct scenarios.c:$line" 3
        done
    done

    record descriptors
    holds 'calls("none taken") == 1 and any(.regions[].name; test("^omp parallel scenarios.c:"))'
}

check_loading() {
    need_commands "openmp.$case" clang
    clang -DOPENER "$programs/constructor.c" -ldl -o opener
    clang -g -fopenmp -shared -fPIC "$programs/constructor.c" -o libteam.so
    timeout 30 "${run[@]}" ./opener ./libteam.so
    assert_balanced
    holds 'calls("omp critical") == 1'
    ((!HAVE_ELFUTILS)) || holds 'any(.regions[].name; startswith("omp critical constructor.c:"))'

    OMP_TOOL=disabled "${run[@]}" ./opener ./libteam.so 2>errors
    assert_matches errors 'unset OMP_TOOL'
    OMP_TOOL_LIBRARIES=other.so "${run[@]}" true 2>errors
    assert_matches errors 'other.so is left out'
    assert_json '.sources[] | select(.name == "openmp") | .state != "unavailable"' \
        "$prof" doctor --format json

    mkdir -p bare/bin bare/lib/prof
    cp "$prof" bare/bin
    cp "$build/lib/prof/libprof_preload.so" bare/lib/prof
    if bare/bin/prof run -o store --openmp -- true 2>errors; then
        fail "a missing adapter went unnoticed"
    fi
    assert_matches errors 'libprof-ompt.so.*PROF_WITH_OMPT'
}

check_example() {
    [[ -n $EXAMPLE ]] || skip "openmp.$case" "the examples are not built"
    OMP_NUM_THREADS=2 "${run[@]}" "$EXAMPLE" >out
    assert_matches out '^2262 primes below 20000$'
    assert_balanced
    holds 'calls("omp parallel") == 4 and calls("omp join") == 2'
}

# Sets `llvm` to an LLVM whose offload runtime has OMPT: $PROF_OFFLOAD_LLVM, or else Debian's 19.
# That is only unpacked, into the build folder, since its libomp conflicts with the default one.
need_offload_llvm() {
    local root=$build/tests/openmp/llvm-19 package
    llvm=${PROF_OFFLOAD_LLVM:-$root/usr/lib/llvm-19}
    [[ -z ${PROF_OFFLOAD_LLVM:-} && ! -d $root ]] || return 0
    need_commands "openmp.$case" apt-get dpkg-deb
    timeout 200 apt-get download clang-19 clang-tools-19 libclang-common-19-dev libclang-cpp19 \
        libllvm19 libomp-19-dev libomp5-19 lld-19 >download.log 2>&1 ||
        skip "openmp.$case" "apt-get could not download LLVM 19; set PROF_OFFLOAD_LLVM to one"
    for package in *.deb; do
        dpkg-deb --extract "$package" "$root.new"
    done
    mv "$root.new" "$root"
}

# The events of the store, as "kind|name|arguments".
list_events() {
    "$prof" export --format chrome -o - store |
        jq -r '.traceEvents[] | select((.name // "") | startswith("omp target")) |
            "\(.ph)|\(.name)|\(.args.device) \(.args.bytes)"' >events
}

# at LABEL
at() {
    echo "targets.c:$(grep -n "at: $1 " "$programs/targets.c" | cut -d : -f 1)"
}

check_target() {
    [[ $(uname -m) == x86_64 ]] || skip "openmp.$case" "it offloads to the x86-64 host"
    local llvm options
    need_offload_llvm
    export LD_LIBRARY_PATH=$llvm/lib:$llvm/../x86_64-linux-gnu OMP_TARGET_OFFLOAD=mandatory
    for options in "-O0 -fno-pic -no-pie" -O2; do
        # shellcheck disable=SC2086 # several options
        "$llvm/bin/clang" $options -g -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu \
            -L "$llvm/lib" "$programs/targets.c" -o targets
        rm -rf store
        "${run[@]}" ./targets
        assert_balanced
        assert_calls "$prof" store "omp target $(at loop)" 3
        assert_calls "$prof" store "omp target submit $(at loop)" 3
        assert_calls "$prof" store "omp target submit $(at nowait)" 1
        holds "[.tree[] | select(.name | test(\"^omp target.* $(at loop)\")) | .depth] == [0, 1]"
        holds ".regions[] | select(.name == \"omp target $(at loop)\").category == \"openmp.target\""
        list_events
        assert_matches events "^X\|omp target $(at loop)\|1 null$"
        assert_matches events "^X\|omp target submit $(at loop)\|1 null$"
        assert_matches events "^X\|omp target enter data $(at data)\|1 null$"
        assert_matches events "^X\|omp target alloc $(at data)\|1 8000$"
        assert_matches events "^X\|omp target copy to $(at data)\|1 8000$"
        assert_matches events "^X\|omp target update $(at update)\|1 null$"
        assert_matches events "^X\|omp target copy from $(at update)\|1 80$"
        assert_matches events "^X\|omp target exit data $(at data)\|1 null$"
        assert_matches events "^X\|omp target delete $(at data)\|1 null$"
        assert_matches events "^X\|omp target copy to .*\|0 16$"
    done
    check_amd_target
}

# The runtime starts HSA in a constructor. The simulated GPUs run no code, so results go unchecked.
check_amd_target() {
    local device=$build/tests/hsa/device
    [[ -f $device/libhsakmt.so.1 ]] || skip "openmp.$case" "AMD's part needs the simulated GPUs"
    # With -g, LLVM 19 crashes as it links the GPU's code.
    "$llvm/bin/clang" -O2 -gline-tables-only -DUNCHECKED -fopenmp --offload-arch=gfx90a -nogpulib \
        -L "$llvm/lib" "$programs/targets.c" -lomptarget.devicertl -o targets
    rm -r store
    LD_LIBRARY_PATH+=:$device "$prof" run -o store --openmp --gpu -- ./targets
    assert_balanced
    holds '[.kernels[] | select(.name | startswith("__omp_offloading")) | .calls] | sort == [1, 3]'
    local region
    for region in "submit $(at loop)" "submit $(at nowait)" "copy to $(at data)"; do
        holds ".regions[] | select(.name == \"omp target $region\").gpu_self_ns > 0"
    done
}

check_older_targets() {
    local state='.sources[] | select(.name == "openmp")'
    "$OLDER_RUNTIME" store plain
    assert_balanced
    assert_json "$state | .state == \"available\"" "$prof" info --format json store
    list_events
    assert_matches events '^X\|omp target\|2 null$'
    assert_matches events '^I\|omp target copy to\|2 4096$'
    assert_matches events '^I\|omp target submit\|2 null$'

    rm -r store
    "$OLDER_RUNTIME" store none 2>errors
    assert_matches errors 'does not report target constructs.*LLVM 19'
    assert_json "$state | .state == \"degraded\"" "$prof" info --format json store
}

need_commands "openmp.$case" jq
if [[ -n $SANITIZE && $case != linked && $case != older_targets ]]; then
    skip "openmp.$case" "a sanitized library cannot be preloaded"
fi
"check_$case"
