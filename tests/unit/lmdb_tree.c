/* Our reader of LMDB files against the real library, on trees that the real library made. */
#include "store/read/lmdb_tree.h"
#include "support/check.h"
#include "support/random.h"
#include "support/scratch.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static int format_of_file(size_t header_words, uint32_t format)
{
    uint32_t words[16] = {0};
    words[header_words] = 0xbeefc0de;
    words[header_words + 1] = format;
    const char *path = scratch_path("data.mdb");
    write_file(path, words, sizeof words);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    int result = prof_lmdb_format(descriptor);
    close(descriptor);
    return result;
}

/* The writer turns to the log layout on this answer. */
Test(lmdb_tree, refuses_a_format_that_it_does_not_know)
{
    ASSERT_EQ(format_of_file(4, 1), 1);
    ASSERT_EQ(format_of_file(6, 3), 3);
    ASSERT_EQ(format_of_file(6, 4), -EBADMSG);
    /* The format of a development build. */
    ASSERT_EQ(format_of_file(4, 999), -EBADMSG);
}

#if PROF_HAVE_LMDB

#include <lmdb.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_SEQUENCE = 200000,
    LARGEST_VALUE = 9000
};

static MDB_val random_key(struct rng *rng, uint8_t bytes[PROF_KEY_SIZE])
{
    prof_frame_key(rng_one_in(rng, 2) ? PROF_SERIES_DATA : PROF_SERIES_CATALOGUE,
                   rng_below(rng, LARGEST_SEQUENCE), bytes);
    return (MDB_val){PROF_KEY_SIZE, bytes};
}

static void add_values(MDB_txn *transaction, MDB_dbi database, struct rng *rng, int count)
{
    static uint8_t bytes[LARGEST_VALUE];
    for (int i = 0; i < count; i++) {
        uint8_t key_bytes[PROF_KEY_SIZE];
        MDB_val key = random_key(rng, key_bytes);
        MDB_val value = {1 + rng_below(rng, rng_one_in(rng, 20) ? LARGEST_VALUE : 600), bytes};
        memset(bytes, (int)rng_below(rng, 256), value.mv_size);
        int result = mdb_put(transaction, database, &key, &value, MDB_NOOVERWRITE);
        ASSERT_EQ(result == 0 || result == MDB_KEYEXIST, true);
    }
}

static void assert_same_answer(MDB_cursor *cursor, struct prof_lmdb_tree *tree, struct rng *rng)
{
    uint8_t key_bytes[PROF_KEY_SIZE];
    MDB_val key = random_key(rng, key_bytes);
    struct prof_lmdb_value ours;
    int found = prof_lmdb_tree_seek(tree, key_bytes, &ours);
    MDB_val theirs;
    ASSERT_EQ(found, mdb_cursor_get(cursor, &key, &theirs, MDB_SET_RANGE) == 0);
    if (!found)
        return;
    static uint8_t bytes[LARGEST_VALUE];
    ASSERT_EQ(memcmp(ours.key, key.mv_data, PROF_KEY_SIZE), 0);
    ASSERT_EQ(ours.size, theirs.mv_size);
    ASSERT_EQ(pread(tree->descriptor, bytes, ours.size, (off_t)ours.offset), ours.size);
    ASSERT_EQ(memcmp(ours.bytes ? ours.bytes : bytes, theirs.mv_data, ours.size), 0);
}

Test(lmdb_tree, finds_what_liblmdb_finds_as_the_tree_deepens)
{
    const char *path = scratch_path("data.mdb");
    MDB_env *environment;
    ASSERT_EQ(mdb_env_create(&environment), 0);
    ASSERT_EQ(mdb_env_set_mapsize(environment, 256 << 20), 0);
    ASSERT_EQ(mdb_env_open(environment, path, MDB_NOSUBDIR | MDB_NOLOCK | MDB_NOSYNC, 0600), 0);
    struct prof_lmdb_tree tree = {.descriptor = open(path, O_RDONLY | O_CLOEXEC)};

    struct rng rng = {5};
    MDB_stat shape = {0};
    for (int round = 0; round < 30; round++) {
        MDB_txn *transaction;
        MDB_dbi database;
        MDB_cursor *cursor;
        ASSERT_EQ(mdb_txn_begin(environment, NULL, 0, &transaction), 0);
        ASSERT_EQ(mdb_dbi_open(transaction, NULL, 0, &database), 0);
        ASSERT_EQ(mdb_cursor_open(transaction, database, &cursor), 0);
        for (int i = 0; i < 300; i++)
            assert_same_answer(cursor, &tree, &rng);
        mdb_cursor_close(cursor);
        ASSERT_EQ(mdb_stat(transaction, database, &shape), 0);

        add_values(transaction, database, &rng, round * round);
        ASSERT_EQ(mdb_txn_commit(transaction), 0);
    }
    if (shape.ms_psize == 4096)
        ASSERT_LE(3, shape.ms_depth);
    mdb_env_close(environment);
    close(tree.descriptor);
    free(tree.page);
}

#else

Test(lmdb_tree, finds_what_liblmdb_finds_as_the_tree_deepens)
{
    cr_skip_test("built without LMDB");
}

#endif
