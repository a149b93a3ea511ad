#include "sampling/samples.h"
#include "sources/threads/roster.h"

#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>

struct worker {
    const char *name;
    pthread_t thread;
    pthread_barrier_t barrier;
};

static void *stay(void *argument)
{
    struct worker *worker = argument;
    prctl(PR_SET_NAME, worker->name);
    if (strcmp(worker->name, "kernel's name") == 0) {
        prof_thread_name("its own name");
        prof_mark("seen");
    }
    pthread_barrier_wait(&worker->barrier);
    pthread_barrier_wait(&worker->barrier);
    return NULL;
}

static void begin(struct worker *worker, const char *name)
{
    worker->name = name;
    pthread_barrier_init(&worker->barrier, NULL, 2);
    ASSERT_OK(pthread_create(&worker->thread, NULL, stay, worker));
    pthread_barrier_wait(&worker->barrier);
}

static void finish(struct worker *worker)
{
    pthread_barrier_wait(&worker->barrier);
    ASSERT_OK(pthread_join(worker->thread, NULL));
}

Test(threads, older_ones_are_found_and_living_ones_closed_at_stop)
{
    struct worker older;
    struct worker newer;
    begin(&older, "older (1) x");
    struct listener *listener = sampling_start("threads");
    begin(&newer, "newer");
    uint64_t stop_ns = prof_now();
    sampling_stop(listener);
    finish(&older);
    finish(&newer);

    for (int i = 0; i < 2; i++) {
        const prof_thread_info *thread = thread_named(listener, i ? newer.name : older.name);
        ASSERT_LE(stop_ns, thread->end_ns);
        ASSERT_EQ(thread->header.flags, PROF_RECORD_OPEN);
    }
    struct trace *threads = trace_latest(listener->trace, PROF_KIND_THREAD);
    TRACE_FOREACH (prof_thread_info, thread, threads, PROF_KIND_THREAD)
        cr_assert(!thread->name || strncmp(thread->name, "prof-", 5) != 0, "%s is listed",
                  thread->name);
}

Test(threads, a_name_given_through_prof_outlasts_the_thread)
{
    struct listener *listener = sampling_start("threads");
    struct worker worker;
    begin(&worker, "kernel's name");
    ASSERT_OK(prof_session_flush(listener->session));
    finish(&worker);
    sampling_stop(listener);
    const prof_thread_info *thread = thread_named(listener, "its own name");
    ASSERT_LE(thread->start_ns + 1, thread->end_ns);
    ASSERT_EQ(thread->header.flags, 0);
}

static bool is_excluded(uint32_t id)
{
    uint64_t version = 0;
    struct prof_list list = {0};
    prof_roster_copy(&version, &list);
    const struct prof_living_thread *threads = list.items;
    bool result = false;
    for (size_t i = 0; i < list.count; i++)
        result |= threads[i].id == id && threads[i].excluded_ns;
    prof_list_free(&list);
    return result;
}

Test(threads, a_scope_before_the_session_excludes_only_its_own)
{
    struct worker workers[3];
    begin(&workers[0], "before");
    ASSERT_OK(prof_sampling_exclude_children_begin());
    begin(&workers[1], "within");
    ASSERT_OK(prof_sampling_exclude_children_end());
    begin(&workers[2], "after");
    struct listener *listener = sampling_start("threads");
    sampling_stop(listener);
    for (size_t i = 0; i < COUNT_OF(workers); i++)
        ASSERT_EQ(is_excluded(thread_named(listener, workers[i].name)->id), i == 1);
    for (size_t i = 0; i < COUNT_OF(workers); i++)
        finish(&workers[i]);
}

#if IS_WRAPPED

static void *leave_early(void *value)
{
    prctl(PR_SET_NAME, "child");
    pthread_exit(value);
}

Test(threads, a_child_has_its_parent_and_the_region_it_was_created_in)
{
    prof_thread_name("parent");
    struct listener *listener = sampling_start("threads");
    pthread_t thread;
    void *result;
    PROF_BEGIN("spawn");
    ASSERT_OK(pthread_create(&thread, NULL, leave_early, listener));
    PROF_END();
    ASSERT_OK(pthread_join(thread, &result));
    sampling_stop(listener);

    cr_assert_eq(result, listener);
    const prof_thread_info *child = thread_named(listener, "child");
    ASSERT_EQ(child->parent, thread_named(listener, "parent")->id);
    ASSERT_EQ(trace_count(listener->trace, PROF_KIND_THREAD_CREATE), 1);
    const prof_thread_create_record *create =
        trace_nth(listener->trace, PROF_KIND_THREAD_CREATE, 0);
    ASSERT_EQ(create->header.thread, child->parent);
    ASSERT_EQ(create->child, child->id);
    ASSERT_TEXT(create->region, "spawn");
    ASSERT_LE(create->start_ns, child->start_ns);
    ASSERT_LE(child->start_ns, child->end_ns);
    ASSERT_EQ(child->header.flags, 0);
}

Test(threads, each_of_many_short_ones_is_recorded_once)
{
    enum {
        COUNT = 200
    };
    struct listener *listener = sampling_start("threads");
    for (int i = 0; i < COUNT; i++) {
        pthread_t thread;
        ASSERT_OK(pthread_create(&thread, NULL, leave_early, NULL));
        ASSERT_OK(pthread_join(thread, NULL));
    }
    sampling_stop(listener);
    size_t children = 0;
    struct trace *threads = trace_latest(listener->trace, PROF_KIND_THREAD);
    TRACE_FOREACH (prof_thread_info, thread, threads, PROF_KIND_THREAD)
        children += thread->name && strcmp(thread->name, "child") == 0;
    ASSERT_EQ(children, COUNT);
    ASSERT_EQ(trace_count(listener->trace, PROF_KIND_THREAD_CREATE), COUNT);
}

#endif
