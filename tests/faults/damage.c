/* Truncated, bit-flipped and missing files: no crash, no wrong record, and no silent loss. */
#include "ledger.h"
#include "salvage.h"

#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FLUSHES = 20,
    STEPS_PER_FLUSH = 100,
    POSITIONS = SCALED(150),
    /* Starting the commands takes far longer than reading. */
    POSITIONS_PER_COMMAND_RUN = 25
};

enum harm {
    FLIP_A_BIT,
    TRUNCATE,
    ZERO_A_PAGE,
    REMOVE
};

struct specimen {
    const char *store;
    struct salvage whole;
    /** A killed job's files end anywhere, so losing their ends looks like an earlier kill. */
    bool was_killed;
    struct rng rng;
};

static struct specimen record_specimen(prof_session_opts opts, unsigned flushes, bool killed)
{
    opts.flush_interval_ms = PROF_NEVER;
    struct job job = job_start(opts, 2);
    for (unsigned i = 0; i < flushes; i++) {
        job_record(&job, i % 2, STEPS_PER_FLUSH);
        JOB_DO(&job, ORDER_FLUSH, 0);
    }
    job_record(&job, 0, STEPS_PER_FLUSH);
    if (killed)
        job_kill(&job, SIGKILL);
    else
        job_exit(&job);
    struct specimen specimen = {.store = job.store,
                                .whole = salvage_read(job.store),
                                .was_killed = killed,
                                .rng = {opts.store_layout}};
    ASSERT_TEXT(specimen.whole.cause, NULL);
    ASSERT_LE(1, specimen.whole.count);
    if (!killed)
        assert_exit_status(RUN(PROF_COMMAND, "check", job.store), 0);
    return specimen;
}

static void run_commands(const char *store, const struct salvage *salvage, const char *what)
{
    static const char *const commands[] = {"check", "info", "report", "stacks"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct outcome outcome = RUN(PROF_COMMAND, commands[i], store);
        bool must_fail = salvage->cause && strcmp(commands[i], "check") == 0;
        cr_assert(outcome.status == 1 || (outcome.status == 0 && !must_fail),
                  "%s: prof %s ended with status %d, signal %d: %s", what, commands[i],
                  outcome.status, outcome.signal, outcome.err);
        cr_assert(!strstr(outcome.err, "Sanitizer") && !strstr(outcome.err, "runtime error"),
                  "%s: %s", what, outcome.err);
        if (outcome.status == 1)
            cr_assert(*outcome.out || *outcome.err, "%s: prof %s says nothing", what, commands[i]);
    }
}

/* Files are padded with zeros, so half of the positions are drawn from the bytes in use. */
static size_t pick_position(struct rng *rng, const char *bytes, size_t size)
{
    size_t position = rng_below(rng, size);
    if (rng_one_in(rng, 2))
        for (unsigned tries = 0; tries < 10000 && bytes[position] == 0; tries++)
            position = rng_below(rng, size);
    return position;
}

static void inflict(enum harm harm, const char *path, size_t position, unsigned bit)
{
    size_t size = 0;
    char *bytes = read_file(path, &size);
    size_t page = position / (4 * KIB) * (4 * KIB);
    if (harm == FLIP_A_BIT)
        bytes[position] = (char)(bytes[position] ^ 1 << bit);
    if (harm == ZERO_A_PAGE)
        memset(bytes + page, 0, size - page < 4 * KIB ? size - page : 4 * KIB);
    /* A new file, since rewriting one in place makes some filesystems wait for the disk. */
    REQUIRE(unlink(path) == 0);
    if (harm != REMOVE)
        write_file(path, bytes, harm == TRUNCATE ? position : size);
    free(bytes);
}

/* Returns the fewest records that were saved. */
static size_t harm_file(struct specimen *specimen, const char *path, enum harm harm, unsigned times)
{
    static const char *const verbs[] = {"flipped", "truncated", "zeroed", "removed"};
    /* The recording threads fill rings, and have no time for checksums. */
    bool is_unguarded = strstr(path, "/ring-") && (harm == FLIP_A_BIT || harm == ZERO_A_PAGE);
    size_t fewest = specimen->whole.count;
    size_t size = 0;
    char *original = read_file(path, &size);
    for (unsigned i = 0; i < times && size > 0; i++) {
        size_t position = i == 0 ? 0 : pick_position(&specimen->rng, original, size);
        inflict(harm, path, position, (unsigned)rng_below(&specimen->rng, 8));
        const char *what = scratch_text("%s, %s at %zu of %zu", path, verbs[harm], position, size);

        struct salvage salvage = salvage_read(specimen->store);
        size_t strangers = salvage_count_strangers(&salvage, &specimen->whole);
        cr_assert(strangers == 0 || is_unguarded, "%s: %zu wrong records", what, strangers);
        size_t intact = salvage.count - salvage.nameless;
        cr_assert(intact == specimen->whole.count || salvage.cause || specimen->was_killed,
                  "%s: %zu of %zu records, and no complaint", what, intact, specimen->whole.count);
        if (i % POSITIONS_PER_COMMAND_RUN == 0)
            run_commands(specimen->store, &salvage, what);
        if (salvage.count < fewest && !salvage.error)
            fewest = salvage.count;
        salvage_free(&salvage);
        unlink(path);
        write_file(path, original, size);
    }
    free(original);
    return fewest;
}

static void harm_every_file(struct specimen specimen, size_t least_files, unsigned positions)
{
    glob_t files = {0};
    REQUIRE(glob(scratch_text("%s/*/*/*", specimen.store), 0, NULL, &files) == 0);
    ASSERT_LE(least_files, files.gl_pathc);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        harm_file(&specimen, files.gl_pathv[i], FLIP_A_BIT, positions);
        harm_file(&specimen, files.gl_pathv[i], TRUNCATE, positions / 2);
        harm_file(&specimen, files.gl_pathv[i], ZERO_A_PAGE, positions / 5);
        harm_file(&specimen, files.gl_pathv[i], REMOVE, 1);
    }
    globfree(&files);
    salvage_free(&specimen.whole);
}

TEST_LAYOUTS(damage, a_complete_store)
{
    prof_session_opts opts = {.store_layout = layout};
    harm_every_file(record_specimen(opts, FLUSHES, false), 2, 2 * POSITIONS);
}

TEST_LAYOUTS(damage, the_store_of_a_killed_job)
{
    prof_session_opts opts = {.store_layout = layout};
    harm_every_file(record_specimen(opts, FLUSHES, true), 2, POSITIONS);
}

TEST_LAYOUTS(damage, the_store_of_a_killed_crash_safe_job)
{
    prof_session_opts opts = {.store_layout = layout, .flags = PROF_SESSION_CRASH_SAFE};
    harm_every_file(record_specimen(opts, 2, true), 5, POSITIONS);
}

TEST_LAYOUTS(damage, a_store_under_a_disk_budget)
{
    prof_session_opts opts = {.store_layout = layout, .disk_budget = MIB};
    harm_every_file(record_specimen(opts, 10 * FLUSHES, false), 3, POSITIONS / 7);
}

TEST_LAYOUTS(damage, a_summary)
{
    prof_session_opts opts = {.store_layout = layout, .flags = PROF_SESSION_SUMMARY};
    harm_every_file(record_specimen(opts, 0, false), 2, POSITIONS);
}

TEST_LAYOUTS(damage, one_flipped_bit_costs_one_chunk_at_most)
{
    struct specimen specimen =
        record_specimen((prof_session_opts){.store_layout = layout}, FLUSHES, false);
    const char *data = only_match(scratch_text("%s/*/*/data.*", specimen.store));
    ASSERT_EQ(harm_file(&specimen, data, FLIP_A_BIT, 2 * POSITIONS),
              specimen.whole.count - STEPS_PER_FLUSH);
    salvage_free(&specimen.whole);
}

TEST_LAYOUTS(damage, the_command_names_a_truncated_file_and_reports_the_rest)
{
    struct specimen specimen =
        record_specimen((prof_session_opts){.store_layout = layout}, 5 * FLUSHES, false);
    const char *data = only_match(scratch_text("%s/*/*/data.*", specimen.store));
    inflict(TRUNCATE, data, store_bytes(specimen.store) * 2 / 3, 0);

    struct salvage salvage = salvage_read(specimen.store);
    ASSERT_LE(specimen.whole.count / 3, salvage.count);
    struct outcome check = RUN(PROF_COMMAND, "check", specimen.store);
    assert_exit_status(check, 1);
    ASSERT_CONTAINS(scratch_text("%s%s", check.out, check.err), strrchr(data, '/') + 1);
    struct outcome report = RUN(PROF_COMMAND, "report", specimen.store);
    ASSERT_CONTAINS(report.out, "step");
    ASSERT_CONTAINS(scratch_text("%s%s", report.out, report.err), "damaged");

    const char *saved = scratch_path("saved.prof");
    assert_exit_status(RUN(PROF_COMMAND, "check", "-o", saved, specimen.store), 1);
    struct tally tally = tally_store(saved);
    ASSERT_EQ(tally.events - tally.open, salvage.count);
    salvage_free(&salvage);
    salvage_free(&specimen.whole);
}
