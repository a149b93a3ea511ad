/* What happens around a pthread_create() that is wrapped or preloaded. */
#include "base/clock.h"
#include "base/error.h"
#include "sources/threads/api.h"
#include "sources/threads/hooks.h"
#include "sources/threads/roster.h"

#include <prof/sampling.h>

#include <stdlib.h>

struct launch {
    void *(*routine)(void *);
    void *argument;
    const struct prof_thread_hooks *hooks;
    uint64_t hook_value;
    bool is_excluded;
    /* The parent knows when the call ended and the child its id. The later one emits this. */
    prof_thread_create_record record;
    _Atomic int owners;
};

static _Atomic(const struct prof_thread_hooks *) current_hooks;
static PROF_THREAD_LOCAL unsigned open_scopes;
static PROF_THREAD_LOCAL bool was_created_excluded;
/* The link-time wrapper may call the preloaded one. */
static PROF_THREAD_LOCAL bool is_creating;

void prof_threads_set_hooks(const struct prof_thread_hooks *hooks)
{
    current_hooks = hooks;
}

static void let_go(struct launch *launch)
{
    /* Sequentially consistent with the other owner's: the last one sees both halves. */
    if (atomic_fetch_sub(&launch->owners, 1) > 1)
        return;
    if (launch->record.header.thread)
        prof_capture_emit(&launch->record.header);
    free(launch);
}

static void arrive(struct launch *launch)
{
    int saved_errno = errno;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    was_created_excluded = launch->is_excluded;
    launch->record.child = prof_roster_arrive(launch->record.header.thread, launch->is_excluded);
    if (launch->hooks && launch->hooks->started)
        launch->hooks->started(launch->hook_value);
    let_go(launch);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}

static void depart(void *unused)
{
    (void)unused;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    prof_roster_depart();
    pthread_setcancelstate(cancel_state, NULL);
}

static void *run_thread(void *argument)
{
    struct launch *launch = argument;
    /* Volatile, since the clean-up handler is built on setjmp. */
    void *(*volatile routine)(void *) = launch->routine;
    void *volatile value = launch->argument;
    arrive(launch);
    pthread_cleanup_push(depart, NULL);
    value = routine(value);
    pthread_cleanup_pop(1);
    return value;
}

static bool is_of_interest(void)
{
    if (is_creating || prof_is_spawning() || prof_is_own_thread() || prof_holds_lock())
        return false;
    return prof_roster_wants_reports() || was_created_excluded || current_hooks;
}

static void prepare(struct launch *launch)
{
    launch->is_excluded = open_scopes || was_created_excluded;
    launch->hooks = current_hooks;
    if (launch->hooks && launch->hooks->creating)
        launch->hook_value = launch->hooks->creating();
    struct prof_context context = prof_capture_context();
    launch->record = (prof_thread_create_record){.header = {.size = sizeof launch->record,
                                                            .kind = PROF_KIND_THREAD_CREATE,
                                                            .thread = context.thread},
                                                 .start_ns = prof_local_now(),
                                                 .name = "pthread_create",
                                                 .region = context.region,
                                                 .correlation = context.correlation};
}

static int create(prof_thread_creator *real, pthread_t *thread, const pthread_attr_t *attributes,
                  void *(*routine)(void *), void *argument)
{
    int saved_errno = errno;
    struct launch *launch = is_of_interest() ? malloc(sizeof *launch) : NULL;
    errno = saved_errno;
    if (!launch)
        return real(thread, attributes, routine, argument);

    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    is_creating = true;
    *launch = (struct launch){.routine = routine, .argument = argument, .owners = 2};
    prepare(launch);
    prof_roster_expect();
    errno = saved_errno;
    int result = real(thread, attributes, run_thread, launch);
    saved_errno = errno;
    launch->record.end_ns = prof_local_now();
    launch->record.result = (uint32_t)result;
    if (result) {
        prof_roster_call_off();
        launch->owners = 1;
    }
    let_go(launch);
    is_creating = false;
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return result;
}

static int exclude_thread(void)
{
    prof_capture_exclude(PROF_EXCLUDE_THREAD);
    return prof_roster_exclude_caller();
}

static int exclude_children_begin(void)
{
    if (open_scopes++ == 0) {
        prof_capture_exclude(PROF_EXCLUDE_CHILDREN_BEGIN);
        prof_roster_open_scope();
    }
    return 0;
}

static int exclude_children_end(void)
{
    if (!open_scopes)
        return PROF_FAIL(EINVAL, "this thread has not called prof_sampling_exclude_children_begin");
    if (--open_scopes == 0) {
        prof_capture_exclude(PROF_EXCLUDE_CHILDREN_END);
        prof_roster_close_scope();
    }
    return 0;
}

const struct prof_threads_api prof_threads_api = {
    .size = sizeof prof_threads_api,
    .create = create,
    .exclude_thread = exclude_thread,
    .exclude_children_begin = exclude_children_begin,
    .exclude_children_end = exclude_children_end,
};
