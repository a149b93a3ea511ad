/* The source "threads". */
#include "base/error.h"
#include "sources/threads/api.h"
#include "sources/threads/follow.h"
#include "sources/threads/hooks.h"
#include "sources/threads/roster.h"
#include "sources/threads/tasks.h"

#include <stdlib.h>

struct state {
    bool is_following;
};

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
    if (!prof_setting_number(given, "threads") && !prof_setting_number(given, "cpu-sample"))
        return 0;
    *state = calloc(1, sizeof(struct state));
    return *state ? 0 : PROF_FAIL_SYSTEM(ENOMEM, "cannot follow threads");
}

static void start(void *argument, struct prof_source_status *status)
{
    struct state *state = argument;
    /* A thread's start is when it joins the profile, which for this one should be now. */
    prof_capture_context();
    state->is_following = prof_threads_follow(status);
}

static void flush(void *argument, uint64_t timeout_ns)
{
    (void)timeout_ns;
    const struct state *state = argument;
    if (state->is_following)
        prof_roster_update();
}

static void stop(void *argument, uint64_t timeout_ns)
{
    (void)timeout_ns;
    struct state *state = argument;
    if (!state->is_following)
        return;
    prof_roster_close();
    prof_threads_unfollow();
    state->is_following = false;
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
    .destroy = free,
    .forget = forget,
    .api = &prof_threads_api,
};
