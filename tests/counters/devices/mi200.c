/* The MI200 provider through the real libpciaccess. The BAR is a plain file, so every register
 * reads as the word last put at the data offset; ../registers.c checks the sequences. */
#include "counters/series.h"
#include "fake_tree.h"
#include "support/scratch.h"
#include "support/warnings.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TRANSACTIONS "mi200.CI_PERF_slv_totalTx"
#define NO_BAR "0x0 0x0 0x0\n"

enum {
    BAR_SIZE = 512 * 1024,
    INDEX = 0x38,
    DATA = 0x3c
};

static int bar;

static void add_gpu(uint16_t device_id)
{
    if (!PROF_HAVE_PCIACCESS)
        cr_skip_test("prof was built without libpciaccess");
    fake_tree_mount();
    warnings_capture();
    fake_device(FAKE_GPU, 0x1002, device_id, 0x038000, "amdgpu");
    /* Memory and doorbells, both 64-bit and prefetchable, then ports, then the registers. */
    fake_file(FAKE_GPU, "resource",
              "0x2000000000 0x2fffffffff 0x14220c\n" NO_BAR
              "0x3000000000 0x30001fffff 0x14220c\n" NO_BAR "0x1000 0x10ff 0x40101\n"
              "0xf0000000 0xf007ffff 0x40200\n" NO_BAR);
    fake_file(FAKE_GPU, "resource5", "");
    bar = open(fake_path(FAKE_GPU, "resource5"), O_RDWR);
    ASSERT_EQ(ftruncate(bar, BAR_SIZE), 0);
    require_only_device(FAKE_GPU);
}

static uint32_t word_at(off_t offset)
{
    uint32_t word = 0;
    ASSERT_EQ(pread(bar, &word, sizeof word, offset), sizeof word);
    return word;
}

static bool is_mapped(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    REQUIRE(maps);
    bool found = false;
    for (char line[1024]; fgets(line, sizeof line, maps);)
        found |= strstr(line, "/resource5") != NULL;
    fclose(maps);
    return found;
}

Test(mi200, a_pcie_event_is_started_read_and_stopped)
{
    add_gpu(0x740c);
    struct listener *recording =
        counting_start("counters = " TRANSACTIONS "; counter-interval = never");
    cr_assert(is_mapped(), "%s", warnings_text());
    ASSERT_EQ(word_at(DATA), 5);
    const uint32_t later = 0x00020009;
    ASSERT_EQ(pwrite(bar, &later, sizeof later, DATA), sizeof later);
    counting_stop(recording);

    ASSERT_EQ(series_of(recording, TRANSACTIONS, FAKE_GPU)->last, 0x900020009 - 0x500000005);
    ASSERT_EQ(word_at(INDEX), 0x11180200);
    ASSERT_EQ(word_at(DATA), 2);
    cr_assert_not(is_mapped());
}

Test(mi200, xgmi_links_are_read_without_touching_the_pcie_counter)
{
    add_gpu(0x7408);
    struct listener *recording = record_briefly("counters = mi200.xgmi_link3_data_outbound");
    ASSERT_LE(2, series_of(recording, "mi200.xgmi_link3_data_outbound", FAKE_GPU)->count);
    ASSERT_EQ(word_at(DATA), 0x4e1af5);
    ASSERT_EQ(word_at(INDEX), 0x1d09c);
}

Test(mi200, nothing_is_touched_unless_a_counter_is_named_in_full)
{
    add_gpu(0x740f);
    ASSERT_TEXT(listing_of(TRANSACTIONS, NULL), TRANSACTIONS "@" FAKE_GPU);
    ASSERT_CONTAINS(refusal_of("counters = mi200.*"), "must be named in full");
    struct listener *recording = counting_start("counters = process.rss, *link*");
    cr_assert_not(is_mapped());
    counting_stop(recording);
    ASSERT_EQ(word_at(INDEX), 0);
}

Test(mi200, another_gpu_is_never_touched)
{
    add_gpu(0x74a1);
    ASSERT_CONTAINS(status_of(record_briefly("counters = " TRANSACTIONS))->reason, "no MI200 GPU");
    ASSERT_EQ(word_at(INDEX), 0);
}

Test(mi200, two_pcie_events_at_once_are_refused)
{
    add_gpu(0x740c);
    record_briefly("counters = " TRANSACTIONS ", mi200.CI_PERF_slv_totalMemTx");
    ASSERT_CONTAINS(warnings_text(), "one PCIe event at a time");
    ASSERT_EQ(word_at(INDEX), 0);
}

Test(mi200, one_session_at_a_time_has_the_registers)
{
    add_gpu(0x740c);
    struct listener *first = counting_start("counters = " TRANSACTIONS);
    const char *other = "counters = mi200.CI_PERF_slv_totalMemTx";
    ASSERT_CONTAINS(status_of(record_briefly(other))->reason,
                    "another session or process is using");
    counting_stop(first);
    ASSERT_EQ(status_of(record_briefly(other))->state, PROF_SOURCE_AVAILABLE);
}

Test(mi200, without_privilege_it_says_what_to_do)
{
    add_gpu(0x740c);
    ASSERT_EQ(fchmod(bar, 0444), 0);
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[2] = {{0}};
    ASSERT_EQ(syscall(SYS_capset, &header, none), 0);

    struct listener *recording = record_briefly("counters = " TRANSACTIONS);
    ASSERT_EQ(status_of(recording)->state, PROF_SOURCE_UNAVAILABLE);
    ASSERT_CONTAINS(status_of(recording)->reason, "no permission");
    ASSERT_CONTAINS(status_of(recording)->remedy, "run as root");
}

Test(mi200, a_device_without_a_fitting_bar_is_not_mapped)
{
    add_gpu(0x740c);
    fake_file(FAKE_GPU, "resource",
              NO_BAR NO_BAR NO_BAR NO_BAR NO_BAR "0xf0000000 0xf0000fff 0x40200\n" NO_BAR);
    ASSERT_CONTAINS(status_of(record_briefly("counters = " TRANSACTIONS))->reason, "no BAR");
    ASSERT_EQ(word_at(INDEX), 0);
}

Test(mi200, the_library_is_loaded_only_once_a_gpu_is_asked_about)
{
    add_gpu(0x740c);
    record_briefly("counters = process.rss");
    cr_assert_null(dlopen("libpciaccess.so.0", RTLD_NOW | RTLD_NOLOAD));
    listing_of(TRANSACTIONS, NULL);
    cr_assert_not_null(dlopen("libpciaccess.so.0", RTLD_NOW | RTLD_NOLOAD));
}
