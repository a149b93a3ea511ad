/* The choice between perf_event and timers, and the settings. */
#include "methods.h"

#include "support/machine.h"
#include "support/scratch.h"
#include "support/seccomp.h"
#include "support/warnings.h"

#include <errno.h>
#include <sys/syscall.h>

struct listener *sample_by(const char *method)
{
    if (strcmp(method, "perf") == 0 && !machine_has_perf())
        cr_skip_test("perf_event_open is refused here");
    return sampling_start(scratch_text("cpu-sample = 1 kHz; cpu-sample-method = %s", method));
}

void need_elfutils(void)
{
    if (!PROF_HAVE_ELFUTILS)
        cr_skip_test("built without elfutils");
}

Test(methods, timers_take_over_where_perf_is_refused)
{
    refuse_system_call(SYS_perf_event_open, EPERM);
    warnings_capture();
    struct listener *listener = sampling_start("cpu-sample=1000");
    BURN(200000);
    sampling_stop(listener);
    ASSERT_EQ(trace_source(listener->trace, "sampling")->state, PROF_SOURCE_DEGRADED);
    ASSERT_CONTAINS(warnings_text(), "perf_event_open is refused");
    ASSERT_LE(5, count_samples(listener));
}

Test(methods, no_timer_is_used_if_perf_was_demanded)
{
    refuse_system_call(SYS_perf_event_open, EPERM);
    warnings_capture();
    struct listener *listener = sampling_start("cpu-sample=1000; cpu-sample-method=PERF");
    BURN(30000);
    sampling_stop(listener);
    ASSERT_EQ(trace_source(listener->trace, "sampling")->state, PROF_SOURCE_UNAVAILABLE);
    ASSERT_EQ(count_samples(listener), 0);
}

static int try_settings(const char *settings)
{
    prof_session *session;
    prof_session_opts opts = {.size = sizeof opts, .settings = settings};
    int error = prof_session_create(&opts, &session);
    prof_session_destroy(session);
    return error;
}

Test(methods, rates_are_read_as_people_type_them)
{
    warnings_capture();
    static const char *const good[] = {"99", "99 Hz", "2.5kHz", "1K", "OFF", "0", "20000"};
    static const char *const bad[] = {"fast", "-1", "0.5", "20001", "1ms", "99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(good); i++)
        cr_assert_eq(try_settings(scratch_text("cpu-sample=%s", good[i])), 0, "%s", good[i]);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        cr_assert_eq(try_settings(scratch_text("cpu-sample=%s", bad[i])), -EINVAL, "%s", bad[i]);
    ASSERT_EQ(try_settings("cpu-stack-size=64KiB"), -EINVAL);
}

Test(methods, sampling_goes_on_for_the_session_that_remains)
{
    struct listener *first = sample_by("perf");
    struct listener *second = sample_by("perf");
    BURN(50000);
    sampling_stop(first);
    uint64_t between_ns = prof_now();
    BURN(50000);
    sampling_stop(second);
    size_t later = 0;
    uint64_t previous_ns = 0;
    FOR_EACH_SAMPLE (sample, second) {
        later += sample->time_ns > between_ns;
        cr_assert_neq(sample->time_ns, previous_ns, "a sample came twice");
        previous_ns = sample->time_ns;
    }
    ASSERT_LE(1, count_samples(first));
    ASSERT_LE(1, later);
}
