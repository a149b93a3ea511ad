/* Sessions and tools that come and go while another session runs. */
#include "helpers/all.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static prof_session *new_session(const char *store, const char *settings)
{
    prof_session *session = NULL;
    prof_session_opts opts = {.size = sizeof opts, .store = store, .settings = settings};
    REQUIRE(prof_session_create(&opts, &session) == 0);
    return session;
}

static prof_session *started_session(const char *store, const char *settings)
{
    prof_session *session = new_session(store, settings);
    REQUIRE(prof_session_start(session) == 0);
    return session;
}

static void add_buffer(prof_session *session, prof_callback *callback, void *user)
{
    prof_buffer_opts opts = {.size = sizeof opts, .callback = callback, .user = user};
    REQUIRE(prof_buffer_create(session, &opts, NULL) == 0);
}

static void empty_region(const char *name)
{
    prof_begin(name);
    prof_end();
}

Test(joining, a_summary_keeps_the_children_of_an_inherited_region_under_it)
{
    const char *store = scratch_path("store");
    prof_session *first = started_session(NULL, NULL);
    prof_begin("outer");
    prof_session *second = started_session(store, "summary; flush-interval = never");
    empty_region("child");
    prof_end();
    prof_begin("later");
    empty_region("leaf");
    prof_end();
    ASSERT_OK(prof_session_destroy(second));
    ASSERT_OK(prof_session_destroy(first));

    struct trace *rows =
        trace_of_kinds(trace_of_store(store, NULL), PROF_KIND_BIT(PROF_KIND_SUMMARY));
    const char *paths[5] = {""};
    ASSERT_EQ(trace_length(rows), 4);
    for (size_t i = 0; i < 4; i++) {
        const prof_summary *row = trace_at(rows, i);
        paths[row->path] = scratch_text("%s/%s", paths[row->parent_path], row->name);
    }
    ASSERT_TEXT(scratch_text("%s %s %s %s", paths[1], paths[2], paths[3], paths[4]),
                "/outer /outer/child /later /later/leaf");
}

Test(joining, a_kill_loses_no_inherited_region_in_crash_safe_mode)
{
    const char *store = scratch_path("store");
    pid_t child = fork();
    if (!child) {
        started_session(NULL, NULL);
        prof_begin("outer");
        prof_begin("ended");
        started_session(store, "crash-safe; flush-interval = never");
        prof_end();
        raise(SIGKILL);
    }
    ASSERT_EQ(waitpid(child, NULL, 0), child);
    ASSERT_TEXT(trace_names(trace_of_store(store, NULL)), "ended outer");
}

static void *begin_range(void *id)
{
    *(uint64_t *)id = prof_range_begin("handed over", NULL);
    return NULL;
}

Test(joining, a_range_names_no_thread_that_the_session_never_heard_of)
{
    const char *store = scratch_path("store");
    prof_session *first = started_session(NULL, NULL);
    uint64_t id = 0;
    run_threads(1, begin_range, &id);
    prof_session *second = started_session(store, NULL);
    prof_range_end(id);
    ASSERT_OK(prof_session_destroy(second));
    ASSERT_OK(prof_session_destroy(first));

    const prof_range_record *range = trace_event(trace_of_store(store, NULL), "handed over");
    ASSERT_EQ(range->header.flags, PROF_RECORD_CLIPPED);
    ASSERT_EQ(range->start_thread, 0);
}

struct guest {
    prof_session *host;
    struct trace *seen;
};

static int join_host(uint32_t version, void *user)
{
    (void)version;
    struct guest *guest = user;
    add_buffer(guest->host, trace_add_batch, guest->seen);
    return 0;
}

Test(joining, a_tool_that_leaves_does_not_disturb_the_session_it_had_a_buffer_in)
{
    const char *store = scratch_path("store");
    struct guest guest = {new_session(store, NULL), trace_new()};
    prof_tool tool = {
        .size = sizeof tool, .name = "guest", .initialize = join_host, .user = &guest};
    ASSERT_OK(prof_tool_register(&tool));
    ASSERT_OK(prof_session_start(guest.host));
    prof_begin("main");
    empty_region("before");
    ASSERT_OK(prof_tool_finalize("guest"));
    empty_region("after");
    prof_end();
    ASSERT_OK(prof_session_destroy(guest.host));

    ASSERT_TEXT(trace_names(guest.seen), "before");
    struct trace *stored = trace_of_store(store, NULL);
    ASSERT_TEXT(trace_names(stored), "before after main");
    ASSERT_EQ(trace_count(stored, PROF_KIND_LOSS), 0);
}

static void wait_at_gate(const prof_batch *batch, void *gate)
{
    (void)batch;
    gate_pass(gate);
}

Test(joining, a_flush_does_not_wait_for_the_stuck_callback_of_another_session)
{
    struct gate gate = GATE_INIT;
    prof_session *stuck = new_session(NULL, "timeout = never");
    add_buffer(stuck, wait_at_gate, &gate);
    ASSERT_OK(prof_session_start(stuck));
    prof_session *other = started_session(NULL, "timeout = 50ms");
    for (int i = 0; i < 20000; i++)
        empty_region("more than the buffer holds");
    ASSERT_OK(prof_session_flush(other));
    gate_open(&gate);
    ASSERT_OK(prof_session_destroy(other));
    ASSERT_OK(prof_session_destroy(stuck));
}
