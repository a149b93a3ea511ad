/* CPU samples of this program's own functions, in every format. */
#include "viewing.h"

#include <limits.h>
#include <link.h>
#include <prof/sampling.h>
#include <stdlib.h>

static volatile int sink;

__attribute__((noinline)) static void caller(void)
{
    sink += 3;
}

__attribute__((noinline)) static void callee(void)
{
    sink *= 5;
}

static int note_load_delta(struct dl_phdr_info *info, size_t size, void *delta)
{
    (void)size;
    *(uintptr_t *)delta = info->dlpi_addr;
    return 1;
}

Test(samples, carry_their_stacks)
{
    if (!PROF_HAVE_ELFUTILS)
        cr_skip_test("built without elfutils");
    char program[PATH_MAX];
    REQUIRE(realpath("/proc/self/exe", program));
    uintptr_t delta = 0;
    dl_iterate_phdr(note_load_delta, &delta);
    const uint64_t frames[] = {PROF_MAKE_FRAME(1, (uintptr_t)callee - delta),
                               PROF_MAKE_FRAME(1, (uintptr_t)caller - delta)};

    prof_writer *writer = open_part();
    PUT(writer, prof_module_info, PROF_KIND_MODULE, 0, .id = 1, .process = 1, .path = program,
        .build_id = OWN_BUILD_ID);
    /* The threads take turns, and share their stacks. */
    for (uint32_t i = 0; i < 4; i++)
        PUT(writer, prof_cpu_sample, PROF_KIND_CPU_SAMPLE, 1 + i % 2, .time_ns = 1999 + 1100 * i,
            .period_ns = 1000, .frames = frames + i / 2, .frame_count = 2 - i / 2);
    close_part(writer);

    ASSERT_TEXT(TEXT_OF("export", "--to", "folded", "-o", "-"),
                "[cpu samples];caller;callee 2000\n[cpu samples];caller 2000\n");
    assert_both_show("", SHAPES("true", ".type, .row, .stack[]"),
                     "sample main caller callee, sample worker caller callee, "
                     "sample main caller, sample worker caller");
    ASSERT_TEXT(jq(view("chrome", ""), SHAPES("true", ".start")), "1999, 3099, 4199, 5299");
    ASSERT_TEXT(jq(view("perfetto", ""), SHAPES("true", ".start")), "1999, 2999, 3999, 4999");
    ASSERT_TEXT(jq(csv_as_json("--thread 2"), "map(.frames | values | fromjson)"),
                "[[\"caller\",\"callee\"],[\"caller\"]]");
}
