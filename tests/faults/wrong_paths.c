/* Paths that are no store, and stores from the future: the reader and the command say which. */
#include "ledger.h"
#include "salvage.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void assert_refused(const char *path, int error, const char *cause)
{
    struct salvage salvage = salvage_read(path);
    cr_assert_eq(salvage.error, -error, "%s: %d, not %d: %s", path, salvage.error, -error,
                 salvage.cause);
    ASSERT_CONTAINS(salvage.cause, path);
    ASSERT_CONTAINS(salvage.cause, cause);

    static const char *const commands[] = {"check", "info", "report", "stacks", "top"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct outcome outcome = RUN(PROF_COMMAND, commands[i], path);
        assert_exit_status(outcome, 1);
        ASSERT_CONTAINS(outcome.err, path);
        ASSERT_CONTAINS(outcome.err, cause);
    }
}

static const char *record_store(uint32_t layout)
{
    struct job job = job_start((prof_session_opts){.store_layout = layout}, 1);
    job_record(&job, 0, 100);
    job_exit(&job);
    return job.store;
}

Test(wrong_paths, a_missing_path)
{
    assert_refused(scratch_path("missing"), ENOENT, strerror(ENOENT));
    REQUIRE(symlink("nowhere", scratch_path("dangling")) == 0);
    assert_refused(scratch_path("dangling"), ENOENT, strerror(ENOENT));
}

Test(wrong_paths, a_file_or_a_pipe)
{
    write_file(scratch_path("file"), "text", strlen("text"));
    assert_refused(scratch_path("file"), EINVAL, "store");
    REQUIRE(mkfifo(scratch_path("pipe"), 0600) == 0);
    assert_refused(scratch_path("pipe"), EINVAL, "store");
}

Test(wrong_paths, a_directory_of_other_things)
{
    const char *directory = scratch_path("results");
    REQUIRE(mkdir(directory, 0700) == 0);
    assert_refused(directory, EINVAL, "store");
    write_file(scratch_path("results/run-1"), "text", strlen("text"));
    write_file(scratch_path("results/data.mdb"), "text", strlen("text"));
    assert_refused(directory, EINVAL, "store");
}

TEST_LAYOUTS(wrong_paths, a_newer_format)
{
    const size_t version_offset = 4;
    const char *store = record_store(layout);
    const char *status = only_match(scratch_text("%s/*/*/status", store));
    size_t size = 0;
    char *bytes = read_file(status, &size);
    bytes[version_offset] = 77;
    write_file(status, bytes, size);
    free(bytes);
    assert_refused(store, ENOTSUP, "format version 77");
}

TEST_LAYOUTS(wrong_paths, other_files_in_a_store_are_ignored)
{
    const char *store = record_store(layout);
    const char *run = only_match(scratch_text("%s/*", store));
    const char *const directories[] = {store, run, only_match(scratch_text("%s/*", run))};
    for (size_t i = 0; i < COUNT_OF(directories); i++) {
        write_file(scratch_text("%s/notes.txt", directories[i]), "text", strlen("text"));
        write_file(scratch_text("%s/.DS_Store", directories[i]), "text", strlen("text"));
    }
    struct salvage salvage = salvage_read(store);
    ASSERT_TEXT(salvage.cause, NULL);
    ASSERT_EQ(salvage.count, 100);
    salvage_free(&salvage);
}

static int make_pipe(const char *path)
{
    return mkfifo(path, 0600);
}

static int make_directory(const char *path)
{
    return mkdir(path, 0700);
}

static int make_loop(const char *path)
{
    return symlink(path, path);
}

TEST_LAYOUTS(wrong_paths, something_else_in_the_place_of_a_file)
{
    static int (*const makers[])(const char *) = {make_pipe, make_directory, make_loop};
    static const char *const files[] = {"status", "data.*"};
    for (size_t maker = 0; maker < COUNT_OF(makers); maker++) {
        for (size_t file = 0; file < COUNT_OF(files); file++) {
            const char *store = record_store(layout);
            const char *path = only_match(scratch_text("%s/*/*/%s", store, files[file]));
            REQUIRE(unlink(path) == 0 && makers[maker](path) == 0);
            struct salvage salvage = salvage_read(store);
            cr_assert_not_null(salvage.cause, "no complaint about %s", path);
            salvage_free(&salvage);
            assert_exit_status(RUN(PROF_COMMAND, "check", store), 1);
        }
    }
}
