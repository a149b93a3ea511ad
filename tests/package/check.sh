#!/usr/bin/env bash
# Usage: check.sh WAY SOURCE_FOLDER BUILD_FOLDER
# Gets prof in one way, builds consumer/ against it outside the checkout, and checks the recording.
# CMakeLists.txt sets the variables in capitals.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
way=$1
source=$2
build=$3
archive=$build/tests/package/prof.tar.gz

# assert_records PROGRAM PROF_COMMAND DATA_FILE
assert_records() {
    rm -rf run.prof
    "$1" run.prof
    assert_whole "$2" run.prof
    assert_json '[.regions[] | {(.name): .calls}] | add ==
        {main: 1, work: 1000, often: 750, seldom: 250}' "$2" report --format json run.prof
    compgen -G "run.prof/*/*/$3" >/dev/null || fail "the store has no $3"
}

# build_with_cmake SOURCE_FOLDER BUILD_FOLDER CMAKE_OPTION...
build_with_cmake() {
    "$CMAKE" -S "$1" -B "$2" "${@:3}"
    "$CMAKE" --build "$2" --parallel "$(nproc)"
}

# check_cmake_consumer PROF_COMMAND DATA_FILE CMAKE_OPTION...
check_cmake_consumer() {
    build_with_cmake consumer consumer-build "${@:3}"
    assert_records consumer-build/consumer "$1" "$2"
    assert_records consumer-build/consumer_of_library "$1" "$2"
}

# check_pkg_config_consumer PREFIX DATA_FILE
check_pkg_config_consumer() {
    local flags option
    PKG_CONFIG_PATH=$(dirname "$(find "$1" -name prof.pc)")
    export PKG_CONFIG_PATH
    for option in --static --libs; do
        read -ra flags <<<"$(pkg-config "$option" --cflags --libs prof)"
        "$CC" consumer/main.c consumer/work.c "${flags[@]}" -o program
        assert_records ./program "$1/bin/prof" "$2"
    done
    "$CC" -shared -fPIC -Wl,-z,defs consumer/work.c "${flags[@]}" -o libwork.so
    "$CC" consumer/main.c "${flags[@]}" "$scratch/libwork.so" -o program
    assert_records ./program "$1/bin/prof" "$2"
}

make_package() {
    "$CPACK" --config "$build/CPackConfig.cmake" -G "$1" -B "$scratch/package"
}

# The other tests share it, since compressing takes most of their time.
check_archive() {
    rm -f "$archive"
    make_package TGZ
    mv package/*.tar.gz "$archive"
}

unpack_archive() {
    mkdir prefix
    tar -xzf "$archive" -C prefix --strip-components 1
    # Whatever still pointed into the checkout would work here, and nowhere else.
    if grep -rIF -e "$source/" -e "$build/" prefix; then
        fail "the package refers to the checkout"
    fi
}

check_find_package() {
    unpack_archive
    check_cmake_consumer prefix/bin/prof "$data_file" -DCMAKE_PREFIX_PATH="$scratch/prefix"
    assert_matches consumer-build/CMakeCache.txt "^prof_DIR:PATH=$scratch/prefix/"
    assert_matches prefix/share/man/man1/prof.1 '^\.TH '
}

# read_flags PACKAGE
# Sets `flags` to what pkg-config gives for a package under prefix/.
read_flags() {
    local file
    file=$(find "$scratch/prefix" -name "$1.pc")
    read -ra flags <<<"$(PKG_CONFIG_PATH=${file%/*} pkg-config --cflags --libs "$1")"
}

assert_relaxes() {
    rm -rf fortran.prof
    "$1" >out
    assert_whole prefix/bin/prof fortran.prof
    assert_calls prefix/bin/prof fortran.prof sweep 100
}

check_fortran() {
    ((HAVE_FORTRAN)) || skip "package.$way" "built without the Fortran module"
    need_commands "package.$way" pkg-config
    unpack_archive
    cp -r "$source/tests/package/fortran" .
    cp "$source/examples/fortran/relax.f90" fortran
    build_with_cmake fortran fortran-build -DCMAKE_PREFIX_PATH="$scratch/prefix"
    assert_relaxes fortran-build/relax

    local flags
    read_flags prof-fortran
    "$FC" fortran/relax.f90 "${flags[@]}" -o with_pkg_config
    assert_relaxes ./with_pkg_config

    # As a user of another compiler would.
    read_flags prof
    "$FC" prefix/include/prof/fortran/prof.f90 fortran/relax.f90 "${flags[@]}" -o from_source
    assert_relaxes ./from_source
}

# assert_run_records REGION COUNT ARGUMENT_OF_PROF_RUN...
assert_run_records() {
    rm -rf run.prof
    prefix/bin/prof run -o run.prof "${@:3}" >out
    assert_json "[.regions[] | select(.name | startswith(\"$1\")) | .calls] | add == $2" \
        prefix/bin/prof report --format json run.prof
}

check_components() {
    ((HAVE_ROCTX)) || skip "package.$way" "built without the ROCTx library"
    need_commands "package.$way" pkg-config "${CXX:-c++}"
    unpack_archive
    cp -r "$source/tests/package/components" .
    cp "$source"/examples/{analysis/slowest.c,cpp/sorting.cpp,roctx/roctx.c,openmp/openmp.c} components
    build_with_cmake components built -DCMAKE_PREFIX_PATH="$scratch/prefix" -DLIBOMP="$LIBOMP"
    built/sorting >out
    assert_calls prefix/bin/prof cpp.prof scramble 2
    assert_run_records 'newton step' 5 -- built/roctx

    built/slowest run.prof >out
    assert_matches out '^slowest: --from '

    local flags
    read_flags prof-analysis
    "$CC" components/slowest.c "${flags[@]}" -o with_pkg_config
    ./with_pkg_config run.prof | diff out -
    read_flags prof-roctx
    "$CC" components/roctx.c "${flags[@]}" -o with_pkg_config
    assert_run_records 'newton step' 5 --roctx -- ./with_pkg_config

    if ((HAVE_OMPT)) && [[ -f $LIBOMP ]]; then
        export OMP_NUM_THREADS=2
        assert_run_records 'omp parallel' 4 -- built/openmp
        "$CC" -c -fopenmp components/openmp.c
        read_flags prof-ompt
        "$CC" openmp.o "${flags[@]}" "$LIBOMP" -o with_pkg_config
        assert_run_records 'omp parallel' 4 -- ./with_pkg_config
        "$CC" openmp.o "$LIBOMP" -o unmodified
        assert_run_records 'omp parallel' 4 --openmp -- ./unmodified
    fi
}

check_pkg_config() {
    need_commands "package.$way" pkg-config
    unpack_archive
    check_pkg_config_consumer "$scratch/prefix" "$data_file"
}

check_deb() {
    need_commands "package.$way" dpkg-deb dpkg-shlibdeps file pkg-config
    make_package DEB
    dpkg-deb --field package/*.deb Depends >depends
    assert_matches depends 'libc6'
    if ((HAVE_LMDB)); then
        assert_matches depends 'liblmdb-dev'
    fi
    dpkg-deb --extract package/*.deb root
    check_cmake_consumer root/usr/bin/prof "$data_file" -DCMAKE_PREFIX_PATH="$scratch/root/usr"
    check_pkg_config_consumer "$scratch/root/usr" "$data_file"
}

# This gets the latest commit, without the changes that are not committed.
check_fetch_content() {
    need_commands "package.$way" git
    local commit
    if [[ ! -e $source/.git ]] || ! commit=$(git -C "$source" rev-parse HEAD); then
        skip "package.$way" "the source is not a git checkout"
    fi
    # prof asks for optimization, which would double the time of this build and is overruled.
    printf '#!/bin/sh\nexec "$@" -O0\n' >unoptimized
    chmod +x unoptimized
    CMAKE_GENERATOR=$GENERATOR check_cmake_consumer consumer-build/_deps/prof-build/bin/prof "$data_file" \
        -DPROF_GIT_URL="file://$source" -DPROF_GIT_TAG="$commit" -DPROF_WITH_LMDB="$HAVE_LMDB" \
        -DPROF_SECOND_MPI_C_COMPILER=OFF -DCMAKE_C_COMPILER_LAUNCHER="$scratch/unoptimized" \
        -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    assert_matches consumer-build/compile_commands.json ' -O2 .*/lib/capture/'

    # A subproject is a guest.
    assert_matches consumer-build/CMakeCache.txt '^CMAKE_BUILD_TYPE:STRING=$'
    local folder
    for folder in tests examples bench; do
        [[ ! -e consumer-build/_deps/prof-build/$folder ]] || fail "$folder/ was configured"
    done
}

check_without_lmdb() {
    need_commands "package.$way" pkg-config nm
    # The prefix is given late, and so differs from the one that configure knew.
    build_with_cmake "$source" prof-build -G "$GENERATOR" \
        -DPROF_WITH_LMDB=OFF -DCMAKE_BUILD_TYPE=Debug \
        -DCMAKE_C_FLAGS_DEBUG= -DPROF_BUILD_{TESTS,EXAMPLES,BENCH}=OFF \
        -DPROF_WITH_{MPI,OMPT,KOKKOS,ROCTX,FORTRAN}=OFF
    "$CMAKE" --install prof-build --prefix "$scratch/prefix"
    rm -rf prof-build

    nm --undefined-only "$(find prefix -name libprof.a)" prefix/bin/prof >undefined
    if grep -w 'mdb_[a-z_]*' undefined || grep -ri lmdb prefix --include '*.pc' --include '*.cmake'; then
        fail "LMDB is still needed"
    fi
    check_cmake_consumer prefix/bin/prof data.log -DCMAKE_PREFIX_PATH="$scratch/prefix"
    check_pkg_config_consumer "$scratch/prefix" data.log

    # Nor has it these adapters, and says so.
    assert_json '[.sources[] | select(.remedy // "" | test("PROF_WITH_(OMPT|KOKKOS|ROCTX)"))] |
        length == 3' prefix/bin/prof doctor --format json
    if "$CMAKE" -S "$source/tests/package/components" -B refused \
        -DCMAKE_PREFIX_PATH="$scratch/prefix" 2>errors; then
        fail "a missing component was found"
    fi
    assert_matches errors 'built without the component roctx'

    # Either build reads what the other one wrote.
    assert_records ./program "$build/bin/prof" data.log
    "$CMAKE" --install "$build" --prefix "$scratch/full"
    rm -rf consumer-build
    check_cmake_consumer prefix/bin/prof "$data_file" -DCMAKE_PREFIX_PATH="$scratch/full"
}

if [[ -n $SANITIZE ]]; then
    skip "package.$way" "a sanitized build is not for packaging"
fi
need_commands "package.$way" jq
data_file=data.log
if ((HAVE_LMDB)); then
    data_file=data.mdb
fi
cp -r "$source/tests/package/consumer" .
"check_$way"
