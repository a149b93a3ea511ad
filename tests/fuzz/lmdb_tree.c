/* However an LMDB file is damaged, a walk through its keys moves forward and stays inside a page.
 */
#include "store/read/lmdb_tree.h"
#include "specimen.h"
#include "support/check.h"
#include "support/process.h"
#include "support/scratch.h"

#include <errno.h>
#include <lmdb.h>
#include <stdlib.h>
#include <string.h>

enum {
    KEYS = 24,
    MOST_STEPS = 2 * KEYS
};

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct specimen specimens[2];
static unsigned keys_found;

/* A branch with several leaves, and some values on pages of their own. */
static const char *make_tree(void)
{
    static uint8_t zeros[6000];
    const char *path = scratch_path("made.mdb");
    MDB_env *environment;
    MDB_txn *transaction;
    MDB_dbi database;
    REQUIRE(!mdb_env_create(&environment));
    REQUIRE(!mdb_env_open(environment, path, MDB_NOSUBDIR | MDB_NOLOCK | MDB_NOSYNC, 0600));
    REQUIRE(!mdb_txn_begin(environment, NULL, 0, &transaction));
    REQUIRE(!mdb_dbi_open(transaction, NULL, 0, &database));
    for (uint64_t i = 1; i <= KEYS; i++) {
        uint8_t key[PROF_KEY_SIZE];
        prof_frame_key(i % 3 ? PROF_SERIES_DATA : PROF_SERIES_CATALOGUE, i, key);
        MDB_val value = {i % 7 ? 50 * i : sizeof zeros, zeros};
        REQUIRE(!mdb_put(transaction, database, &(MDB_val){sizeof key, key}, &value, 0));
    }
    REQUIRE(!mdb_txn_commit(transaction));
    mdb_env_close(environment);
    return path;
}

static void check_value(const struct prof_lmdb_tree *tree, const struct prof_lmdb_value *value)
{
    REQUIRE(value->offset <= (uint64_t)INT64_MAX - value->size);
    if (value->bytes)
        REQUIRE(value->bytes > tree->page &&
                value->bytes + value->size <= tree->page + tree->page_size);
}

/* False after the last key. */
static bool step_past(uint8_t key[PROF_KEY_SIZE])
{
    for (size_t i = PROF_KEY_SIZE; i-- > 0;)
        if (++key[i])
            return true;
    return false;
}

static void walk(const struct specimen *specimen)
{
    struct prof_lmdb_tree tree = {.descriptor = specimen->descriptor};
    struct prof_bytes copies = {0};
    uint8_t key[PROF_KEY_SIZE] = {0};
    for (keys_found = 0; keys_found < MOST_STEPS; keys_found++) {
        struct prof_lmdb_value value;
        int found = prof_lmdb_tree_seek(&tree, key, &value);
        REQUIRE(found == 1 || found == 0 || found == -EBADMSG);
        if (found != 1)
            break;
        REQUIRE(memcmp(value.key, key, sizeof key) >= 0);
        check_value(&tree, &value);
        memcpy(key, value.key, sizeof key);
        if (keys_found % 8 == 0) {
            int error = prof_lmdb_tree_copy_leaf(&tree, key, &copies);
            REQUIRE(!error || error == -EBADMSG);
        }
        if (!step_past(key))
            break;
    }
    prof_bytes_free(&copies);
    free(tree.page);
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    specimens[0] = specimen_open(make_tree());
    walk(&specimens[0]);
    REQUIRE(keys_found == KEYS);

    /* LMDB 1.0 lays its pages out differently. */
    const char *fixture = PROF_TESTS_DIR "/fixtures/lmdb-1.0.tar.gz";
    REQUIRE(RUN("tar", "-xzf", fixture, "-C", scratch_dir()).status == 0);
    specimens[1] = specimen_open(scratch_path("lmdb-1.0.prof/run-lmdb-1.0/main/data.mdb"));
    walk(&specimens[1]);
    REQUIRE(keys_found > 1);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct prof_input input = prof_input_of(data, size);
    const struct specimen *specimen = &specimens[prof_input_varint(&input) % COUNT_OF(specimens)];
    specimen_damage(specimen, input, walk);
    return 0;
}
