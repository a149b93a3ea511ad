/* Layout: the number of plain regions, their time origin, and three sections: the blocks, the
 * other records and the state. */
#include "store/format/chunk.h"

static void cover(struct prof_frame_header *header, uint32_t kind, uint64_t min_ns, uint64_t max_ns)
{
    if (!header->kinds || min_ns < header->min_ns)
        header->min_ns = min_ns;
    if (max_ns > header->max_ns)
        header->max_ns = max_ns;
    header->kinds |= PROF_KIND_BIT(kind);
}

static void encode_block(struct prof_chunk *chunk, size_t count)
{
    for (int column = 0; column < PROF_COLUMN_COUNT; column++)
        prof_column_encode(&chunk->blocks, chunk->columns[column], count, &chunk->widths[column]);
    prof_bytes_put_section(&chunk->blocks, chunk->overflows.data, chunk->overflows.size);
    chunk->blocks.failed |= chunk->overflows.failed;
    prof_bytes_clear(&chunk->overflows);
}

/* Signed, since a parent whose first children are in an earlier chunk has a negative lead. */
__attribute__((cold, noinline)) static void keep_upper_halves(struct prof_chunk *chunk, size_t row,
                                                              uint64_t lead, uint64_t tail)
{
    prof_bytes_put_varint(&chunk->overflows, row);
    prof_bytes_put_varint(&chunk->overflows, prof_zigzag((uint64_t)(int32_t)(lead >> 32)));
    prof_bytes_put_varint(&chunk->overflows, prof_zigzag((uint64_t)(int32_t)(tail >> 32)));
}

/* The spans must fit the present block. */
static void fill_columns(struct prof_chunk *chunk, size_t row, const struct prof_span *spans,
                         size_t count)
{
    uint64_t last_end = chunk->predictor.last_end;
    uint32_t last_depth = chunk->predictor.last_depth;
    uint64_t min_ns = UINT64_MAX;
    uint64_t max_ns = 0;
    for (size_t i = 0; i < count; i++, row++) {
        struct prof_span span = spans[i];
        uint64_t *end_before =
            prof_predictor_enter(chunk->predictor.end_before, last_end, last_depth, span.depth);
        uint64_t lead = span.start_ns - *end_before;
        uint64_t tail = span.end_ns - (span.depth < last_depth ? last_end : span.start_ns);
        chunk->columns[PROF_COLUMN_SITE][row] = span.site;
        chunk->columns[PROF_COLUMN_DEPTH][row] = span.depth;
        chunk->columns[PROF_COLUMN_LEAD][row] = (uint32_t)lead;
        chunk->columns[PROF_COLUMN_TAIL][row] = (uint32_t)tail;
        if (__builtin_expect((lead | tail) > UINT32_MAX, 0))
            keep_upper_halves(chunk, row, lead, tail);
        *end_before = last_end = span.end_ns;
        last_depth = span.depth;
        min_ns = span.start_ns < min_ns ? span.start_ns : min_ns;
        max_ns = span.end_ns > max_ns ? span.end_ns : max_ns;
    }
    chunk->predictor.last_end = last_end;
    chunk->predictor.last_depth = last_depth;
    cover(&chunk->header, PROF_KIND_REGION, min_ns, max_ns);
}

void prof_chunk_add_spans(struct prof_chunk *chunk, const struct prof_span *spans, size_t count)
{
    if (count && !chunk->span_count) {
        chunk->origin_ns = spans[0].start_ns;
        prof_predictor_reset(&chunk->predictor, chunk->origin_ns);
    }
    chunk->header.events += (uint32_t)count;
    while (count) {
        size_t row = chunk->span_count % PROF_COLUMN_LENGTH;
        size_t taken = count < PROF_COLUMN_LENGTH - row ? count : PROF_COLUMN_LENGTH - row;
        fill_columns(chunk, row, spans, taken);
        if (row + taken == PROF_COLUMN_LENGTH)
            encode_block(chunk, PROF_COLUMN_LENGTH);
        chunk->span_count += taken;
        spans += taken;
        count -= taken;
    }
}

static void count_drops(struct prof_frame_header *header, const prof_loss *loss)
{
    if (PROF_LOSS_IS_DROP(loss->cause))
        header->dropped = loss->count < UINT32_MAX - header->dropped
                              ? header->dropped + (uint32_t)loss->count
                              : UINT32_MAX;
}

void prof_chunk_add_record(struct prof_chunk *chunk, const prof_record *record)
{
    const struct prof_period span = prof_record_span(record);
    cover(&chunk->header, record->kind, span.start_ns, span.end_ns);
    chunk->header.events += prof_kind_is_event(record->kind);
    if (record->kind == PROF_KIND_LOSS)
        count_drops(&chunk->header, (const prof_loss *)record);
    if (record->thread != chunk->header.thread)
        chunk->header.flags |= PROF_FRAME_MIXED;

    prof_bytes_put_varint(&chunk->others, chunk->span_count - chunk->spans_before_last_other);
    chunk->spans_before_last_other = chunk->span_count;
    prof_encode_record(&chunk->others, &chunk->history, record);
}

static void empty(struct prof_chunk *chunk)
{
    chunk->header = (struct prof_frame_header){.thread = chunk->header.thread};
    chunk->origin_ns = 0;
    chunk->span_count = 0;
    chunk->spans_before_last_other = 0;
    prof_bytes_clear(&chunk->blocks);
    prof_bytes_clear(&chunk->others);
    prof_history_reset(&chunk->history);
}

static uint8_t *write_section(uint8_t *at, const void *data, size_t size)
{
    at = prof_write_varint(at, size);
    if (size)
        memcpy(at, data, size);
    return at + size;
}

struct prof_frame *prof_chunk_seal(struct prof_chunk *chunk, enum prof_frame_type type,
                                   struct prof_input state)
{
    if (chunk->span_count % PROF_COLUMN_LENGTH)
        encode_block(chunk, chunk->span_count % PROF_COLUMN_LENGTH);
    chunk->header.type = (uint8_t)type;
    size_t bound = chunk->blocks.size + chunk->others.size + state.left + 5 * PROF_LONGEST_VARINT;
    struct prof_frame *frame = NULL;
    if (!chunk->blocks.failed && !chunk->others.failed)
        frame = prof_frame_create(&chunk->header, NULL, bound);
    if (frame) {
        uint8_t *at = prof_write_varint(frame->payload, chunk->span_count);
        at = prof_write_varint(at, chunk->origin_ns);
        at = write_section(at, chunk->blocks.data, chunk->blocks.size);
        at = write_section(at, chunk->others.data, chunk->others.size);
        at = write_section(at, state.at, state.left);
        frame->header.payload_size = (uint32_t)(at - frame->payload);
        prof_frame_sum_payload(frame);
    }
    empty(chunk);
    return frame;
}

void prof_chunk_release(struct prof_chunk *chunk)
{
    prof_bytes_free(&chunk->blocks);
    prof_bytes_free(&chunk->others);
    prof_bytes_free(&chunk->overflows);
    empty(chunk);
}

static void output_spans(void *chunk, const struct prof_span *spans, size_t count)
{
    prof_chunk_add_spans(chunk, spans, count);
}

static void output_record(void *chunk, const prof_record *record)
{
    prof_chunk_add_record(chunk, record);
}

static void output_loss(void *chunk, const prof_loss *loss, const char *category)
{
    (void)category;
    prof_chunk_add_record(chunk, &loss->header);
}

struct prof_assembler_output prof_chunk_output(struct prof_chunk *chunk)
{
    return (struct prof_assembler_output){output_spans, output_record, output_loss, chunk};
}
