#include "store/writer.h"

#include "base/file.h"
#include "base/sized.h"
#include "base/sync.h"
#include "model/site_cache.h"
#include "store/chunk.h"
#include "store/part_writer.h"

#include <stdlib.h>

enum {
    /* Threads with a chunk in the making. With more, all are sealed, to bound the memory. */
    MOST_OPEN_CHUNKS = 256,
    COMMIT_BYTES = 512 * 1024
};

struct prof_writer {
    pthread_mutex_t mutex;
    unsigned forks_at_open;
    struct prof_part_writer part;
    struct prof_names names;
    struct prof_site_cache site_cache;
    struct prof_map registered; /* kind and id */
    struct prof_bytes scratch;

    struct prof_chunk descriptions;
    struct prof_chunk *chunks[MOST_OPEN_CHUNKS];
    size_t chunk_count;
    struct prof_map chunk_by_thread; /* both plus one */
    struct prof_chunk *latest;

    struct prof_frame *sealed;
    struct prof_frame **sealed_end;
    size_t sealed_bytes;
};

/* Cheaper than getpid() on every record. Only a child, with its one thread, changes it. */
static unsigned forks;
static pthread_once_t fork_handler_once = PTHREAD_ONCE_INIT;

static void count_fork(void)
{
    forks++;
}

static void install_fork_handler(void)
{
    pthread_atfork(NULL, NULL, count_fork);
}

int prof_local_writer_open(const prof_writer_opts *opts, prof_writer **result)
{
    if (!result)
        return PROF_FAIL(EINVAL, "prof_writer_open needs a place for the writer");
    *result = NULL;
    prof_writer_opts own;
    int error = prof_sized_read(&own, sizeof own, opts, "prof_writer_opts");
    if (error)
        return error;
    if (!own.store || own.reserved)
        return PROF_FAIL(EINVAL, "prof_writer_opts.%s",
                         own.store ? "reserved is not 0" : "store is NULL");
    prof_writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot create the store %s", own.store);
    pthread_once(&fork_handler_once, install_fork_handler);
    writer->forks_at_open = forks;
    writer->sealed_end = &writer->sealed;

    struct prof_part_opts part = {
        .store = own.store, .run = own.run, .layout = own.store_layout, .names = &writer->names};
    struct prof_write_guard guard;
    prof_write_guard_begin(&guard);
    error = prof_part_create(&writer->part, &part);
    prof_write_guard_end(&guard);
    if (error)
        free(writer);
    else
        *result = writer;
    return error;
}

static int store_error(const prof_writer *writer)
{
    return writer->part.error ? PROF_FAIL(-writer->part.error, "%s", writer->part.message) : 0;
}

static void seal(prof_writer *writer, struct prof_chunk *chunk, enum prof_frame_type type)
{
    if (prof_chunk_is_empty(chunk))
        return;
    uint32_t events = chunk->header.events;
    struct prof_frame *frame = prof_chunk_seal(chunk, type, (struct prof_input){0});
    if (!frame) {
        writer->part.status.unstored += events;
        prof_part_fail(&writer->part, -ENOMEM);
        return;
    }
    *writer->sealed_end = frame;
    writer->sealed_end = &frame->next;
    writer->sealed_bytes += prof_frame_size(&frame->header);
}

static void seal_events(prof_writer *writer, struct prof_chunk *chunk)
{
    seal(writer, &writer->descriptions, PROF_FRAME_DESCRIPTIONS);
    seal(writer, chunk, PROF_FRAME_EVENTS);
}

static void commit(prof_writer *writer, bool durably)
{
    int cancel_state;
    struct prof_write_guard guard;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    prof_write_guard_begin(&guard);
    writer->part.status.last_ns = prof_local_now();
    prof_part_write(&writer->part, writer->sealed);
    if (durably)
        prof_part_sync(&writer->part);
    prof_write_guard_end(&guard);
    pthread_setcancelstate(cancel_state, NULL);

    prof_frames_free(writer->sealed);
    writer->sealed = NULL;
    writer->sealed_end = &writer->sealed;
    writer->sealed_bytes = 0;
}

static void seal_all(prof_writer *writer)
{
    seal(writer, &writer->descriptions, PROF_FRAME_DESCRIPTIONS);
    for (; writer->chunk_count; writer->chunk_count--) {
        struct prof_chunk *chunk = writer->chunks[writer->chunk_count - 1];
        seal(writer, chunk, PROF_FRAME_EVENTS);
        prof_chunk_release(chunk);
        free(chunk);
    }
    prof_map_free(&writer->chunk_by_thread);
    writer->latest = NULL;
}

static struct prof_chunk *chunk_of(prof_writer *writer, uint32_t thread)
{
    uint64_t key = (uint64_t)thread + 1;
    uint64_t number = prof_map_get(&writer->chunk_by_thread, key);
    if (number)
        return writer->latest = writer->chunks[number - 1];
    if (writer->chunk_count == MOST_OPEN_CHUNKS)
        seal_all(writer);
    struct prof_chunk *chunk = calloc(1, sizeof *chunk);
    if (!chunk || !prof_map_set(&writer->chunk_by_thread, key, writer->chunk_count + 1)) {
        free(chunk);
        return NULL;
    }
    chunk->header.thread = thread;
    return writer->latest = writer->chunks[writer->chunk_count++] = chunk;
}

static int check_reference(const prof_writer *writer, const prof_schema *schema, const char *field,
                           uint32_t kind, uint64_t id)
{
    if (!id || prof_map_get(&writer->registered, prof_pair(kind, (uint32_t)id)))
        return 0;
    return PROF_FAIL(ENOENT, "%s.%s refers to %s %ju, which is not registered", schema->name, field,
                     prof_local_kind_schema(kind)->name, (uintmax_t)id);
}

static int check_references(const prof_writer *writer, const prof_record *record)
{
    const prof_schema *schema = prof_local_kind_schema(record->kind);
    if (!schema)
        return 0;
    int error = check_reference(writer, schema, "header.thread", PROF_KIND_THREAD, record->thread);
    if (!error)
        error = check_reference(writer, schema, "header.agent", PROF_KIND_AGENT, record->agent);
    for (uint32_t i = 0; i < schema->field_count && !error; i++) {
        const prof_field *field = &schema->fields[i];
        if (field->refers_to)
            error = check_reference(writer, schema, field->name, field->refers_to,
                                    prof_field_integer(record, field));
    }
    return error;
}

static int add_description(prof_writer *writer, const prof_record *record)
{
    if (!prof_map_set(&writer->registered, prof_pair(record->kind, prof_description_id(record)), 1))
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot register a description");
    prof_chunk_add_record(&writer->descriptions, record);
    if (prof_chunk_is_full(&writer->descriptions, PROF_CHUNK_TARGET))
        seal(writer, &writer->descriptions, PROF_FRAME_DESCRIPTIONS);
    return 0;
}

static struct prof_site site_of(const prof_region *region)
{
    return (struct prof_site){region->name, region->category, region->file, region->line};
}

static void add_plain_region(struct prof_chunk *chunk, const prof_region *region, uint32_t site)
{
    struct prof_span span = {region->start_ns, region->end_ns, site, region->depth};
    prof_chunk_add_spans(chunk, &span, 1);
}

/* Most records are plain regions with a name seen before, on the thread of the one before. */
static bool add_familiar_region(prof_writer *writer, const prof_record *record)
{
    const prof_region *region = (const prof_region *)record;
    if (!record || record->kind != PROF_KIND_REGION || record->size < sizeof *region ||
        !writer->latest || record->thread != writer->latest->header.thread ||
        !prof_region_is_plain(region) || region->end_ns < region->start_ns)
        return false;
    struct prof_site given = site_of(region);
    uint32_t site = prof_site_cache_find(&writer->site_cache, &given);
    if (site)
        add_plain_region(writer->latest, region, site);
    return site != 0;
}

static int add_any(prof_writer *writer, const prof_record *given)
{
    union prof_any_record record;
    int error = prof_record_import(given, &writer->names, &writer->scratch, &record);
    if (!error)
        error = check_references(writer, &record.header);
    if (error)
        return error;
    if (prof_kind_is_description(record.header.kind))
        return add_description(writer, &record.header);

    struct prof_chunk *chunk = chunk_of(writer, record.header.thread);
    if (!chunk)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot add a record");
    if (record.header.kind != PROF_KIND_REGION || !prof_region_is_plain(&record.region)) {
        prof_chunk_add_record(chunk, &record.header);
        return 0;
    }
    add_plain_region(chunk, &record.region, record.region.site);
    if (given->size >= sizeof record.region) {
        struct prof_site site = site_of((const prof_region *)given);
        prof_site_cache_keep(&writer->site_cache, &writer->names, &site, record.region.site);
    }
    return 0;
}

static int check_usable(const prof_writer *writer)
{
    if (!writer)
        return PROF_FAIL(EINVAL, "the writer is NULL");
    if (writer->forks_at_open != forks)
        return PROF_FAIL(EBADF, "the writer belongs to the parent of this process");
    return 0;
}

int prof_local_writer_put(prof_writer *writer, const prof_record *record)
{
    int error = check_usable(writer);
    if (error)
        return error;
    pthread_mutex_lock(&writer->mutex);
    if (!writer->part.error && !add_familiar_region(writer, record))
        error = add_any(writer, record);
    if (writer->latest && prof_chunk_is_full(writer->latest, PROF_CHUNK_TARGET))
        seal_events(writer, writer->latest);
    if (writer->sealed_bytes >= COMMIT_BYTES)
        commit(writer, false);
    if (writer->part.error)
        error = store_error(writer);
    pthread_mutex_unlock(&writer->mutex);
    return error;
}

int prof_local_writer_flush(prof_writer *writer)
{
    int error = check_usable(writer);
    if (error)
        return error;
    pthread_mutex_lock(&writer->mutex);
    seal_all(writer);
    commit(writer, true);
    error = store_error(writer);
    pthread_mutex_unlock(&writer->mutex);
    return error;
}

int prof_local_writer_close(prof_writer *writer)
{
    /* In a child, another thread may have been half-way through it: leave all as it is. */
    if (!writer || writer->forks_at_open != forks)
        return 0;
    seal_all(writer);
    writer->part.status.state = PROF_PART_COMPLETE;
    commit(writer, true);
    int error = store_error(writer);
    prof_part_close(&writer->part);
    prof_chunk_release(&writer->descriptions);
    prof_names_free(&writer->names);
    prof_map_free(&writer->registered);
    prof_bytes_free(&writer->scratch);
    free(writer);
    return error;
}
