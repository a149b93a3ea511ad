/* What samples say. This file is built without frame pointers, as the C library is. */
#include "methods.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* The flushes keep the kernel's buffer from overflowing, however long the sampler waits for a CPU.
 */
#define PART(name, slices)                               \
    static NOT_INLINED void name(prof_session *session)  \
    {                                                    \
        PROF_BEGIN(#name);                               \
        for (int slice = 0; slice < (slices); slice++) { \
            BURN(10000);                                 \
            ASSERT_OK(prof_session_flush(session));      \
        }                                                \
        PROF_END();                                      \
    }
PART(sixty, 24)
PART(thirty, 12)
PART(ten, 4)

TEST_BOTH_METHODS(stacks, a_known_split_is_found_within_three_points)
{
    need_elfutils();
    struct listener *listener = sample_by(method);
    for (int round = 0; round < 3; round++) {
        sixty(listener->session);
        thirty(listener->session);
        ten(listener->session);
    }
    sampling_stop(listener);
    ASSERT_LE(trace_dropped(listener->trace), 20);

    static const char *const functions[] = {"<sixty<", "<thirty<", "<ten<"};
    static const double expected[] = {60, 30, 10};
    double total_ns = 0;
    double part_ns[3] = {0};
    FOR_EACH_SAMPLE (sample, listener) {
        total_ns += (double)sample->period_ns;
        const char *stack = stack_text(sample);
        for (size_t i = 0; i < 3; i++)
            part_ns[i] += strstr(stack, functions[i]) ? (double)sample->period_ns : 0;
    }
    for (size_t i = 0; i < 3; i++)
        cr_assert_float_eq(100 * part_ns[i] / total_ns, expected[i], 3, "%s has %.1f%%",
                           functions[i], 100 * part_ns[i] / total_ns);
}

static NOT_INLINED void inside(void)
{
    for (volatile int spin = 0; spin < 5000; spin++)
        continue;
}

static NOT_INLINED void outside(void)
{
    for (volatile int spin = 0; spin < 5001; spin++)
        continue;
}

TEST_BOTH_METHODS(stacks, each_sample_knows_its_region)
{
    need_elfutils();
    struct listener *listener = sample_by(method);
    prof_correlation_push(7);
    for (uint64_t end_us = thread_cpu_us() + 400000; thread_cpu_us() < end_us;) {
        PROF_BEGIN("short");
        inside();
        PROF_END();
        outside();
    }
    sampling_stop(listener);
    size_t seen = 0;
    size_t wrong = 0;
    FOR_EACH_SAMPLE (sample, listener) {
        const char *stack = stack_text(sample);
        bool is_inside = strstr(stack, "<inside<") != NULL;
        if (!is_inside && !strstr(stack, "<outside<"))
            continue;
        seen++;
        wrong += is_inside != (sample->region && strcmp(sample->region, "short") == 0);
        ASSERT_EQ(sample->correlation, 7);
    }
    ASSERT_LE(10, seen);
    /* Regions are stamped by another clock than samples, so an edge may be off by a little. */
    cr_assert_leq(wrong * 10, seen, "%zu of %zu have the wrong region", wrong, seen);
}

static inline __attribute__((always_inline)) void inlined_leaf(void)
{
    BURN(100000);
}

static NOT_INLINED void handler(int number)
{
    /* ThreadSanitizer runs a handler with all signals blocked, the timer's too. */
    sigset_t only_this;
    sigemptyset(&only_this);
    sigaddset(&only_this, number);
    pthread_sigmask(SIG_SETMASK, &only_this, NULL);
    inlined_leaf();
}

static NOT_INLINED int compare(const void *left, const void *right)
{
    raise(SIGUSR1);
    return *(const int *)left - *(const int *)right;
}

static NOT_INLINED void sorter(void)
{
    int numbers[] = {2, 1};
    qsort(numbers, 2, sizeof *numbers, compare);
    KEEP_FRAME();
}

TEST_BOTH_METHODS(stacks, lead_through_the_c_library_a_signal_and_inlined_code)
{
    need_elfutils();
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler}, NULL);
    struct listener *listener = sample_by(method);
    sorter();
    sampling_stop(listener);
    size_t seen = 0;
    size_t whole = 0;
    FOR_EACH_SAMPLE (sample, listener) {
        const char *stack = stack_text(sample);
        if (strstr(stack, "<inlined_leaf<handler<") != stack)
            continue;
        const char *rest = strstr(stack, "<compare<");
        cr_assert(rest && strstr(rest, "<sorter<"), "%s", stack);
        const struct prof_location *locations;
        ASSERT_EQ(prof_symbols_resolve(sampled_symbols(), 0, sample->frames[0], &locations), 2);
        cr_assert(locations[0].is_inlined && !locations[1].is_inlined);
        ASSERT_CONTAINS(locations[1].file, "stacks.c");
        ASSERT_LE(locations[0].line + 1, locations[1].line);
        whole += !sample->truncated;
        seen++;
    }
    ASSERT_LE(3, seen);
    ASSERT_EQ(whole, seen);
}

/* AddressSanitizer may move its array off the stack. */
__attribute__((no_sanitize_address)) static NOT_INLINED void beneath_a_large_frame(void)
{
    /* The assembly keeps the compiler from shrinking it. */
    char large[40000];
    BURN(50000);
    __asm__ __volatile__("" : : "r"(large) : "memory");
}

Test(stacks, say_when_they_are_cut_short)
{
    need_elfutils();
    struct listener *listener = sample_by("perf");
    beneath_a_large_frame();
    sampling_stop(listener);
    size_t cut = 0;
    FOR_EACH_SAMPLE (sample, listener)
        cut += sample->truncated && strcmp(stack_text(sample), "<beneath_a_large_frame<") == 0;
    ASSERT_LE(5, cut);
}

static void visit_library(const char *path, const char *function, uint64_t microseconds)
{
    void *library = dlopen(path, RTLD_NOW);
    REQUIRE(library);
    void (*spin)(void) = (void (*)(void))dlsym(library, function);
    prof_begin(function);
    for (uint64_t end_us = thread_cpu_us() + microseconds; thread_cpu_us() < end_us;)
        spin();
    prof_end();
    dlclose(library);
}

Test(stacks, tell_apart_unloaded_libraries_that_shared_an_address)
{
    need_elfutils();
    struct listener *listener = sample_by("perf");
    for (int round = 0; round < 40; round++) {
        visit_library(FIRST_LIBRARY, "spin_first", 2000);
        visit_library(SECOND_LIBRARY, "spin_second", 2000);
    }
    sampling_stop(listener);
    size_t seen = 0;
    FOR_EACH_SAMPLE (sample, listener) {
        const char *stack = stack_text(sample);
        if (strncmp(stack, "<spin_", 6) != 0)
            continue;
        cr_assert(sample->region && strstr(stack, sample->region), "%s", stack);
        ASSERT_CONTAINS(stack, "<visit_library<");
        seen++;
    }
    ASSERT_LE(20, seen);
}

Test(stacks, are_not_named_from_a_file_with_another_build_id)
{
    need_elfutils();
    struct prof_symbols *symbols = prof_symbols_create();
    prof_module_info module = {.id = 1, .path = FIRST_LIBRARY, .build_id = "00112233"};
    ASSERT_OK(prof_symbols_add_module(symbols, 0, &module));
    const struct prof_location *locations;
    ASSERT_EQ(prof_symbols_resolve(symbols, 0, PROF_MAKE_FRAME(1, 0x1100), &locations), 1);
    ASSERT_TEXT(locations[0].function, "[libsampling_first.so]");
    ASSERT_CONTAINS(prof_symbols_problem(symbols, 0), "PROF_SYMBOL_PATH");
    ASSERT_EQ(prof_symbols_resolve(symbols, 0, PROF_MAKE_FRAME(9, 1), &locations), 1);
    ASSERT_TEXT(locations[0].function, "[unknown]");
    prof_symbols_destroy(symbols);
}
