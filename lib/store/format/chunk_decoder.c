#include "store/format/chunk.h"

static void look_ahead(struct prof_chunk_decoder *decoder)
{
    decoder->spans_before_other =
        decoder->others.left ? prof_input_varint(&decoder->others) : UINT64_MAX;
}

void prof_chunk_decoder_start(struct prof_chunk_decoder *decoder, const struct prof_names *names,
                              uint32_t thread, struct prof_input payload)
{
    decoder->names = names;
    decoder->thread = thread;
    decoder->spans_left = prof_input_varint(&payload);
    prof_predictor_reset(&decoder->predictor, prof_input_varint(&payload));
    decoder->blocks = prof_input_section(&payload);
    decoder->others = prof_input_section(&payload);
    decoder->span_index = 0;
    decoder->span_count = 0;
    decoder->failed = payload.failed;
    prof_history_reset(&decoder->history);
    look_ahead(decoder);
}

struct prof_input prof_chunk_state(struct prof_input payload)
{
    prof_input_varint(&payload);
    prof_input_varint(&payload);
    prof_input_section(&payload);
    prof_input_section(&payload);
    return prof_input_section(&payload);
}

static uint64_t next_overflow(struct prof_input *overflows)
{
    return overflows->left ? prof_input_varint(overflows) : UINT64_MAX;
}

/* The inverse of the encoder's fill_columns(), with the last end and depth in registers. */
static inline struct prof_span decode_row(uint64_t *end_before, struct prof_span last,
                                          uint32_t (*columns)[PROF_COLUMN_LENGTH], size_t row,
                                          uint64_t upper_lead, uint64_t upper_tail)
{
    const uint64_t lead = columns[PROF_COLUMN_LEAD][row] | upper_lead << 32;
    const uint64_t tail = columns[PROF_COLUMN_TAIL][row] | upper_tail << 32;
    struct prof_span span = {.site = columns[PROF_COLUMN_SITE][row],
                             .depth = columns[PROF_COLUMN_DEPTH][row]};
    if (span.depth < last.depth) {
        span.start_ns = end_before[span.depth % PROF_PREDICTED_DEPTHS] + lead;
        span.end_ns = last.end_ns + tail;
    } else {
        if (span.depth > last.depth)
            prof_predictor_enter(end_before, last.end_ns, last.depth, span.depth);
        span.start_ns = last.end_ns + lead;
        span.end_ns = span.start_ns + tail;
    }
    end_before[span.depth % PROF_PREDICTED_DEPTHS] = span.end_ns;
    return span;
}

static bool sites_are_valid(uint32_t sites[PROF_COLUMN_LENGTH], size_t count)
{
    /* A loop of fixed length is vectorised. */
    memset(sites + count, 0, (PROF_COLUMN_LENGTH - count) * sizeof *sites);
    uint32_t invalid = 0;
    for (size_t row = 0; row < PROF_COLUMN_LENGTH; row++)
        invalid |= sites[row] > PROF_OVERFLOW_ID;
    return !invalid;
}

static bool decode_block(struct prof_chunk_decoder *decoder)
{
    size_t count =
        decoder->spans_left < PROF_COLUMN_LENGTH ? decoder->spans_left : PROF_COLUMN_LENGTH;
    uint32_t columns[PROF_COLUMN_COUNT][PROF_COLUMN_LENGTH];
    for (int column = 0; column < PROF_COLUMN_COUNT; column++)
        prof_column_decode(&decoder->blocks, columns[column], count);
    struct prof_input overflows = prof_input_section(&decoder->blocks);
    if (decoder->blocks.failed || !sites_are_valid(columns[PROF_COLUMN_SITE], count))
        return false;

    struct prof_predictor *predictor = &decoder->predictor;
    struct prof_span last = {.end_ns = predictor->last_end, .depth = predictor->last_depth};
    for (size_t row = 0; row < count;) {
        const uint64_t overflow_row = next_overflow(&overflows);
        const size_t stop = overflow_row >= row && overflow_row < count ? overflow_row : count;
        for (; row < stop; row++)
            decoder->spans[row] = last =
                decode_row(predictor->end_before, last, columns, row, 0, 0);
        if (row == count)
            break;
        const uint64_t upper_lead = prof_unzigzag(prof_input_varint(&overflows));
        const uint64_t upper_tail = prof_unzigzag(prof_input_varint(&overflows));
        last = decode_row(predictor->end_before, last, columns, row, upper_lead, upper_tail);
        decoder->spans[row++] = last;
    }
    predictor->last_end = last.end_ns;
    predictor->last_depth = last.depth;
    decoder->spans_left -= count;
    decoder->span_index = 0;
    decoder->span_count = count;
    return !overflows.failed;
}

bool prof_chunk_decoder_next(struct prof_chunk_decoder *decoder, struct prof_chunk_item *item)
{
    while (!decoder->failed && !decoder->spans_before_other) {
        bool known = prof_decode_record(&decoder->others, &decoder->history, decoder->names,
                                        &decoder->scratch, &decoder->record);
        look_ahead(decoder);
        decoder->failed = decoder->others.failed;
        if (known) {
            *item = (struct prof_chunk_item){.record = &decoder->record.header};
            return true;
        }
    }
    if (decoder->failed)
        return false;
    if (decoder->span_index == decoder->span_count) {
        if (!decoder->spans_left) {
            decoder->failed = decoder->others.left > 0;
            return false;
        }
        decoder->failed = !decode_block(decoder);
        if (decoder->failed)
            return false;
    }
    size_t count = decoder->span_count - decoder->span_index;
    if (count > decoder->spans_before_other)
        count = decoder->spans_before_other;
    *item = (struct prof_chunk_item){&decoder->spans[decoder->span_index], count, NULL};
    decoder->span_index += count;
    decoder->spans_before_other -= count;
    return true;
}
