#include "listener.h"

#include "check.h"
#include "fields.h"
#include "scratch.h"

static void listen_to(const prof_batch *batch, void *user)
{
    struct listener *listener = user;
    REQUIRE(!atomic_exchange(&listener->running, true));
    REQUIRE(batch->part == 0);
    gate_pass(&listener->gate);
    if (listener->hook)
        listener->hook(batch, listener->hook_user);
    if (listener->trace)
        trace_add_batch(batch, listener->trace);
    pthread_mutex_lock(&listener->tally_lock);
    tally_batch(&listener->tally, batch);
    listener->events = listener->tally.events;
    pthread_mutex_unlock(&listener->tally_lock);
    listener->calls++;
    listener->running = false;
}

prof_session *create_session(const prof_session_opts *opts)
{
    prof_session *session = NULL;
    REQUIRE(prof_session_create(opts, &session) == 0);
    return session;
}

struct listener *add_counter(prof_session *session, const prof_buffer_opts *opts)
{
    struct listener *listener = lasting_memory(sizeof *listener);
    listener->session = session;
    listener->gate = (struct gate)GATE_INIT;
    gate_open(&listener->gate);
    pthread_mutex_init(&listener->tally_lock, NULL);

    prof_buffer_opts complete = opts ? *opts : (prof_buffer_opts){.size = sizeof complete};
    complete.callback = listen_to;
    complete.user = listener;
    REQUIRE(prof_buffer_create(session, &complete, &listener->buffer) == 0);
    return listener;
}

struct listener *add_listener(prof_session *session, const prof_buffer_opts *opts)
{
    struct listener *listener = add_counter(session, opts);
    listener->trace = trace_new();
    return listener;
}

struct listener *listen_with(const char *settings, const prof_buffer_opts *opts)
{
    prof_session *session = create_session(SESSION_OPTS(.settings = settings));
    struct listener *listener = add_listener(session, opts);
    REQUIRE(prof_session_start(session) == 0);
    return listener;
}

struct tally listener_tally(struct listener *listener)
{
    pthread_mutex_lock(&listener->tally_lock);
    struct tally tally = listener->tally;
    pthread_mutex_unlock(&listener->tally_lock);
    return tally;
}

prof_stats listener_stats(struct listener *listener)
{
    prof_stats stats = {.size = sizeof stats};
    ASSERT_OK(prof_buffer_stats(listener->buffer, &stats));
    return stats;
}

prof_stats session_stats(prof_session *session)
{
    prof_stats stats = {.size = sizeof stats};
    ASSERT_OK(prof_session_stats(session, &stats));
    return stats;
}

struct recording recording_start(void)
{
    static unsigned started;
    struct recording recording = {.store = scratch_path("recording-%u", started++)};
    recording.session = create_session(SESSION_OPTS(.store = recording.store));
    recording.listener = add_listener(recording.session, NULL);
    ASSERT_OK(prof_session_start(recording.session));
    return recording;
}

static void assert_stats_match(prof_stats stats, const struct tally *tally)
{
    ASSERT_EQ(stats.delivered, tally->events);
    ASSERT_EQ(stats.dropped, 0);
    ASSERT_EQ(tally->dropped, 0);
    ASSERT_EQ(tally->batch_dropped, 0);
    ASSERT_EQ(stats.extra_ends, tally->losses[PROF_LOSS_EXTRA_END]);
    ASSERT_EQ(stats.missing_ends, tally->losses[PROF_LOSS_MISSING_END]);
    ASSERT_EQ(stats.truncated, tally->losses[PROF_LOSS_TRUNCATED]);
}

/* A GPU's measurements and its dispatches come from different threads, so they have no order. */
void assert_stored_as_heard(struct recording recording)
{
    const uint64_t images = PROF_KIND_BIT(PROF_KIND_CODE_IMAGE);
    const uint64_t measurements =
        PROF_KIND_BIT(PROF_KIND_DISPATCH_COUNTER) | PROF_KIND_BIT(PROF_KIND_THREAD_TRACE);
    struct trace *stored = trace_of_store(recording.store, NULL);
    assert_same_records(stored, recording.listener->trace,
                        PROF_KINDS_EVENTS & ~(measurements | images));
    assert_same_records(stored, recording.listener->trace, measurements);
    assert_same_records(stored, recording.listener->trace, images);
}

struct trace *recording_finish(struct recording recording)
{
    ASSERT_OK(prof_session_stop(recording.session));
    struct tally heard = listener_tally(recording.listener);
    struct tally stored = tally_store(recording.store);
    assert_stats_match(listener_stats(recording.listener), &heard);
    assert_stats_match(session_stats(recording.session), &heard);
    assert_stats_match(session_stats(recording.session), &stored);
    ASSERT_OK(prof_session_destroy(recording.session));

    ASSERT_EQ(stored.states[PROF_PART_COMPLETE], 1);
    assert_stored_as_heard(recording);
    return recording.listener->trace;
}

void assert_between(uint64_t before_ns, uint64_t recorded_ns, uint64_t after_ns)
{
    const uint64_t tolerance_ns = 2000;
    ASSERT_LE(before_ns, recorded_ns + tolerance_ns);
    ASSERT_LE(recorded_ns, after_ns + tolerance_ns);
}

void record_work(uint64_t count)
{
    for (uint64_t i = 0; i < count; i++) {
        PROF_BEGIN("work");
        PROF_END();
    }
}

void *mark_on_thread(void *name)
{
    prof_mark(name);
    return NULL;
}
