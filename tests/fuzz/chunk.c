/* Any bytes, as a frame's payload or a ring, decode without harm, and what they decode to survives
 * being encoded again. Checksums would stop a fuzzer, so this starts behind them. */
#include "store/format/chunk.h"
#include "store/format/late_names.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct prof_names names;

static void require(bool condition)
{
    if (!condition)
        abort();
}

/* A deep copy reads every byte that a record points to. */
static uint64_t digest_record(const prof_record *record)
{
    size_t size = prof_record_deep_size(record);
    void *copy = malloc(size);
    require(copy && size <= PROF_MAX_STRUCT + 2 * PROF_MAX_ENCODED);
    prof_record_deep_copy(record, size, copy);
    free(copy);
    const struct prof_period span = prof_record_span(record);
    return span.start_ns * 31 + span.end_ns + size + record->thread;
}

/* Adds what it decodes to `copy`, if that is not NULL. */
static uint64_t digest_chunk(struct prof_input payload, struct prof_chunk *copy, bool *failed)
{
    struct prof_chunk_decoder decoder = {0};
    prof_chunk_decoder_start(&decoder, &names, 1, payload);
    uint64_t digest = 0;
    for (struct prof_chunk_item item; prof_chunk_decoder_next(&decoder, &item);) {
        if (item.record)
            digest = digest * 1000003 + digest_record(item.record);
        for (const struct prof_span *span = item.spans; span && span < item.spans + item.span_count;
             span++)
            digest = ((digest * 1000003 + span->start_ns) * 31 + span->end_ns) * 31 + span->site +
                     span->depth;
        if (copy && item.record)
            prof_chunk_add_record(copy, item.record);
        else if (copy)
            prof_chunk_add_spans(copy, item.spans, item.span_count);
    }
    prof_bytes_free(&decoder.scratch);
    *failed = decoder.failed;
    return digest;
}

static uint64_t digest_sealed(struct prof_chunk *chunk)
{
    struct prof_frame *frame = prof_chunk_seal(chunk, PROF_FRAME_EVENTS, (struct prof_input){0});
    require(frame);
    bool failed;
    uint64_t digest =
        digest_chunk(prof_input_of(frame->payload, frame->header.payload_size), NULL, &failed);
    require(!failed);
    free(frame);
    prof_chunk_release(chunk);
    return digest;
}

static void try_chunk(struct prof_input input)
{
    struct prof_chunk copy = {.header.thread = 1};
    bool failed;
    uint64_t digest = digest_chunk(input, &copy, &failed);
    require(digest_sealed(&copy) == digest);
}

/* Random bytes seldom get their section lengths right, so also supply those. */
static void try_sections(struct prof_input input, bool as_blocks)
{
    struct prof_bytes payload = {0};
    prof_bytes_put_varint(&payload, as_blocks ? prof_input_varint(&input) % 1024 : 0);
    prof_bytes_put_varint(&payload, 0);
    prof_bytes_put_section(&payload, input.at, as_blocks ? input.left : 0);
    prof_bytes_put_section(&payload, input.at, as_blocks ? 0 : input.left);
    try_chunk(prof_input_of(payload.data, payload.size));
    prof_bytes_free(&payload);
}

static void try_ring(struct prof_input input)
{
    static prof_inline_slot slots[PROF_RING_SLOTS];
    struct prof_assembler assembler = {
        .names = &names,
        .thread = 1,
        .line_is_fixed = true,
        .line = {0, 0, UINT64_C(1) << PROF_CLOCK_SCALE_BITS, UINT64_MAX}};
    if (!prof_assembler_load(&assembler, prof_input_section(&input)))
        prof_assembler_reset(&assembler, 0);

    /* Close to the end, so that entries wrap. */
    assembler.position = PROF_RING_SLOTS - 3;
    uint64_t head = assembler.position;
    while (input.left >= sizeof *slots)
        memcpy(&slots[head++ % PROF_RING_SLOTS], prof_input_take(&input, sizeof *slots),
               sizeof *slots);
    struct prof_chunk chunk = {.header.thread = 1};
    struct prof_assembler_output output = prof_chunk_output(&chunk);
    prof_assembler_feed(&assembler, slots, head, head, &output);
    prof_assembler_emit_open(&assembler, 0, &output);
    digest_sealed(&chunk);
    prof_assembler_free(&assembler);
}

static void try_names(struct prof_input input)
{
    struct prof_names *loaded = calloc(1, sizeof *loaded);
    require(loaded);
    prof_names_load(loaded, input);
    prof_late_names_load(loaded, input);
    require(prof_site_by_id(loaded, 1)->name);
    prof_names_free(loaded);
    free(loaded);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bool altered = false;
    struct prof_site site = {.name = prof_names_add(&names, "known", &altered)};
    prof_names_add_site(&names, &site, &altered);

    struct prof_input input = prof_input_of(data, size);
    uint64_t target = prof_input_varint(&input) % 5;
    if (target == 0)
        try_chunk(input);
    else if (target <= 2)
        try_sections(input, target == 1);
    else if (target == 3)
        try_ring(input);
    else
        try_names(input);
    return 0;
}
