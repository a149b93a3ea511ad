/* Names as text: demangling, shortening, and perf maps. */
#include "support/check.h"
#include "support/scratch.h"

#include "symbols/abridging.h"
#include "symbols/mangling.h"
#include "symbols/perf_map.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void assert_named(const char *symbol, const char *expected)
{
    char *name = prof_symbol_demangle(symbol, prof_symbol_split(symbol).name);
    ASSERT_TEXT(name, expected);
    free(name);
}

Test(names, lose_only_the_suffixes_of_compilers)
{
    assert_named("f.part.0.lto_priv.1.cold", "f");
    assert_named("f.llvm.1234", "f");
    assert_named("f.arch_skylake_avx512.2", "f");
    assert_named("memcpy@@GLIBC_2.14", "memcpy");
    assert_named("_Z1fi.isra.0", "f(int)");
    assert_named("_Z1fi.omp_outlined.3", "f(int)");
    assert_named("main.(*Grid).part", "main.(*Grid).part");
    assert_named(".", ".");
    assert_named("", "");
}

Test(names, of_fortran_are_demangled)
{
    assert_named("__physics_MOD_advance", "physics::advance");
    assert_named("physics_mp_advance_", "physics::advance");
    assert_named("_QMphysicsFadvancePhelper", "physics::advance::helper");
    assert_named("_QPlegacy", "legacy");
    assert_named("gnu_mp_init", "gnu_mp_init");
    assert_named("_QueryPort", "_QueryPort");
}

Test(names, of_rust_are_demangled)
{
    if (!PROF_HAVE_LIBIBERTY)
        cr_skip_test("needs libiberty");
    assert_named("_ZN4mesh6refine28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE.llvm.7",
                 "mesh::refine::{{closure}}");
    assert_named("_RNvCs1234_4mesh6refine", "mesh::refine");
}

static void assert_abridged(const char *name, size_t room, const char *expected)
{
    struct prof_abridged buffer;
    ASSERT_TEXT(prof_abridge(name, room, &buffer), expected);
}

Test(names, keep_what_tells_them_apart_when_shortened)
{
    assert_abridged("LAMMPS_NS::NPairHalf::build(LAMMPS_NS::NeighList*) const", 20,
                    "NPairHalf::build");
    assert_abridged("app::Mesh::sweep(double*, long) [OpenMP line 7]", 30,
                    "Mesh::sweep [OpenMP line 7]");
    assert_abridged("void cub::detail::for_each_kernel<cub::policy<cub::tuning<128, 4> >, long, "
                    "app::smooth(double*, long)::{lambda(long)#1}>(long, int)",
                    36, "for_each_kernel<smooth::{lambda#1}>");
    assert_abridged("void at::native::kernel<4, at::native::AddFunctor<float> >(int, float*)", 30,
                    "kernel<4, AddFunctor<float>>");
    assert_abridged("unsigned long const& std::min<unsigned long>(unsigned long const&)", 24,
                    "std::min<unsigned long>");
    assert_abridged("std::_Rb_tree<int, std::pair<int const, float>, std::less<int> >::find", 20,
                    "_Rb_tree<>::find");
    assert_abridged("a region that is no signature (at all)", 10,
                    "a region that is no signature (at all)");
}

Test(names, with_unmatched_brackets_are_shortened_without_harm)
{
    assert_abridged("n::operator<<(n::stream&, int)", 4, "n::operator<<");
    assert_abridged("<{lambda>(int, long)", 4, "<{lambda>");
    assert_abridged("<{lambda}>(int, long)", 4, "<{lambda}>");
    assert_abridged(" [tag]", 4, " [tag]");
}

Test(names, in_a_perf_map_hold_only_where_they_agree)
{
    const char *path = scratch_path("perf.map");
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    fputs("1000 100 wide\nnoise\n1010 10 reused\n0x2000 0x10 with spaces\n2000 10 with spaces\n"
          "ffffffffffffffff 10 wraps\n3000 10\n",
          file);
    fclose(file);
    struct prof_strings strings = {0};
    struct prof_perf_map map = {0};
    ASSERT_OK(prof_perf_map_read(&map, path, 0, UINT64_MAX, &strings));
    ASSERT_TEXT(prof_perf_map_find(&map, 0x1000), "wide");
    ASSERT_TEXT(prof_perf_map_find(&map, 0x10ff), "wide");
    ASSERT_TEXT(prof_perf_map_find(&map, 0x200f), "with spaces");
    cr_assert_null(prof_perf_map_find(&map, 0x1010));
    cr_assert_null(prof_perf_map_find(&map, 0x1100));
    cr_assert_null(prof_perf_map_find(&map, 0x3000));
    prof_perf_map_free(&map);
    prof_strings_free(&strings);
}
