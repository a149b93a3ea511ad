/* Uses most of the API from many threads, and looks at all that it is given. sanitizers.sh builds
 * it. Usage: STORE SETTINGS [BUG], where the bug is one of its own. */
#include <prof/causal.h>
#include <prof/counters.h>
#include <prof/prof.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition))

enum {
    ROUNDS = 4,
    THREADS = 4,
    REGIONS = 20000
};

struct note {
    int value;
};

static const char *bug = "";
static volatile int raced;
static FILE *sink;
static size_t regions;
static size_t readings;
static struct note notes[ROUNDS][THREADS];

static void fail(const char *condition)
{
    fprintf(stderr, "failed: %s: %s\n", condition, prof_last_error());
    exit(3);
}

static void look_at_region(const prof_region *region, void *is_live)
{
    CHECK(region->end_ns >= region->start_ns && strlen(region->name) > 0);
    for (size_t i = 0; i < region->arg_count; i++)
        CHECK(strlen(region->args[i].key) > 0);
    /* The thread wrote the note before its regions, and nothing else orders the two. */
    if (is_live && region->correlation)
        CHECK(((const struct note *)(uintptr_t)region->correlation)->value == 1);
    regions += strcmp(region->name, "inner") == 0;
}

static void look_at_batch(const prof_batch *batch, void *is_live)
{
    PROF_BATCH_FOREACH (record, batch) {
        if (record->kind == PROF_KIND_REGION)
            look_at_region((const prof_region *)record, is_live);
        else if (record->kind == PROF_KIND_THREAD && ((const prof_thread_info *)record)->name)
            fputs(((const prof_thread_info *)record)->name, sink);
    }
    CHECK(fwrite(batch->records, 1, batch->bytes, sink) == batch->bytes);
    if (strcmp(bug, "callback-race") == 0)
        raced++;
}

static void list_counters(prof_counter_visitor *visit, void *context, void *user)
{
    (void)user;
    visit(&(prof_counter_spec){.size = sizeof(prof_counter_spec), .name = "calls"}, context);
}

static void read_counters(prof_counter_set *set)
{
    CHECK(set->count == 1 && !set->readings[0].key);
    set->readings[0].type = PROF_ARG_UINT;
    set->readings[0].value.u = ++readings;
}

static void look_at_counter(const prof_counter_spec *counter, void *user)
{
    (void)user;
    fprintf(sink, "%s %s %u\n", counter->name, counter->reason ? counter->reason : "",
            counter->flags);
}

static void log_to_sink(const char *message, void *user)
{
    fputs(message, user);
}

static void *record(void *argument)
{
    struct note *note = argument;
    char name[32];
    snprintf(name, sizeof name, "round %td", (note - notes[0]) / THREADS);
    prof_thread_name(name);
    note->value = 1;
    prof_correlation_push((uintptr_t)note);
    prof_begin(name);
    prof_arg_string("key", name);
    for (int i = 0; i < REGIONS; i++) {
        PROF_BEGIN("inner");
        PROF_END();
    }
    prof_end();
    prof_correlation_pop();
    prof_range_end(prof_range_begin(name, name));
    prof_metadata(name, name);
    prof_progress(name);
    if (note == notes[1])
        CHECK(prof_flush_all() == 0);
    return NULL;
}

static void churn(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++)
            CHECK(!pthread_create(&threads[i], NULL, record, &notes[round][i]));
        if (strcmp(bug, "callback-race") == 0)
            raced++;
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }
}

static int ends[2];
static int handed_over;

static void *receive(void *unused)
{
    char byte;
    CHECK(read(ends[0], &byte, 1) == 1 && handed_over == 1);
    return unused;
}

/* Only the pipe orders these threads, while prof opens and closes files of its own. */
static void hand_over_by_pipe(void)
{
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, receive, NULL));
    usleep(100000);
    handed_over = 1;
    CHECK(write(ends[1], "", 1) == 1);
    pthread_join(thread, NULL);
}

static atomic_int turn;

/* One thread comes well after the other, with nothing between them but their regions. */
static void *race(void *own_turn)
{
    while (atomic_load_explicit(&turn, memory_order_relaxed) != (intptr_t)own_turn)
        usleep(1000);
    prof_begin("before");
    raced++;
    prof_end();
    prof_thread_name("racing");
    atomic_fetch_add_explicit(&turn, 1, memory_order_relaxed);
    return NULL;
}

static void commit_bug(void)
{
    static int *volatile block;
    pthread_t threads[2];
    if (strcmp(bug, "race") == 0) {
        for (intptr_t i = 0; i < 2; i++)
            CHECK(!pthread_create(&threads[i], NULL, race, (void *)i));
        for (int i = 0; i < 2; i++)
            pthread_join(threads[i], NULL);
    }
    for (int i = 0; i < 10 && strcmp(bug, "leak") == 0; i++)
        block = malloc(100);
    if (strcmp(bug, "uninitialized") == 0) {
        block = malloc(100);
        CHECK(write(ends[1], block, 100) == 100);
    }
}

static void read_back(const char *store)
{
    prof_reader *reader;
    prof_cursor *cursor;
    const prof_batch *batch;
    prof_part_info part;
    part.size = sizeof part;
    CHECK(!prof_reader_open(store, NULL, &reader) && !prof_reader_part_at(reader, 0, &part));
    CHECK(part.state == PROF_PART_COMPLETE && strlen(part.path) && strlen(part.hostname));
    CHECK(!prof_cursor_open(reader, NULL, &cursor));
    regions = 0;
    while (!prof_cursor_next(cursor, &batch) && batch)
        look_at_batch(batch, NULL);
    CHECK(regions == (size_t)ROUNDS * THREADS * REGIONS);
    prof_cursor_close(cursor);
    prof_reader_close(reader);
}

static prof_session *start(const char *store, const char *settings)
{
    prof_session *session;
    prof_session_opts opts = {.size = sizeof opts, .store = store, .settings = settings};
    prof_buffer_opts buffer = {.size = sizeof buffer, .callback = look_at_batch, .user = &regions};
    CHECK(!prof_session_create(&opts, &session) && !prof_buffer_create(session, &buffer, NULL));
    CHECK(!prof_session_start(session));
    return session;
}

int main(int argc, char **argv)
{
    CHECK(argc >= 3 && !pipe(ends));
    bug = argc > 3 ? argv[3] : "";
    sink = fopen("/dev/null", "w");
    prof_set_logger(log_to_sink, sink);
    prof_counter_provider provider = {
        .size = sizeof provider, .name = "own", .list = list_counters, .read = read_counters};
    CHECK(!prof_counter_provider_register(&provider));
    CHECK(!prof_counter_list("own, process", NULL, look_at_counter, NULL));

    prof_session *session = start(argv[1], argv[2]);
    commit_bug();
    churn();
    hand_over_by_pipe();
    CHECK(!prof_session_stop(session));
    prof_stats stats;
    stats.size = sizeof stats;
    CHECK(!prof_session_stats(session, &stats) && stats.delivered);
    CHECK(regions == (size_t)ROUNDS * THREADS * REGIONS);
    fprintf(sink, "%zu\n", readings);
    CHECK(!prof_session_destroy(session));
    read_back(argv[1]);

    /* This one is left to the exit. */
    start(argv[1], argv[2]);
    record(&notes[0][0]);
    return 0;
}
