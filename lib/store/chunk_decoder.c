#include "store/chunk.h"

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

static bool decode_block(struct prof_chunk_decoder *decoder)
{
    size_t count =
        decoder->spans_left < PROF_COLUMN_LENGTH ? decoder->spans_left : PROF_COLUMN_LENGTH;
    uint32_t columns[PROF_COLUMN_COUNT][PROF_COLUMN_LENGTH];
    for (int column = 0; column < PROF_COLUMN_COUNT; column++)
        prof_column_decode(&decoder->blocks, columns[column], count);
    struct prof_input overflows = prof_input_section(&decoder->blocks);
    if (decoder->blocks.failed)
        return false;
    uint64_t overflow_row = next_overflow(&overflows);

    uint64_t last_end = decoder->predictor.last_end;
    uint32_t last_depth = decoder->predictor.last_depth;
    for (size_t row = 0; row < count; row++) {
        if (columns[PROF_COLUMN_SITE][row] > PROF_OVERFLOW_ID)
            return false;
        uint64_t lead = columns[PROF_COLUMN_LEAD][row];
        uint64_t tail = columns[PROF_COLUMN_TAIL][row];
        if (__builtin_expect(row == overflow_row, 0)) {
            lead |= prof_unzigzag(prof_input_varint(&overflows)) << 32;
            tail |= prof_unzigzag(prof_input_varint(&overflows)) << 32;
            overflow_row = next_overflow(&overflows);
        }
        uint32_t depth = columns[PROF_COLUMN_DEPTH][row];
        uint64_t *end_before =
            prof_predictor_enter(decoder->predictor.end_before, last_end, last_depth, depth);
        uint64_t start_ns = *end_before + lead;
        last_end = (depth < last_depth ? last_end : start_ns) + tail;
        *end_before = last_end;
        last_depth = depth;
        decoder->spans[row] =
            (struct prof_span){start_ns, last_end, columns[PROF_COLUMN_SITE][row], depth};
    }
    decoder->predictor.last_end = last_end;
    decoder->predictor.last_depth = last_depth;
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
