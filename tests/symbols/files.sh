#!/usr/bin/env bash
# Usage: files.sh CASE SYMBOLS_LIST BUILD_FOLDER
# The names that the files of real compilers give to each byte of their functions.
name=symbols.$1
symbols_list=$2
build=$3
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
need_commands "$name" gcc nm readelf objcopy

# list FILE [SYMBOL_REGEX [FILE_WITH_SYMBOLS]]
# Writes the distinct answers to "names".
list() {
    local start size id
    id=$(readelf -n "$1" 2>/dev/null | sed -n 's/.*Build ID: //p')
    nm -S "${3:-$1}" | grep -E "^\S+ \S+ [tTwW] .*${2:-}" | while read -r start size _; do
        # shellcheck disable=SC2046
        printf '%x\n' $(seq $((16#$start)) $((16#$start + 16#$size - 1)))
    done | env ${id:+"BUILD_ID=$id"} "$symbols_list" "$(realpath "$1")" | sort -u >names
    # elfutils keeps that of a .dwp package.
    [[ -f $1.dwp ]] || assert_rows '^holds a descriptor' 0
}

# assert_rows REGEX COUNT
# So many functions, by name and origin, match.
assert_rows() {
    local count
    count=$(sed 's/.*;//' names | sort -u | grep -cE -- "$1") || true
    ((count == $2)) || fail "$count rows match '$1', not $2, in:"$'\n'"$(cat names)"
}

write_inlining_program() {
    cat >app.c <<'END'
volatile int sink;
static inline __attribute__((always_inline)) void tiny(void) { sink = sink * 3; }
static __attribute__((noinline)) void inner(void) { tiny(); }
int main(void) { inner(); return 0; }
END
}

statics() {
    echo 'static __attribute__((noinline)) void shared(void) { sink = 1; }' >shared.h
    for file in a b; do
        cat >$file.c <<END
extern volatile int sink;
#include "shared.h"
static __attribute__((noinline)) void helper(void) { sink = '$file'; }
static inline __attribute__((always_inline)) void step(void) { sink += '$file'; }
void $file(void) { helper(); step(); shared(); }
END
    done
    echo 'volatile int sink; void helper(void) { sink = 2; } int main(void) { return 0; }' >main.c
    for debug in -g0 -g; do
        gcc -O1 $debug a.c b.c main.c -o app
        list app
        assert_rows '^helper \[a\.c\]\|' 1
        assert_rows '^helper \[b\.c\]\|' 1
        assert_rows '^helper\|' 1
    done
    assert_rows '^step\|' 2
    assert_rows '^shared' 1
}

clones() {
    cat >app.c <<'END'
volatile int sink;
#define DEFINE(kind, id, symbol) \
    kind void id(void) __asm__(symbol); \
    __attribute__((used)) kind void id(void) { sink = __LINE__; }
DEFINE(extern, a, "solve")
DEFINE(static, b, "solve.part.0")
DEFINE(static, c, "solve.constprop.0.isra.0.cold")
DEFINE(static, d, "pack.lto_priv.0")
DEFINE(static, e, "pack.lto_priv.1")
DEFINE(extern, f, "runtime.first")
DEFINE(extern, g, "runtime.second")
int main(void) { return 0; }
END
    gcc -O1 app.c -o app
    list app
    assert_rows '^solve' 1
    assert_rows '^pack' 2
    assert_rows '^runtime\.(first|second)\|' 2
}

lambdas() {
    need_commands "$name" g++
    cat >app.cpp <<'END'
volatile int sink;
template <class F> __attribute__((noinline)) void each(F f) { f(); }
int main() {
    each([] { sink = 1; });
    each([] { sink = 2; });
}
END
    g++ -O2 -g app.cpp -o app
    list app each
    assert_rows '^main::\{lambda at line 4\}::operator\(\)' 1
    assert_rows '^main::\{lambda at line 5\}::operator\(\)' 1
}

# check_openmp COMPILER
check_openmp() {
    cat >app.c <<'END'
volatile int sink;
__attribute__((noinline)) void light(int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) sink += 1;
}
__attribute__((noinline)) void heavy(int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) sink += 2;
#pragma omp parallel for
    for (int i = 0; i < n; i++) sink += 3;
}
int main(void) { light(5); heavy(15); }
END
    "$1" -O2 -g -fopenmp app.c -o app || skip "$name" "$1 has no OpenMP"
    list app omp
    assert_rows '^light \[OpenMP line 3\]' 1
    assert_rows '^heavy \[OpenMP line (7|9)\]' 2
    assert_rows . 3
    "$1" -O2 -fno-pie -no-pie -fopenmp app.c -o app
    list app omp
    assert_rows '^light \[OpenMP #[0-9]+\]' 1
    assert_rows '^heavy \[OpenMP #[0-9]+\]' 2
}

gcc_openmp() {
    check_openmp gcc
}

clang_openmp() {
    need_commands "$name" clang
    [[ $(uname -m) == x86_64 ]] || skip "$name" "parents are found only in x86-64 code"
    check_openmp clang
}

fortran() {
    need_commands "$name" gfortran
    cat >app.f90 <<'END'
module physics
contains
  subroutine advance(x)
    real :: x
    !$omp parallel
    x = 1
    !$omp end parallel
  end subroutine
end module
subroutine legacy(x)
  call helper
contains
  subroutine helper
    x = 2
  end subroutine
end subroutine
program model
  call legacy(x)
end program
END
    gfortran -g -fopenmp app.f90 -o app
    list app
    assert_rows '^(physics::advance|legacy|legacy::helper|model)\|' 4
    assert_rows '^physics::advance \[OpenMP line 5\]' 1
    objcopy --strip-debug app
    list app
    assert_rows '^physics::advance\|' 1
}

rust() {
    need_commands "$name" rustc
    ((HAVE_LIBIBERTY)) || skip "$name" "needs libiberty"
    cat >mesh.rs <<'END'
#![no_std]
pub struct Grid(u32);
impl Grid { #[inline(never)] pub fn refine(&self) -> u32 { self.0 ^ 7 } }
END
    rustc -O --crate-type lib --emit obj mesh.rs || skip "$name" "rustc has no toolchain"
    gcc -shared mesh.o -o libmesh.so
    list libmesh.so refine
    assert_rows '^<?mesh::Grid>?::refine\|' 1
}

mpi() {
    local adapter=$build/lib/prof/libprof-mpi.so
    [[ -f $adapter ]] || skip "$name" "needs the MPI adapter"
    list "$adapter" '(take|record|enter)_Barrier$'
    [[ $(cat names) =~ MPI_Barrier ]] || fail "no MPI_Barrier in: $(cat names)"
    ! grep -E '(take|record|enter)_' names || fail "a wrapper has its own name"
}

debuglink() {
    write_inlining_program
    mkdir .debug
    for id in sha1 none; do
        for place in app.dbg .debug/app.dbg; do
            gcc -O1 -g -Wl,--build-id=$id app.c -o whole
            objcopy --only-keep-debug whole $place
            objcopy --strip-all --add-gnu-debuglink=$place whole app
            list app inner whole
            assert_matches names '^inner;tiny\|'

            sed s/inner/other/g app.c | gcc -O1 -g -Wl,--build-id=$id -x c - -o $place
            list app inner whole
            assert_rows '^[^n]' 1
            assert_matches names '^\[app\]\|'
            assert_matches names '^note: .*app.dbg: .*another build'
            rm $place
        done
    done
}

split_dwarf() {
    write_inlining_program
    for version in 4 5; do
        gcc -O1 -gdwarf-$version -gsplit-dwarf -c app.c
        gcc app.o -o app
        list app inner
        assert_matches names '^inner;tiny\|'
        assert_rows '^note' 0
        ISOLATE=1 list app inner
        assert_matches names '^inner;tiny\|'
        rm app.dwo
        list app inner
        assert_matches names '^inner\|'
        assert_matches names '^note: .*app.dwo: it is missing'
    done
}

# dwz moves what two files have in common, such as the names of functions, into a third.
shared_dwarf() {
    need_commands "$name" dwz
    write_inlining_program
    # libdw refuses a shared file that has only strings.
    printf '#include <stdio.h>\nFILE stream;\n' >>app.c
    mkdir sub
    gcc -O1 -g app.c -o sub/app
    gcc -O1 -g -no-pie app.c -o sub/fixed
    dwz -m common -M ../common sub/app sub/fixed
    for program in sub/app sub/fixed; do
        list $program inner
        assert_matches names '^inner;tiny\|'
        ISOLATE=1 list $program inner
        assert_matches names '^inner;tiny\|'
        assert_rows '^note' 0
    done
    cp sub/fixed common
    list sub/app inner
    assert_matches names '^inner\|'
    assert_matches names '^note: .*common: .*another build'
}

# Fedora and RHEL keep the symbols of a stripped file compressed inside it.
mini_debug_info() {
    need_commands "$name" xz
    write_inlining_program
    gcc -O1 app.c -o whole
    objcopy --only-keep-debug whole mini
    xz mini
    objcopy --strip-all --add-section .gnu_debugdata=mini.xz whole app
    list app inner whole
    assert_matches names '^inner\|'
}

few_descriptors() {
    write_inlining_program
    gcc -O1 -g app.c -o whole
    objcopy --only-keep-debug whole app.dbg
    objcopy --strip-all --add-gnu-debuglink=app.dbg whole app
    SPARE_DESCRIPTORS=1 list app inner whole
    assert_matches names '^inner;tiny\|'
    SPARE_DESCRIPTORS=0 list app inner whole
    assert_matches names '^note: no function names for .*app: Too many open files'
}

# elfutils reads packages from its release 0.191, which brought this function.
dwarf_package() {
    need_commands "$name" dwp ldconfig
    local libdw
    libdw=$(ldconfig -p | awk '$1 == "libdw.so.1" && !found++ { print $NF }')
    write_inlining_program
    gcc -O1 -gdwarf-4 -gsplit-dwarf -c app.c
    gcc app.o -o app
    dwp -e app
    rm app.dwo
    list app inner
    nm -D "$libdw" >exported
    if grep -q dwarf_cu_dwp_section_info exported; then
        assert_matches names '^inner;tiny\|'
        assert_rows '^note' 0
    else
        assert_matches names '^inner\|'
        assert_matches names '^note.*cannot be read: .*app.dwo: .*a .dwp package needs elfutils 0.191'
    fi
}

# A store may have neither a build id nor a fingerprint for a file.
no_proof() {
    write_inlining_program
    gcc -O1 -Wl,--build-id=none app.c -o app
    touch -d @2000 app
    START_UNIX_NS=3000000000000 list app inner
    assert_matches names '^inner\|'
    START_UNIX_NS=1000000000000 list app inner
    assert_rows inner 0
    assert_matches names '^note: .*has been rebuilt'
}

damaged_dwarf() {
    write_inlining_program
    gcc -O1 -g app.c -o whole
    echo 'this is not DWARF at all' >noise
    for section in .debug_info .debug_line .debug_abbrev; do
        objcopy --update-section $section=noise whole app
        list app inner
        assert_matches names '^inner[|;]'
        assert_matches names '^note: .*debug information cannot be read'
    done
}

"$1"
