/* Decodes the chunks of a run's parts into filtered batches. */
#include "store/read/reader.h"

#include "base/error.h"
#include "base/sized.h"
#include "model/losses.h"
#include "store/read/part_reader.h"

#include <stdlib.h>

enum {
    /* A batch ends once it is this large, which keeps it in the processor's cache. */
    BATCH_BYTES = 96 * 1024,
    MODEL_COUNT = 128
};

struct prof_cursor {
    const prof_reader *reader;
    prof_query query;
    uint32_t part; /* from first_part */
    /* One for each part when following, since each has its own place to go on from. */
    struct prof_part_reader **part_readers;
    bool is_decoding;
    struct prof_part_chunk chunk;
    struct prof_chunk_decoder decoder;
    struct prof_bytes records;
    prof_batch batch;
    /* By the low bits of the site: a region that lacks only its times and depth. */
    prof_region models[MODEL_COUNT];
};

static int complete_query(const prof_reader *reader, prof_query *query)
{
    const uint32_t both = PROF_QUERY_FOLLOW | PROF_QUERY_OPEN_REGIONS;
    if (query->flags & ~both || query->flags == both)
        return PROF_FAIL(EINVAL, "prof_query.flags has unknown flags, or both known ones");
    if (!query->kinds)
        query->kinds = UINT64_MAX;
    if (!query->to_ns)
        query->to_ns = UINT64_MAX;
    if (query->to_ns < query->from_ns)
        return PROF_FAIL(EINVAL, "prof_query.to_ns lies before from_ns");
    if (!prof_reader_part_directory(reader, query->first_part))
        return PROF_FAIL(ERANGE, "the run has no part %u", query->first_part);
    uint32_t count = 1;
    while (count != query->part_count &&
           prof_reader_part_directory(reader, query->first_part + count))
        count++;
    query->part_count = count;
    return 0;
}

int prof_local_cursor_open(prof_reader *reader, const prof_query *query, prof_cursor **result)
{
    if (result)
        *result = NULL;
    if (!reader || !result)
        return PROF_FAIL(EINVAL, "prof_cursor_open needs a reader and a place for the cursor");
    prof_query own;
    int error = prof_sized_read(&own, sizeof own, query, "prof_query");
    if (!error)
        error = complete_query(reader, &own);
    if (error)
        return error;
    prof_cursor *cursor = calloc(1, sizeof *cursor);
    struct prof_part_reader **part_readers =
        calloc(own.part_count, sizeof(struct prof_part_reader *));
    if (!cursor || !part_readers) {
        free(cursor);
        free(part_readers);
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot open a cursor");
    }
    cursor->reader = reader;
    cursor->query = own;
    cursor->part_readers = part_readers;
    *result = cursor;
    return 0;
}

void prof_local_cursor_close(prof_cursor *cursor)
{
    if (!cursor)
        return;
    for (uint32_t i = 0; i < cursor->query.part_count; i++)
        prof_part_reader_destroy(cursor->part_readers[i]);
    free(cursor->part_readers);
    prof_bytes_free(&cursor->decoder.scratch);
    prof_bytes_free(&cursor->records);
    free(cursor);
}

static void forget_models(prof_cursor *cursor)
{
    /* No span has this site. */
    for (size_t i = 0; i < MODEL_COUNT; i++)
        cursor->models[i].site = UINT32_MAX;
}

static inline void expand(prof_cursor *cursor, const struct prof_span *span, prof_region *region)
{
    prof_region *model = &cursor->models[span->site % MODEL_COUNT];
    if (__builtin_expect(model->site != span->site, 0))
        prof_span_expand(span, prof_site_by_id(cursor->chunk.names, span->site),
                         cursor->chunk.thread, model);
    *region = *model;
    region->start_ns = span->start_ns;
    region->end_ns = span->end_ns;
    region->depth = span->depth;
}

static void add_spans(prof_cursor *cursor, const struct prof_span *spans, size_t count)
{
    const prof_query *query = &cursor->query;
    if (!(query->kinds & PROF_KIND_BIT(PROF_KIND_REGION)) ||
        query->flags & PROF_QUERY_OPEN_REGIONS ||
        (query->thread && query->thread != cursor->chunk.thread))
        return;
    prof_region *first = (void *)prof_bytes_room(&cursor->records, count * sizeof *first);
    if (!first)
        return;
    const uint64_t from_ns = query->from_ns;
    const uint64_t to_ns = query->to_ns;
    prof_region *region = first;
    if (!from_ns && to_ns == UINT64_MAX) {
        for (const struct prof_span *span = spans; span < spans + count; span++)
            expand(cursor, span, region++);
    } else {
        for (const struct prof_span *span = spans; span < spans + count; span++)
            if (span->start_ns <= to_ns && span->end_ns >= from_ns)
                expand(cursor, span, region++);
    }
    cursor->batch.count += (size_t)(region - first);
    cursor->records.size += (size_t)(region - first) * sizeof *region;
}

static bool is_in_scope(const prof_cursor *cursor, const prof_record *record)
{
    const prof_query *query = &cursor->query;
    if (cursor->chunk.whole_part || prof_kind_is_description(record->kind) ||
        record->kind == PROF_KIND_SUMMARY)
        return true;
    if (query->flags & PROF_QUERY_OPEN_REGIONS &&
        !(record->kind == PROF_KIND_REGION && record->flags & PROF_RECORD_OPEN))
        return false;
    const struct prof_period window = {query->from_ns, query->to_ns};
    return prof_period_overlaps(prof_record_span(record), window) &&
           (!query->thread || query->thread == record->thread);
}

static void add_record(prof_cursor *cursor, const prof_record *record)
{
    if (!is_in_scope(cursor, record))
        return;
    if (record->kind == PROF_KIND_LOSS) {
        const prof_loss *loss = (const prof_loss *)record;
        if (!prof_loss_concerns(loss, cursor->query.kinds))
            return;
        if (PROF_LOSS_IS_DROP(loss->cause))
            cursor->batch.dropped += loss->count;
    }
    if (!(cursor->query.kinds & PROF_KIND_BIT(record->kind)))
        return;
    size_t size = prof_record_deep_size(record);
    prof_loss *copy = (void *)(cursor->records.data + cursor->records.size);
    prof_record_deep_copy(record, size, copy);
    /* Release 0.1.0 stored the samples that a GPU marked as invalid as damage. */
    if (record->kind == PROF_KIND_LOSS && copy->cause == PROF_LOSS_DAMAGED &&
        copy->lost_kind == PROF_KIND_PC_SAMPLE)
        copy->cause = PROF_LOSS_INVALID;
    cursor->records.size += size;
    cursor->batch.count++;
}

static int decode_batch(prof_cursor *cursor)
{
    /* Records point into the batch, so it has room for the largest from the start. */
    const size_t largest_record = PROF_MAX_STRUCT + 2 * PROF_MAX_ENCODED;
    prof_bytes_clear(&cursor->records);
    if (!prof_bytes_room(&cursor->records, BATCH_BYTES + largest_record))
        return -ENOMEM;
    cursor->batch = (prof_batch){.size = sizeof cursor->batch,
                                 .records = cursor->records.data,
                                 .part = cursor->query.first_part + cursor->part,
                                 .bytes_read = cursor->chunk.bytes_passed};
    struct prof_chunk_item item;
    while (cursor->records.size < BATCH_BYTES &&
           (cursor->is_decoding = prof_chunk_decoder_next(&cursor->decoder, &item))) {
        if (item.record)
            add_record(cursor, item.record);
        else
            add_spans(cursor, item.spans, item.span_count);
    }
    if (cursor->decoder.scratch.failed)
        return -ENOMEM;
    if (!cursor->is_decoding && cursor->decoder.failed)
        prof_part_reader_report_undecodable(cursor->part_readers[cursor->part]);
    cursor->batch.bytes = cursor->records.size;
    return 0;
}

/* Starts on the present part's next chunk, or moves on to the next part. */
static int advance(prof_cursor *cursor)
{
    struct prof_part_reader **part = &cursor->part_readers[cursor->part];
    if (!*part)
        *part = prof_part_reader_create(
            prof_reader_part_directory(cursor->reader, cursor->query.first_part + cursor->part),
            &cursor->query);
    int found = *part ? prof_part_reader_next(*part, &cursor->chunk) : -ENOMEM;
    if (found > 0) {
        prof_chunk_decoder_start(&cursor->decoder, cursor->chunk.names, cursor->chunk.thread,
                                 cursor->chunk.payload);
        forget_models(cursor);
        cursor->is_decoding = true;
    } else if (found == 0) {
        if (!(cursor->query.flags & PROF_QUERY_FOLLOW)) {
            prof_part_reader_destroy(*part);
            *part = NULL;
        }
        cursor->part++;
    }
    return found < 0 ? found : 0;
}

int prof_local_cursor_next(prof_cursor *cursor, const prof_batch **batch)
{
    if (!cursor || !batch)
        return PROF_FAIL(EINVAL, "prof_cursor_next needs a cursor and a place for the batch");
    *batch = NULL;
    while (cursor->part < cursor->query.part_count) {
        bool decodes = cursor->is_decoding;
        int error = decodes ? decode_batch(cursor) : advance(cursor);
        if (error)
            return PROF_FAIL_SYSTEM(-error, "cannot read %s",
                                    prof_reader_part_directory(
                                        cursor->reader, cursor->query.first_part + cursor->part));
        if (decodes && (cursor->batch.count || cursor->batch.dropped)) {
            *batch = &cursor->batch;
            return 0;
        }
    }
    if (cursor->query.flags & PROF_QUERY_FOLLOW)
        cursor->part = 0;
    return 0;
}
