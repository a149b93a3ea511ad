/* A chunk is the payload of most frames: a run of records in their order, decodable alone.
 *
 * Plain regions are packed in blocks of four 32-bit columns, each block followed by the upper
 * halves of the few times that need one. Every other record is encoded by its schema,
 * with the number of plain regions that precede it.
 */
#ifndef PROF_STORE_FORMAT_CHUNK_H
#define PROF_STORE_FORMAT_CHUNK_H

#include "model/assembler.h"
#include "model/encoding.h"
#include "store/format/column.h"
#include "store/format/frame.h"

enum prof_span_column {
    PROF_COLUMN_SITE,
    PROF_COLUMN_DEPTH,
    PROF_COLUMN_LEAD, /* start, after the last end that precedes it */
    PROF_COLUMN_TAIL, /* end, after its last child's end, or its own start if it has no child */
    PROF_COLUMN_COUNT
};

#define PROF_PREDICTED_DEPTHS 64

/* What lead and tail are measured from. It makes well-nested regions small, and since both sides
 * compute it alike and sums wrap around, any other regions still come back exactly. */
struct prof_predictor {
    uint64_t last_end;
    uint32_t last_depth;
    uint64_t end_before[PROF_PREDICTED_DEPTHS];
};

static inline void prof_predictor_reset(struct prof_predictor *predictor, uint64_t origin_ns)
{
    predictor->last_end = origin_ns;
    predictor->last_depth = 0;
    predictor->end_before[0] = origin_ns;
}

/* The slot that holds the origin of a lead at `depth`, and that then takes the region's end. */
static inline uint64_t *prof_predictor_enter(uint64_t *end_before, uint64_t last_end,
                                             uint32_t last_depth, uint32_t depth)
{
    for (uint32_t level = depth; level > last_depth && depth - level < PROF_PREDICTED_DEPTHS;
         level--)
        end_before[level % PROF_PREDICTED_DEPTHS] = last_end;
    return &end_before[depth % PROF_PREDICTED_DEPTHS];
}

/* Zeroed, it is empty. Set header.thread to the thread of its plain regions. */
struct prof_chunk {
    struct prof_frame_header header;
    uint64_t origin_ns;
    uint64_t span_count;
    uint64_t spans_before_last_other;
    struct prof_bytes blocks;
    struct prof_bytes others;
    struct prof_predictor predictor;
    struct prof_history history;
    uint32_t columns[PROF_COLUMN_COUNT][PROF_COLUMN_LENGTH];
    uint8_t widths[PROF_COLUMN_COUNT];
    struct prof_bytes overflows; /* of the present block */
};

void prof_chunk_add_spans(struct prof_chunk *chunk, const struct prof_span *spans, size_t count);

/* The record's names must be interned. */
void prof_chunk_add_record(struct prof_chunk *chunk, const prof_record *record);

static inline bool prof_chunk_is_empty(const struct prof_chunk *chunk)
{
    return !chunk->header.kinds;
}

/* Large enough to waste little of its last page, small enough to serve a time window. */
static inline bool prof_chunk_is_full(const struct prof_chunk *chunk, size_t target_bytes)
{
    return chunk->blocks.size + chunk->others.size >= target_bytes ||
           chunk->span_count >= 256 * 1024;
}

#define PROF_CHUNK_TARGET ((size_t)128 * 1024)

/* Empties the chunk into a frame, with `state` at its end. NULL if memory ran out at any point. */
struct prof_frame *prof_chunk_seal(struct prof_chunk *chunk, enum prof_frame_type type,
                                   struct prof_input state);

/* Empties the chunk and frees its memory. It stays usable. */
void prof_chunk_release(struct prof_chunk *chunk);

/* An output that adds to the chunk. */
struct prof_assembler_output prof_chunk_output(struct prof_chunk *chunk);

struct prof_chunk_decoder {
    const struct prof_names *names;
    uint32_t thread;
    struct prof_input blocks;
    struct prof_input others;
    uint64_t spans_left;
    uint64_t spans_before_other;
    bool failed;
    size_t span_index;
    size_t span_count;
    struct prof_span spans[PROF_COLUMN_LENGTH];
    struct prof_predictor predictor;
    struct prof_history history;
    struct prof_bytes scratch; /* the owner frees this */
    union prof_any_record record;
};

/* Either some spans or one other record, valid until the next call. */
struct prof_chunk_item {
    const struct prof_span *spans;
    size_t span_count;
    const prof_record *record;
};

/* The decoder must start out zeroed, and may be used again. The payload must outlive the use. */
void prof_chunk_decoder_start(struct prof_chunk_decoder *decoder, const struct prof_names *names,
                              uint32_t thread, struct prof_input payload);

/* False at the end, and with `failed` set on bad bytes. */
bool prof_chunk_decoder_next(struct prof_chunk_decoder *decoder, struct prof_chunk_item *item);

/* The state that a chunk was sealed with. */
struct prof_input prof_chunk_state(struct prof_input payload);

#endif
