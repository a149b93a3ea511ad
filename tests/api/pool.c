/* Which threads run the callbacks. A listener itself checks that its calls never overlap. */
#include "helpers/all.h"

#include <unistd.h>

static prof_callback_thread *create_thread(void)
{
    prof_callback_thread *thread = NULL;
    ASSERT_OK(prof_callback_thread_create(&thread));
    return thread;
}

static void note_only_tid(const prof_batch *batch, void *user)
{
    (void)batch;
    pid_t *tid = user;
    REQUIRE(*tid == 0 || *tid == gettid());
    *tid = gettid();
}

Test(pool, a_buffer_stays_on_its_assigned_or_the_default_thread)
{
    prof_callback_thread *first = create_thread();
    prof_callback_thread *second = create_thread();
    prof_callback_thread *assigned[] = {NULL, NULL, first, first, second, second};
    prof_session *sessions[] = {create_session(NULL), create_session(NULL)};
    pid_t tids[COUNT_OF(assigned)] = {0};
    for (size_t i = 0; i < COUNT_OF(assigned); i++) {
        struct listener *listener =
            add_counter(sessions[i % 2], BUFFER_OPTS(.thread = assigned[i], .watermark = 1024));
        listener->hook = note_only_tid;
        listener->hook_user = &tids[i];
    }
    ASSERT_OK(prof_session_start(sessions[0]));
    ASSERT_OK(prof_session_start(sessions[1]));
    record_work(2000);
    ASSERT_OK(prof_session_destroy(sessions[0]));
    ASSERT_OK(prof_session_destroy(sessions[1]));

    for (size_t i = 0; i < COUNT_OF(tids); i++) {
        cr_assert(tids[i] != 0 && tids[i] != gettid());
        for (size_t j = 0; j < i; j++)
            ASSERT_EQ(tids[i] == tids[j], assigned[i] == assigned[j]);
    }
    ASSERT_OK(prof_callback_thread_destroy(first));
    ASSERT_OK(prof_callback_thread_destroy(second));
}

Test(pool, a_blocked_thread_does_not_hold_up_another)
{
    prof_callback_thread *thread = create_thread();
    prof_session *held = create_session(SESSION_OPTS(.flush_interval_ms = 1));
    struct listener *blocked = add_listener(held, BUFFER_OPTS(.thread = thread));
    gate_close(&blocked->gate);
    ASSERT_OK(prof_session_start(held));
    gate_await_arrivals(&blocked->gate, 1);

    struct recording recording = recording_start();
    prof_mark("passes");
    ASSERT_TEXT(trace_names(recording_finish(recording)), "passes");
    ASSERT_EQ(blocked->calls, 0);

    gate_open(&blocked->gate);
    ASSERT_OK(prof_session_destroy(held));
    ASSERT_TEXT(trace_names(blocked->trace), "passes");
    ASSERT_OK(prof_callback_thread_destroy(thread));
}

Test(pool, a_thread_is_busy_while_a_buffer_is_assigned_to_it)
{
    prof_callback_thread *thread = create_thread();
    prof_session *session = create_session(NULL);
    struct listener *first = add_counter(session, BUFFER_OPTS(.thread = thread));
    add_counter(session, BUFFER_OPTS(.thread = thread));
    ASSERT_FAILS(prof_callback_thread_destroy(thread), -EBUSY);
    ASSERT_OK(prof_buffer_destroy(first->buffer));
    ASSERT_FAILS(prof_callback_thread_destroy(thread), -EBUSY);
    ASSERT_OK(prof_session_destroy(session));
    ASSERT_OK(prof_callback_thread_destroy(thread));
}

Test(pool, a_destroyed_thread_is_refused)
{
    prof_callback_thread *thread = create_thread();
    ASSERT_OK(prof_callback_thread_destroy(thread));
    ASSERT_FAILS(prof_callback_thread_destroy(thread), -EBADF);
    prof_session *session = create_session(NULL);
    ASSERT_FAILS(prof_buffer_create(
                     session, BUFFER_OPTS(.callback = trace_add_batch, .thread = thread), NULL),
                 -EBADF);
    ASSERT_OK(prof_session_destroy(session));
}

Test(pool, a_thread_serves_one_session_after_another)
{
    prof_callback_thread *thread = create_thread();
    for (uint64_t count = 1; count <= 5; count++) {
        prof_session *session = create_session(NULL);
        struct listener *listener = add_counter(session, BUFFER_OPTS(.thread = thread));
        ASSERT_OK(prof_session_start(session));
        record_work(count);
        ASSERT_OK(prof_session_destroy(session));
        ASSERT_EQ(listener->events, count);
    }
    ASSERT_OK(prof_callback_thread_destroy(thread));
}
