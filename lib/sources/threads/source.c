/* The source "threads". */
#include "sources/threads/api.h"
#include "sources/threads/follow.h"
#include "sources/threads/hooks.h"
#include "sources/threads/roster.h"
#include "sources/threads/tasks.h"

static const struct prof_setting settings[] = {
    {"threads", &prof_switch_type, 0, "follow every thread: its parent, start, end and name",
     false},
    {0},
};

static void probe(struct prof_source_status *status)
{
    struct prof_proc_stat task;
    if (prof_proc_read_stat(0, prof_own_tid(), &task) == 0)
        prof_source_status_set(status, PROF_SOURCE_AVAILABLE, NULL, NULL);
    else
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, "cannot read /proc/self/task",
                               "mount /proc");
}

static int create(const struct prof_settings *given, void **state)
{
    /* Sessions share all of its state, so any address will do. */
    static char is_asked_for;
    if (prof_setting_number(given, "threads") || prof_setting_number(given, "cpu-sample"))
        *state = &is_asked_for;
    return 0;
}

static bool start(void *state, struct prof_source_status *status)
{
    (void)state;
    /* A thread's start is when it joins the profile, which for this one should be now. */
    prof_capture_context();
    return prof_threads_follow(status);
}

static void flush(void *state, uint64_t timeout_ns)
{
    (void)state, (void)timeout_ns;
    prof_roster_update();
}

static void stop(void *state, uint64_t timeout_ns)
{
    (void)state, (void)timeout_ns;
    prof_roster_close();
    prof_threads_unfollow();
}

static void forget(void)
{
    prof_threads_set_hooks(NULL);
    prof_threads_forget_followers();
}

const struct prof_source prof_threads_source = {
    .name = "threads",
    .settings = settings,
    .needs_context = true,
    .probe = probe,
    .create = create,
    .start = start,
    .flush = flush,
    .stop = stop,
    .forget = forget,
    .api = &prof_threads_api,
};
