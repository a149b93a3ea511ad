/* Names for samples: in a live callback, and in a scan of what the same session stored. */
#include "opening.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    ENOUGH_SAMPLES = 5,
    FEW_DESCRIPTORS = 256
};

static prof_symbolizer *symbolizer;
static atomic_uint named_live;

/* The checks that a sanitizer adds have no line. */
__attribute__((noinline, no_sanitize("address", "undefined", "thread"))) static void
burn_in_callee(void)
{
    for (volatile int i = 0; i < 3000000; i = i + 1)
        continue;
}

__attribute__((noinline)) static void burn_until_named(prof_session *session)
{
    /* Relaxed: the count is all that is shared. */
    while (atomic_load_explicit(&named_live, memory_order_relaxed) < ENOUGH_SAMPLES) {
        burn_in_callee();
        ASSERT_OK(prof_session_flush(session));
    }
}

static bool is_in_callee(const prof_stack_frame *frames, size_t count)
{
    if (count < 2 || strcmp(frames[0].function, "burn_in_callee") != 0)
        return false;
    REQUIRE(strcmp(frames[0].module, "test_analysis") == 0 && !frames[0].is_inlined);
    REQUIRE(!frames[0].file || (strstr(frames[0].file, "frames.c") && frames[0].line));
    return strcmp(frames[1].function, "burn_until_named") == 0;
}

static void name_samples(const prof_batch *batch, void *user)
{
    (void)user;
    REQUIRE(prof_symbolizer_add_batch(symbolizer, batch) == 0);
    PROF_BATCH_FOREACH (record, batch) {
        const prof_stack_frame *frames = NULL;
        size_t count = 0;
        const int err =
            prof_symbolizer_resolve(symbolizer, (const prof_cpu_sample *)record, &frames, &count);
        REQUIRE(err == (record->kind == PROF_KIND_CPU_SAMPLE ? 0 : -EINVAL));
        atomic_fetch_add_explicit(&named_live, is_in_callee(frames, count), memory_order_relaxed);
    }
}

static int count_stored(const prof_resolved_event *event, void *count)
{
    *(unsigned *)count += is_in_callee(event->frames, event->frame_count);
    return 0;
}

Test(frames, a_callback_names_what_a_scan_names, .timeout = 120)
{
    if (!PROF_HAVE_ELFUTILS)
        cr_skip_test("built without elfutils");
    const prof_session_opts opts = {
        .size = sizeof opts, .store = the_store(), .settings = "cpu-sample = 1000"};
    const prof_buffer_opts buffer = {.size = sizeof buffer,
                                     .callback = name_samples,
                                     .kinds = PROF_KIND_BIT(PROF_KIND_CPU_SAMPLE) |
                                              PROF_KIND_BIT(PROF_KIND_MODULE)};
    prof_session *session = NULL;
    ASSERT_OK(prof_symbolizer_create(&symbolizer));
    ASSERT_OK(prof_session_create(&opts, &session));
    ASSERT_OK(prof_buffer_create(session, &buffer, NULL));
    ASSERT_OK(prof_session_start(session));
    /* The program has no descriptor left for the symbolizer to take. */
    struct rlimit limit;
    ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &limit), 0);
    ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &(struct rlimit){FEW_DESCRIPTORS, limit.rlim_max}), 0);
    int taken[FEW_DESCRIPTORS];
    size_t taken_count = 0;
    while (taken_count < FEW_DESCRIPTORS && (taken[taken_count] = dup(STDERR_FILENO)) >= 0)
        taken_count++;
    burn_until_named(session);
    while (taken_count)
        ASSERT_EQ(close(taken[--taken_count]), 0);
    ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &limit), 0);
    ASSERT_OK(prof_session_destroy(session));
    prof_symbolizer_destroy(symbolizer);

    unsigned stored = 0;
    prof_analysis *analysis = open_analysis(NULL);
    ASSERT_OK(
        prof_analysis_scan(analysis, PROF_KIND_BIT(PROF_KIND_CPU_SAMPLE), count_stored, &stored));
    ASSERT_EQ(stored, named_live);
    prof_analysis_close(analysis);
}
