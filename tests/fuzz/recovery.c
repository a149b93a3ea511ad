/* However the ring or the names that a killed crash-safe job left are damaged, the reader gives
 * sound records, and all that the job had flushed. */
#include "store/format/recovery.h"
#include "model/record.h"
#include "specimen.h"
#include "support/check.h"
#include "support/gate.h"
#include "support/scratch.h"

#include <glob.h>
#include <prof/prof.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *store;
static struct specimen specimens[3];
static unsigned flushed_marks;
static unsigned unflushed_marks;

static void record_each_kind(const char *name)
{
    prof_correlation_push(7);
    prof_begin(name);
    prof_arg_string("text", name);
    prof_arg_uint("number", 5);
    for (int i = 0; i < 3; i++) {
        PROF_SCOPE("inner");
    }
    prof_counter("level", 0.5);
    prof_range_end(prof_range_begin("range", "category"));
    prof_end();
    prof_correlation_pop();
    prof_mark(name);
}

/* The store never hears of this thread. */
static void *record_and_die(void *unused)
{
    (void)unused;
    prof_thread_name("late");
    record_each_kind("unflushed");
    PROF_BEGIN("cut short");
    _exit(0);
}

static void run_job(void)
{
    prof_session_opts opts = {.size = sizeof opts,
                              .store = store,
                              .flags = PROF_SESSION_CRASH_SAFE,
                              .flush_interval_ms = PROF_NEVER};
    prof_session *session;
    REQUIRE(!prof_session_create(&opts, &session) && !prof_session_start(session));
    PROF_BEGIN("across the flush");
    record_each_kind("flushed");
    REQUIRE(!prof_session_flush(session));
    record_each_kind("unflushed");
    PROF_END();
    thread_join(thread_start(record_and_die, NULL));
}

/* A deep copy reads every byte that a record points to. */
static void look_at(const prof_record *record)
{
    size_t size = prof_record_deep_size(record);
    void *copy = malloc(size);
    REQUIRE(copy);
    prof_record_deep_copy(record, size, copy);
    free(copy);
    if (record->kind == PROF_KIND_MARK) {
        const char *name = ((const prof_mark_record *)record)->name;
        flushed_marks += name && strcmp(name, "flushed") == 0;
        unflushed_marks += name && strcmp(name, "unflushed") == 0;
    }
}

static void read_all(const struct specimen *unused)
{
    (void)unused;
    prof_reader *reader;
    prof_cursor *cursor;
    flushed_marks = unflushed_marks = 0;
    REQUIRE(!prof_reader_open(store, NULL, &reader) && !prof_cursor_open(reader, NULL, &cursor));
    for (const prof_batch *batch;;) {
        REQUIRE(!prof_cursor_next(cursor, &batch));
        if (!batch)
            break;
        PROF_BATCH_FOREACH (record, batch)
            look_at(record);
    }
    prof_cursor_close(cursor);
    prof_reader_close(reader);
    REQUIRE(flushed_marks >= 1);
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    store = scratch_path("killed.prof");
    pid_t job = fork();
    if (job == 0)
        run_job();
    int status;
    REQUIRE(waitpid(job, &status, 0) == job && status == 0);

    glob_t files;
    REQUIRE(!glob(scratch_text("%s/*/*/{" PROF_RING_PREFIX "[0-9]*," PROF_NAMES_JOURNAL "}", store),
                  GLOB_BRACE, NULL, &files));
    REQUIRE(files.gl_pathc == COUNT_OF(specimens));
    for (size_t i = 0; i < files.gl_pathc; i++)
        specimens[i] = specimen_open(files.gl_pathv[i]);
    globfree(&files);
    read_all(NULL);
    REQUIRE(flushed_marks == 1 && unflushed_marks == 2);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct prof_input input = prof_input_of(data, size);
    const struct specimen *specimen = &specimens[prof_input_varint(&input) % COUNT_OF(specimens)];
    specimen_damage(specimen, input, read_all);
    return 0;
}
