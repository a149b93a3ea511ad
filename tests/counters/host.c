/* The process and perf counters, on this machine's kernel. */
#include "base/isolation.h"
#include "base/sanitizers.h"
#include "series.h"
#include "sources/counters/perf/thread_events.h"
#include "support/machine.h"
#include "support/scratch.h"
#include "support/warnings.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
    PAGES = 1000,
    /* Sanitizers fault in shadow memory for each page, and for each new thread. */
    MOST_FAULTS_PER_PAGE = 10
};

static char *touch_pages(size_t pages)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    char *memory =
        mmap(NULL, pages * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    madvise(memory, pages * page_size, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < pages; i++)
        ((volatile char *)memory)[i * page_size] = 1;
    return memory;
}

static uint64_t cpu_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void burn_ms(uint64_t milliseconds)
{
    uint64_t end_ns = cpu_ns(CLOCK_THREAD_CPUTIME_ID) + milliseconds * 1000000;
    while (cpu_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
        continue;
}

static double last_of(const struct listener *recording, const char *name)
{
    return series_of(recording, name, NULL)->last;
}

Test(process, counts_cpu_time_faults_and_memory)
{
    uint64_t before_ns = cpu_ns(CLOCK_PROCESS_CPUTIME_ID);
    struct listener *recording = counting_start("counters=process");
    burn_ms(50);
    touch_pages(8 * (size_t)PAGES);
    counting_stop(recording);

    ASSERT_LE(50e6, last_of(recording, "process.cpu_time") * 1e9);
    ASSERT_LE(last_of(recording, "process.cpu_time") * 1e9,
              cpu_ns(CLOCK_PROCESS_CPUTIME_ID) - before_ns);
    ASSERT_LE(40e6, 1e9 * (last_of(recording, "process.user_time") +
                           last_of(recording, "process.system_time")));
    ASSERT_LE(8 * PAGES, last_of(recording, "process.minor_faults"));
    /* The kernel's count of resident pages lags a little. */
    const struct series *rss = series_of(recording, "process.rss", NULL);
    ASSERT_LE(rss->values[0] + 4.0 * PAGES * (double)sysconf(_SC_PAGESIZE), rss->last);
    ASSERT_LE(rss->last, last_of(recording, "process.virtual_memory"));
    ASSERT_LE(rss->last / 2, last_of(recording, "process.peak_rss"));
    ASSERT_TEXT(rss->info->unit, "bytes");
}

Test(process, counts_io_without_the_samplers_own)
{
    if (!path_exists("/proc/self/io"))
        cr_skip_test("this kernel does not account I/O");
    static char block[1 << 20];
    int zeros = open("/dev/zero", O_RDWR);
    struct listener *recording =
        counting_start("counters=process.*_bytes,process.*_calls; counter-interval=1ms");
    ASSERT_EQ(read(zeros, block, sizeof block), sizeof block);
    ASSERT_EQ(write(zeros, block, 4321), 4321);
    await_values(recording, "process.read_bytes", 100);
    counting_stop(recording);

    const struct series *calls = series_of(recording, "process.read_calls", NULL);
    ASSERT_LE(sizeof block, last_of(recording, "process.read_bytes"));
    ASSERT_LE(4321, last_of(recording, "process.write_bytes"));
    ASSERT_LE(1, calls->last);
    ASSERT_LE(calls->last, calls->count);
}

static struct gate go = GATE_INIT;

static void *wait_and_touch(void *unused)
{
    gate_pass(&go);
    touch_pages(PAGES);
    return unused;
}

Test(process, counts_the_threads_of_the_host_alone)
{
    pthread_t thread = thread_start(wait_and_touch, NULL);
    size_t threads = count_matches("/proc/self/task/*");
    struct listener *recording = counting_start("counters=process.threads");
    await_values(recording, "process.threads", 1);
    EVENTUALLY(prof_spawns_pending() == 0);
    counting_stop(recording);
    gate_open(&go);
    thread_join(thread);
    ASSERT_EQ(last_of(recording, "process.threads"), threads);
}

static const prof_region *region_named(const struct listener *recording, const char *name)
{
    const prof_region *found = NULL;
    TRACE_FOREACH (prof_region, region, recording->trace, PROF_KIND_REGION)
        if (!found && strcmp(region->name, name) == 0)
            found = region;
    cr_assert_not_null(found, "there is no region %s", name);
    return found;
}

static uint64_t argument_of(const prof_region *region, const char *key)
{
    for (uint64_t i = 0; i < region->arg_count; i++)
        if (strcmp(region->args[i].key, key) == 0)
            return region->args[i].value.u;
    cr_assert_fail("%s has no %s", region->name, key);
    return 0;
}

static void need_perf(void)
{
    if (!machine_has_perf())
        cr_skip_test("perf_event_open is refused here");
}

static size_t open_descriptors(void)
{
    return count_matches("/proc/self/fd/*");
}

Test(perf, counts_threads_from_before_and_after_the_start)
{
    need_perf();
    pthread_t early = thread_start(wait_and_touch, NULL);
    size_t descriptors = open_descriptors();
    struct listener *recording = counting_start("counters=perf.page-faults,perf.task-clock");
    pthread_t late = thread_start(wait_and_touch, NULL);
    gate_open(&go);
    thread_join(early);
    thread_join(late);
    burn_ms(20);
    counting_stop(recording);

    ASSERT_LE(2 * PAGES, last_of(recording, "perf.page_faults"));
    ASSERT_LE(last_of(recording, "perf.page_faults"), 2 * PAGES * MOST_FAULTS_PER_PAGE);
    ASSERT_LE(15e6, last_of(recording, "perf.task_clock"));
    ASSERT_EQ(open_descriptors(), descriptors);
}

Test(perf, counts_instructions)
{
    if (!machine_has_perf_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS))
        cr_skip_test("this machine has no hardware events");
    struct listener *recording = counting_start("counters=perf.instructions");
    for (volatile int i = 0; i < 10000000; i++)
        continue;
    counting_stop(recording);
    ASSERT_LE(1e7, last_of(recording, "perf.instructions"));
}

Test(perf, scales_an_event_that_shared_the_hardware)
{
    const struct prof_perf_count before = {1000, 500, 400};
    uint64_t growth;
    cr_assert(prof_perf_growth(before, (struct prof_perf_count){1030, 900, 500}, &growth));
    ASSERT_EQ(growth, 120);
    cr_assert_not(prof_perf_growth(before, (struct prof_perf_count){1000, 900, 400}, &growth));
    cr_assert(prof_perf_growth(before, before, &growth));
    ASSERT_EQ(growth, 0);
}

static void *work_in_a_region(void *unused)
{
    PROF_BEGIN("elsewhere");
    touch_pages(MOST_FAULTS_PER_PAGE * (size_t)PAGES);
    PROF_END();
    return unused;
}

Test(regions, get_the_growth_of_their_own_thread)
{
    need_perf();
    size_t descriptors = open_descriptors();
    struct listener *recording = counting_start("region-counters = page-faults, perf.task_clock");
    PROF_BEGIN("outer");
    touch_pages(100);
    prof_begin("inner");
    touch_pages(PAGES);
    burn_ms(20);
    prof_end();
    thread_join(thread_start(work_in_a_region, NULL));
    PROF_END();
    counting_stop(recording);

    const prof_region *inner = region_named(recording, "inner");
    const prof_region *outer = region_named(recording, "outer");
    ASSERT_EQ(inner->arg_count, 2);
    ASSERT_LE(PAGES, argument_of(inner, "perf.page_faults"));
    ASSERT_LE(15e6, argument_of(inner, "perf.task_clock"));
    ASSERT_LE(argument_of(inner, "perf.page_faults") + 100, argument_of(outer, "perf.page_faults"));
    ASSERT_LE(argument_of(inner, "perf.task_clock"), argument_of(outer, "perf.task_clock"));
    ASSERT_LE(argument_of(outer, "perf.page_faults"), MOST_FAULTS_PER_PAGE * PAGES);
    ASSERT_LE(MOST_FAULTS_PER_PAGE * PAGES,
              argument_of(region_named(recording, "elsewhere"), "perf.page_faults"));
    ASSERT_EQ(count_described(recording, PROF_KIND_COUNTER), 2);
    ASSERT_EQ(open_descriptors(), descriptors);
}

Test(regions, keep_their_own_counts_when_an_outer_one_ends_first)
{
    need_perf();
    struct listener *recording = counting_start("region-counters = page_faults");
    PROF_BEGIN("outer");
    touch_pages(PAGES);
    PROF_BEGIN("inner");
    prof_end_outer(1);
    PROF_END();
    counting_stop(recording);
    ASSERT_EQ(region_named(recording, "outer")->arg_count, 0);
    ASSERT_EQ(region_named(recording, "inner")->arg_count, 1);
    ASSERT_LE(argument_of(region_named(recording, "inner"), "perf.page_faults"), PAGES / 2);
}

Test(regions, that_began_before_counting_or_end_after_it_get_nothing)
{
    need_perf();
    struct listener *watcher = counting_start(NULL);
    PROF_BEGIN("before");
    struct listener *counting = counting_start("region-counters = page_faults");
    PROF_BEGIN("within");
    PROF_END();
    PROF_END();
    PROF_END();
    PROF_BEGIN("across");
    ASSERT_OK(prof_session_stop(counting->session));
    ASSERT_OK(prof_session_start(counting->session));
    PROF_END();
    counting_stop(counting);
    counting_stop(watcher);

    ASSERT_EQ(region_named(watcher, "within")->arg_count, 1);
    ASSERT_EQ(region_named(watcher, "before")->arg_count, 0);
    ASSERT_EQ(region_named(watcher, "across")->arg_count, 0);
}

static void *wait_in_a_region(void *unused)
{
    PROF_BEGIN("waiting");
    gate_pass(&go);
    PROF_END();
    return unused;
}

Test(regions, need_no_descriptors_for_software_events)
{
    need_perf();
    warnings_capture();
    ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}), 0);
    struct listener *recording = counting_start("region-counters = page_faults, task_clock");
    pthread_t threads[20];
    for (unsigned i = 0; i < COUNT_OF(threads); i++) {
        threads[i] = thread_start(wait_in_a_region, NULL);
        gate_await_arrivals(&go, i + 1);
    }
    gate_open(&go);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        thread_join(threads[i]);
    counting_stop(recording);

    uint64_t arguments = 0;
    TRACE_FOREACH (prof_region, region, recording->trace, PROF_KIND_REGION)
        arguments += region->arg_count;
    ASSERT_EQ(arguments, 2 * COUNT_OF(threads));
    ASSERT_EQ(warnings_count(), 0);
}

Test(perf, takes_a_quarter_of_the_descriptors_at_most_and_says_so)
{
    need_perf();
    warnings_capture();
    ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}), 0);
    pthread_t threads[64 / 4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        threads[i] = thread_start(wait_in_a_region, NULL);
    counting_stop(counting_start("counters = perf.page_faults"));
    gate_open(&go);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        thread_join(threads[i]);
    ASSERT_CONTAINS(warnings_text(), "ulimit -n");
}

static uint64_t faults_of(const struct prof_thread_events *events, size_t pages)
{
    struct prof_perf_count before;
    struct prof_perf_count after;
    cr_assert(prof_thread_events_read(events, &before));
    touch_pages(pages);
    cr_assert(prof_thread_events_read(events, &after));
    return after.value - before.value;
}

/* The second is the path of an event that gets no page, and of a hardware event without rdpmc. */
Test(thread_events, a_tally_and_an_isolated_descriptor_count_alike)
{
    need_perf();
    if (PROF_IS_SANITIZED)
        cr_skip_test("a sanitizer ends a process that has no address space to spare");
    const uint8_t page_faults = 1;
    ASSERT_OK(prof_isolation_retain());
    struct prof_thread_events tally;
    ASSERT_OK(prof_thread_events_open(&tally, 1U << page_faults));
    ASSERT_EQ(tally.file_count, 0);
    uint64_t tallied = faults_of(&tally, PAGES);
    prof_thread_events_close(&tally);

    /* With no address space to spare, the page cannot be mapped. */
    struct rlimit usual;
    ASSERT_EQ(getrlimit(RLIMIT_AS, &usual), 0);
    ASSERT_EQ(setrlimit(RLIMIT_AS, &(struct rlimit){1, usual.rlim_max}), 0);
    struct prof_thread_events file;
    int error = prof_thread_events_open(&file, 1U << page_faults);
    ASSERT_EQ(setrlimit(RLIMIT_AS, &usual), 0);
    ASSERT_OK(error);
    ASSERT_EQ(file.file_count, 1);
    uint64_t counted = faults_of(&file, PAGES);
    prof_thread_events_close(&file);
    prof_isolation_release();

    ASSERT_LE(PAGES, tallied);
    ASSERT_LE(PAGES, counted);
    ASSERT_LE(tallied, counted + PAGES / 10);
    ASSERT_LE(counted, tallied + PAGES / 10);
}

static struct perf_event_mmap_page page = {
    .index = 3, .offset = 5000, .pmc_width = 48, .cap_user_rdpmc = 1};

/* The thread is switched out and in again during the first reading. */
static uint64_t read_register(uint32_t number)
{
    ASSERT_EQ(number, 2);
    if (!page.lock) {
        page.lock = 2;
        page.offset = 7000;
    }
    return (UINT64_C(1) << 48) - 100;
}

Test(thread_events, a_hardware_count_is_the_page_plus_the_signed_register)
{
    struct prof_perf_count count;
    cr_assert(prof_perf_read_page(&page, read_register, &count));
    ASSERT_EQ(count.value, 6900);
    page.time_enabled++;
    cr_assert_not(prof_perf_read_page(&page, read_register, &count));
    page.time_running++;
    page.cap_user_rdpmc = 0;
    cr_assert_not(prof_perf_read_page(&page, read_register, &count));
}
