/* A store far larger than its first map, and its LMDB file as liblmdb itself sees it. */
#include "helpers/all.h"

#if PROF_HAVE_LMDB
#include <lmdb.h>
#endif

enum {
    RECORDS = 10000,
    NOISE_BYTES = 4096,
    LEAST_BYTES = 32 << 20
};

/* Random bytes, so that no coding makes the store small. */
static const char *noise(struct rng *rng, uint64_t words[static NOISE_BYTES / 8])
{
    for (size_t i = 0; i < NOISE_BYTES / 8; i++)
        words[i] = rng_next(rng) | UINT64_C(0x0101010101010101);
    ((char *)words)[NOISE_BYTES - 1] = '\0';
    return (const char *)words;
}

static void record_noise(struct rng *rng, unsigned count)
{
    uint64_t words[NOISE_BYTES / 8];
    for (unsigned i = 0; i < count; i++) {
        PROF_SCOPE("noisy");
        prof_arg_string("noise", noise(rng, words));
    }
}

struct replay {
    struct rng rng;
    unsigned count;
};

static void replay_noise(const prof_batch *batch, void *user)
{
    struct replay *replay = user;
    uint64_t words[NOISE_BYTES / 8];
    ASSERT_LE(batch->bytes, LEAST_BYTES / 8);
    PROF_BATCH_FOREACH (record, batch) {
        const prof_region *region = (const prof_region *)record;
        ASSERT_EQ(region->arg_count, 1);
        ASSERT_TEXT(region->args[0].value.s, noise(&replay->rng, words));
        replay->count++;
    }
}

TEST_EACH_LAYOUT(large_store, grows_under_an_open_cursor_and_is_read_in_small_batches)
{
    const char *store = scratch_path("store");
    prof_session *session = create_session(SESSION_OPTS(.store = store, .store_layout = layout));
    ASSERT_OK(prof_session_start(session));
    prof_reader *reader = open_run(store, NULL);
    prof_cursor *cursor =
        open_cursor(reader, QUERY(.kinds = PROF_KINDS_EVENTS, .flags = PROF_QUERY_FOLLOW));
    struct rng rng = {5};
    struct replay replay = {.rng = rng};
    record_noise(&rng, 1);
    ASSERT_OK(prof_session_flush(session));
    read_cursor(cursor, replay_noise, &replay);
    ASSERT_EQ(replay.count, 1);

    record_noise(&rng, RECORDS - 1);
    ASSERT_OK(prof_session_destroy(session));
    read_cursor(cursor, replay_noise, &replay);
    ASSERT_EQ(replay.count, RECORDS);
    ASSERT_LE(LEAST_BYTES, reader_part(reader, 0).bytes);
    prof_cursor_close(cursor);
    prof_reader_close(reader);
}

#if PROF_HAVE_LMDB

/* The bytes of all values, each of which must be a frame. */
static size_t frame_bytes_by_liblmdb(const char *path)
{
    MDB_env *environment = NULL;
    MDB_txn *transaction = NULL;
    MDB_cursor *cursor = NULL;
    MDB_dbi database = 0;
    ASSERT_EQ(mdb_env_create(&environment), 0);
    ASSERT_EQ(mdb_env_open(environment, path, MDB_RDONLY | MDB_NOSUBDIR | MDB_NOLOCK, 0), 0);
    ASSERT_EQ(mdb_txn_begin(environment, NULL, MDB_RDONLY, &transaction), 0);
    ASSERT_EQ(mdb_dbi_open(transaction, NULL, 0, &database), 0);
    ASSERT_EQ(mdb_cursor_open(transaction, database, &cursor), 0);
    size_t bytes = 0;
    MDB_val key;
    MDB_val value;
    int result = 0;
    while ((result = mdb_cursor_get(cursor, &key, &value, MDB_NEXT)) == 0) {
        ASSERT_EQ(value.mv_size > 4 && memcmp(value.mv_data, "PROF", 4) == 0, true);
        bytes += value.mv_size;
    }
    ASSERT_EQ(result, MDB_NOTFOUND);
    mdb_cursor_close(cursor);
    mdb_txn_abort(transaction);
    mdb_env_close(environment);
    return bytes;
}

#endif

Test(large_store, opens_with_liblmdb)
{
    skip_without_lmdb();
#if PROF_HAVE_LMDB
    const char *store = scratch_path("store");
    prof_session *session = create_session(SESSION_OPTS(.store = store));
    ASSERT_OK(prof_session_start(session));
    record_noise(&(struct rng){5}, RECORDS);
    ASSERT_OK(prof_session_destroy(session));
    ASSERT_LE(LEAST_BYTES, frame_bytes_by_liblmdb(only_match(scratch_path("store/*/*/data.mdb"))));
#endif
}
