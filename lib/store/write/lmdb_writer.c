/* Frames as the values of an LMDB environment.
 *
 * It is opened without locks: this process is its only writer, and readers do not go through
 * liblmdb (see lmdb_tree.h). A transaction begins and ends within one call, so on one thread.
 */
#include "store/write/volume_writer.h"

#include <errno.h>

#if PROF_HAVE_LMDB

#include "base/file.h"
#include "store/read/lmdb_tree.h"

#include <fcntl.h>
#include <lmdb.h>
#include <unistd.h>

#define FIRST_MAP_SIZE (UINT64_C(16) << 20)
#define MAP_STEP (UINT64_C(1) << 20)
/* Touching one page of the map makes its neighbours resident too. Mapping anew lets them go. */
#define REMAP_INTERVAL (UINT64_C(2) << 20)

static int to_errno(int result)
{
    return result >= 0 ? -result : -EIO;
}

/* LMDB would take descriptor 1 or 2 if the host had closed it, and then get the host's output. */
static int open_environment(MDB_env *environment, const char *path)
{
    int placeholders[3];
    int count = 0;
    do
        placeholders[count] = open("/dev/null", O_RDONLY | O_CLOEXEC);
    while (placeholders[count] >= 0 && placeholders[count++] < STDERR_FILENO);
    int result = mdb_env_open(environment, path,
                              MDB_NOSUBDIR | MDB_NOLOCK | MDB_NOSYNC | MDB_NORDAHEAD, 0666);
    while (count)
        close(placeholders[--count]);
    return result;
}

int prof_lmdb_create(struct prof_volume_writer *volume, const char *path)
{
    MDB_env *environment;
    int result = mdb_env_create(&environment);
    if (result)
        return to_errno(result);
    result = mdb_env_set_mapsize(environment, FIRST_MAP_SIZE);
    if (!result)
        result = open_environment(environment, path);
    if (!result)
        result = mdb_env_get_fd(environment, &volume->descriptor);
    if (!result && prof_lmdb_format(volume->descriptor) == -EBADMSG)
        result = EPROTONOSUPPORT;
    if (result) {
        mdb_env_close(environment);
        unlink(path);
        return to_errno(result);
    }
    /* LMDB leaves this one descriptor open across exec. */
    fcntl(volume->descriptor, F_SETFD, FD_CLOEXEC);
    volume->environment = environment;
    volume->map_size = FIRST_MAP_SIZE;
    volume->size = prof_file_size(volume->descriptor);
    return 0;
}

static int commit(MDB_env *environment, struct prof_frame *first, const struct prof_frame *end)
{
    MDB_txn *transaction;
    int result = mdb_txn_begin(environment, NULL, 0, &transaction);
    if (result)
        return result;
    MDB_dbi database;
    result = mdb_dbi_open(transaction, NULL, 0, &database);
    for (struct prof_frame *frame = first; frame != end && !result; frame = frame->next) {
        enum prof_series series = prof_frame_series(&frame->header);
        uint8_t key_bytes[PROF_KEY_SIZE];
        prof_frame_key(series, frame->header.sequence, key_bytes);
        MDB_val key = {sizeof key_bytes, key_bytes};
        MDB_val value = {prof_frame_size(&frame->header), &frame->header};
        result = mdb_put(transaction, database, &key, &value,
                         series == PROF_SERIES_DATA ? MDB_APPEND : MDB_NOOVERWRITE);
    }
    if (!result)
        return mdb_txn_commit(transaction);
    mdb_txn_abort(transaction);
    return result;
}

static int remap(struct prof_volume_writer *volume)
{
    volume->size_at_mapping = volume->size;
    return mdb_env_set_mapsize(volume->environment, volume->map_size);
}

/* LMDB 0.9 calls every short write EIO, and 1.0 has a code of its own for it. Writing on at the
 * same place brings out the real cause. */
static int explain_short_write(const struct prof_volume_writer *volume)
{
    static const char page[4096];
    int error =
        prof_write_at(volume->descriptor, page, sizeof page, prof_file_size(volume->descriptor));
    return error ? error : -EIO;
}

int prof_lmdb_append(struct prof_volume_writer *volume, struct prof_frame *first,
                     const struct prof_frame *end)
{
    int result = volume->size - volume->size_at_mapping >= REMAP_INTERVAL ? remap(volume) : 0;
    while (!result && (result = commit(volume->environment, first, end)) == MDB_MAP_FULL) {
        volume->map_size += volume->map_size / 2 / MAP_STEP * MAP_STEP;
        result = remap(volume);
    }
    int error = to_errno(result);
    if (error)
        return error == -EIO ? explain_short_write(volume) : error;
    for (struct prof_frame *frame = first; frame != end; frame = frame->next)
        frame->stored = true;
    volume->size = prof_file_size(volume->descriptor);
    return 0;
}

void prof_lmdb_close(struct prof_volume_writer *volume)
{
    mdb_env_close(volume->environment);
}

#else

int prof_lmdb_create(struct prof_volume_writer *volume, const char *path)
{
    (void)volume;
    (void)path;
    return -ENOTSUP;
}

int prof_lmdb_append(struct prof_volume_writer *volume, struct prof_frame *first,
                     const struct prof_frame *end)
{
    (void)volume;
    (void)first;
    (void)end;
    return -ENOTSUP;
}

void prof_lmdb_close(struct prof_volume_writer *volume)
{
    (void)volume;
}

#endif
