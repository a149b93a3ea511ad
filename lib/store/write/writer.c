#include "store/write/writer.h"

#include "base/file.h"
#include "base/sized.h"
#include "model/site_cache.h"
#include "store/format/chunk.h"
#include "store/write/part_writer.h"

#include <stdlib.h>

enum {
    /* Threads with a chunk in the making. With more, all are sealed, to bound the memory. */
    MOST_OPEN_CHUNKS = 256,
    COMMIT_BYTES = 512 * 1024,
    BATCH_SITES = 2039 /* a prime, whatever the strings' stride */
};

/* Within one batch, the same addresses mean the same strings, which need not be compared again. */
struct batch_site {
    const char *name;
    const char *category;
    const char *file;
    uint32_t line;
    uint32_t id;
};

struct prof_writer {
    pthread_mutex_t mutex;
    unsigned forks_at_open;
    struct prof_part_writer part;
    struct prof_names names;
    struct prof_site_cache site_cache;
    struct batch_site batch_sites[BATCH_SITES];
    struct batch_site *used_batch_sites[BATCH_SITES];
    size_t used_batch_site_count;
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
    else
        prof_volume_start_writeback(&writer->part.permanent, COMMIT_BYTES);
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
static inline bool continues_chunk(const struct prof_chunk *chunk, const prof_record *record)
{
    const prof_region *region = (const prof_region *)record;
    return record->kind == PROF_KIND_REGION && record->size >= sizeof *region &&
           record->thread == chunk->header.thread && prof_region_is_plain(region) &&
           region->end_ns >= region->start_ns;
}

static bool add_familiar_region(prof_writer *writer, const prof_record *record)
{
    const prof_region *region = (const prof_region *)record;
    if (!record || !writer->latest || !continues_chunk(writer->latest, record))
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

/* Returns the store's error if it has one, else `error`. */
static inline int write_what_is_due(prof_writer *writer, int error)
{
    if (writer->latest && prof_chunk_is_full(writer->latest, PROF_CHUNK_TARGET))
        seal_events(writer, writer->latest);
    if (writer->sealed_bytes >= COMMIT_BYTES)
        commit(writer, false);
    return writer->part.error ? store_error(writer) : error;
}

int prof_local_writer_put(prof_writer *writer, const prof_record *record)
{
    int error = check_usable(writer);
    if (error)
        return error;
    pthread_mutex_lock(&writer->mutex);
    if (!writer->part.error && !add_familiar_region(writer, record))
        error = add_any(writer, record);
    error = write_what_is_due(writer, error);
    pthread_mutex_unlock(&writer->mutex);
    return error;
}

__attribute__((noinline)) static uint32_t
look_up_site(prof_writer *writer, const prof_region *region, struct batch_site *known)
{
    struct prof_site given = site_of(region);
    uint32_t id = prof_site_cache_find(&writer->site_cache, &given);
    if (!id)
        return 0;
    if (!known->id)
        writer->used_batch_sites[writer->used_batch_site_count++] = known;
    *known = (struct batch_site){region->name, region->category, region->file, region->line, id};
    return id;
}

static inline uint32_t site_in_batch(prof_writer *writer, const prof_region *region)
{
    struct batch_site *known =
        &writer->batch_sites[((uint32_t)(uintptr_t)region->name + region->line) % BATCH_SITES];
    uintptr_t differences = ((uintptr_t)known->name ^ (uintptr_t)region->name) |
                            ((uintptr_t)known->category ^ (uintptr_t)region->category) |
                            ((uintptr_t)known->file ^ (uintptr_t)region->file) |
                            (known->line ^ region->line);
    return differences ? look_up_site(writer, region, known) : known->id;
}

static const prof_record *peek(const struct prof_input *records)
{
    const prof_record *record = (const void *)records->at;
    bool is_whole =
        records->left >= sizeof *record && record->size <= records->left && record->size % 8 == 0;
    return is_whole ? record : NULL;
}

/* Takes familiar regions off the front, and returns how many. */
static size_t add_familiar_regions(prof_writer *writer, struct prof_input *records)
{
    if (!writer->latest)
        return 0;
    const prof_record plain = {sizeof(prof_region), PROF_KIND_REGION, 0,
                               writer->latest->header.thread, 0};
    struct prof_span spans[PROF_COLUMN_LENGTH];
    size_t most = records->left / sizeof(prof_region);
    struct prof_span *end = spans + (most < PROF_COLUMN_LENGTH ? most : PROF_COLUMN_LENGTH);
    struct prof_span *span = spans;
    for (const prof_region *region = (const void *)records->at; span < end; span++, region++) {
        if (memcmp(&region->header, &plain, sizeof plain) != 0 ||
            region->track | region->correlation | region->arg_count ||
            region->end_ns < region->start_ns)
            break;
        span->site = site_in_batch(writer, region);
        if (!span->site)
            break;
        span->start_ns = region->start_ns;
        span->end_ns = region->end_ns;
        span->depth = region->depth;
    }
    size_t count = (size_t)(span - spans);
    if (count)
        prof_chunk_add_spans(writer->latest, spans, count);
    prof_input_take(records, count * sizeof(prof_region));
    return count;
}

static int add_batch(prof_writer *writer, struct prof_input records, size_t *count)
{
    while (writer->used_batch_site_count)
        *writer->used_batch_sites[--writer->used_batch_site_count] = (struct batch_site){0};
    int error = write_what_is_due(writer, 0);
    while (records.left && !error) {
        size_t added = add_familiar_regions(writer, &records);
        const prof_record *record = peek(&records);
        if (!added && !record) {
            error = PROF_FAIL(
                EINVAL, "record %zu's size is no multiple of 8, or passes the batch's end", *count);
        } else if (!added && !add_familiar_region(writer, record)) {
            error = add_any(writer, record);
        }
        if (!added && !error) {
            prof_input_take(&records, record->size);
            added = 1;
        }
        *count += added;
        error = write_what_is_due(writer, error);
    }
    return error;
}

int prof_local_writer_put_batch(prof_writer *writer, const prof_batch *batch, size_t *count)
{
    size_t added = 0;
    int error = check_usable(writer);
    if (!error && (!batch || (batch->bytes && !batch->records)))
        error = PROF_FAIL(EINVAL, "the batch or its records are NULL");
    if (!error) {
        pthread_mutex_lock(&writer->mutex);
        error = add_batch(writer, prof_input_of(batch->records, batch->bytes), &added);
        pthread_mutex_unlock(&writer->mutex);
    }
    if (count)
        *count = added;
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
