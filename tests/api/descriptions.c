/* What a session says about its node, process and threads, and the facts attached to it. */
#include "helpers/all.h"

#include <sys/utsname.h>
#include <unistd.h>

static const prof_thread_info *thread_of(struct trace *trace, const char *event_name)
{
    const prof_record *event = trace_event(trace, event_name);
    return trace_description(trace, PROF_KIND_THREAD, event->thread);
}

static void assert_describes_this_thread(struct trace *trace)
{
    const prof_thread_info *thread = thread_of(trace, "here");
    const prof_process_info *process = trace_description(trace, PROF_KIND_PROCESS, thread->process);
    const prof_node_info *node = trace_description(trace, PROF_KIND_NODE, process->node);
    struct utsname system;
    ASSERT_EQ(uname(&system), 0);
    ASSERT_EQ(thread->tid, gettid());
    ASSERT_EQ(thread->end_ns, 0);
    ASSERT_EQ(process->pid, getpid());
    ASSERT_EQ(process->parent_pid, getppid());
    cr_assert(process->command && *process->command);
    ASSERT_TEXT(node->hostname, system.nodename);
    ASSERT_TEXT(node->architecture, system.machine);
    ASSERT_CONTAINS(node->system, system.sysname);
    ASSERT_CONTAINS(node->system, system.release);
    ASSERT_LE(1, node->cpu_count);
}

Test(descriptions, lead_from_an_event_to_its_thread_process_and_node)
{
    for (int session = 0; session < 2; session++) {
        struct recording recording = recording_start();
        prof_mark("here");
        assert_describes_this_thread(recording_finish(recording));
        assert_describes_this_thread(trace_of_store(recording.store, NULL));
    }
}

Test(descriptions, of_a_thread_precede_its_events_and_its_id_is_never_reused)
{
    enum {
        THREADS = 100
    };
    struct recording recording = recording_start();
    for (int i = 0; i < THREADS; i++)
        run_threads(1, mark_on_thread, "short-lived");
    struct trace *trace = recording_finish(recording);

    struct trace *earlier = trace_new();
    for (size_t i = 0; i < trace_length(trace); i++) {
        const prof_record *record = trace_at(trace, i);
        if (record_is_event(record)) {
            trace_description(earlier, PROF_KIND_THREAD, record->thread);
            ASSERT_EQ(trace_count(trace_of_thread(trace, record->thread), PROF_KIND_MARK), 1);
        }
        trace_add(earlier, record);
    }
    ASSERT_EQ(trace_count(trace, PROF_KIND_MARK), THREADS);
}

Test(descriptions, of_an_exited_thread_give_its_lifetime)
{
    struct recording recording = recording_start();
    uint64_t before = prof_now();
    run_threads(1, mark_on_thread, "alive");
    uint64_t after = prof_now();
    struct trace *traces[] = {recording_finish(recording), NULL};
    traces[1] = trace_of_store(recording.store, NULL);
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        const prof_mark_record *mark = trace_event(traces[i], "alive");
        const prof_thread_info *thread = thread_of(traces[i], "alive");
        assert_between(before, thread->start_ns, mark->time_ns);
        assert_between(mark->time_ns, thread->end_ns, after);
    }
}

Test(descriptions, a_thread_name_holds_for_present_and_future_sessions)
{
    char system_name[16];
    char system_name_after[16];
    ASSERT_EQ(pthread_getname_np(pthread_self(), system_name, sizeof system_name), 0);
    prof_thread_name("named before any session, and longer than the system allows");
    struct recording first = recording_start();
    prof_mark("here");
    ASSERT_OK(prof_session_flush(first.session));
    ASSERT_TEXT(thread_of(first.listener->trace, "here")->name,
                "named before any session, and longer than the system allows");

    prof_thread_name("renamed");
    ASSERT_TEXT(thread_of(recording_finish(first), "here")->name, "renamed");
    ASSERT_TEXT(thread_of(trace_of_store(first.store, NULL), "here")->name, "renamed");

    struct recording second = recording_start();
    prof_mark("here");
    ASSERT_TEXT(thread_of(recording_finish(second), "here")->name, "renamed");
    ASSERT_EQ(pthread_getname_np(pthread_self(), system_name_after, sizeof system_name_after), 0);
    ASSERT_TEXT(system_name_after, system_name);
}

static void *name_and_exit(void *unused)
{
    prof_mark("worker's");
    prof_thread_name("worker");
    return unused;
}

Test(descriptions, a_name_given_just_before_exit_is_kept)
{
    struct recording recording = recording_start();
    run_threads(1, name_and_exit, NULL);
    ASSERT_TEXT(thread_of(recording_finish(recording), "worker's")->name, "worker");
}

Test(descriptions, metadata_holds_for_present_and_future_sessions)
{
    prof_metadata("mesh", "coarse");
    prof_metadata("solver", "cg");
    struct recording first = recording_start();
    prof_metadata("mesh", "fine");
    prof_metadata("late", "");
    struct trace *present = recording_finish(first);
    struct trace *future = recording_finish(recording_start());

    struct trace *traces[] = {present, trace_of_store(first.store, NULL), future};
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        ASSERT_TEXT(trace_metadata(traces[i], "mesh"), "fine");
        ASSERT_TEXT(trace_metadata(traces[i], "solver"), "cg");
        ASSERT_TEXT(trace_metadata(traces[i], "late"), "");
    }
}

Test(descriptions, reach_a_buffer_that_is_added_between_starts)
{
    prof_metadata("mesh", "fine");
    struct recording recording = recording_start();
    prof_mark("earlier");
    ASSERT_OK(prof_session_stop(recording.session));
    struct listener *late = add_listener(recording.session, NULL);
    ASSERT_OK(prof_session_start(recording.session));
    prof_mark("here");
    recording_finish(recording);
    ASSERT_TEXT(trace_names(late->trace), "here");
    assert_describes_this_thread(late->trace);
    ASSERT_TEXT(trace_metadata(late->trace, "mesh"), "fine");
}

static void mark_in_destructor(void *unused)
{
    (void)unused;
    PROF_SCOPE("destructor");
}

static void *set_key_and_exit(void *key)
{
    record_work(1);
    REQUIRE(pthread_setspecific(*(pthread_key_t *)key, key) == 0);
    return NULL;
}

Test(descriptions, a_thread_may_record_from_its_destructors)
{
    struct recording recording = recording_start();
    prof_mark("prof has made its own key by now");
    pthread_key_t key;
    ASSERT_EQ(pthread_key_create(&key, mark_in_destructor), 0);
    run_threads(1, set_key_and_exit, &key);
    struct trace *trace = recording_finish(recording);
    ASSERT_EQ(thread_of(trace, "destructor")->tid, thread_of(trace, "work")->tid);
}
