/* Streaming counters (SPM): the registers that lay out a segment, and the driver's three calls.
 * Segments go straight to the caller's destination, with no ring in between, and are lost if that
 * has no room. */
#include "internal.h"

#include <stdlib.h>
#include <time.h>

/* The MUXSEL RAM, which is written two values at a time. */
struct layout {
    uint32_t lines;
    uint32_t next_pair;
    uint16_t sources[(MOST_LINES + 1) * VALUES_PER_LINE];
};

struct xcc {
    bool is_streaming;
    uint32_t interval_cycles;
    struct layout global;
    struct layout engine;
    struct stream_header filled;
};

static struct stream {
    struct xcc xccs[SIMULATED_MOST_XCCS];
    bool is_acquired;
    bool is_full;
    char *destination;
    size_t part_bytes;
} streams[SIMULATED_GPUS];

static pthread_cond_t became_full = PTHREAD_COND_INITIALIZER;

static void add_sources(struct layout *layout, uint32_t pair)
{
    size_t first = 2 * (size_t)layout->next_pair++;
    if (first < sizeof layout->sources / sizeof layout->sources[0])
        memcpy(&layout->sources[first], &pair, sizeof pair);
}

void streaming_write(struct bank bank, uint32_t address, uint32_t value)
{
    struct xcc *xcc = &streams[bank.gpu].xccs[bank.unit.xcc];
    switch (address) {
    case CP_PERFMON_CNTL:
        xcc->is_streaming = (value >> PERFMON_STREAMING_SHIFT & 15) == PERFMON_START;
        break;
    case RLC_SPM_PERFMON_CNTL:
        xcc->interval_cycles = value >> 16;
        break;
    case RLC_SPM_PERFMON_SEGMENT_SIZE:
        xcc->global.lines = value >> 11 & MOST_LINES;
        xcc->engine.lines = value >> 16 & MOST_LINES;
        break;
    case RLC_SPM_GLOBAL_MUXSEL_ADDR:
        xcc->global.next_pair = value;
        break;
    case RLC_SPM_GLOBAL_MUXSEL_DATA:
        add_sources(&xcc->global, value);
        break;
    case RLC_SPM_SE_MUXSEL_ADDR:
        xcc->engine.next_pair = value;
        break;
    case RLC_SPM_SE_MUXSEL_DATA:
        add_sources(&xcc->engine, value);
        break;
    default:
        break;
    }
}

struct moment {
    const struct journal_entry *job;
    uint32_t xcc;
    uint64_t segment;
    uint64_t ticks;
};

/* `engine` is -1 in the global lines. */
static uint16_t value_from(uint32_t source, int engine, const struct moment *moment)
{
    struct simulated_unit place = {moment->xcc, engine < 0 ? 0 : (uint32_t)engine, source >> 11};
    for (const struct counter_block *block = counter_blocks; block < counter_blocks + BLOCK_COUNT;
         block++) {
        if (block->stream_id != (int)(source >> 6 & 31) || is_in_engines(block) != (engine >= 0))
            continue;
        int event = counters_streamed_event(moment->job->gpu, block, place, source & 63);
        if (event >= 0)
            return simulated_streamed(moment->job->tag, moment->segment, block->id, (uint32_t)event,
                                      place);
    }
    return 0;
}

static void write_segment(uint16_t *values, const struct xcc *xcc, const struct moment *moment)
{
    for (int engine = -1; engine < SIMULATED_ENGINES; engine++) {
        const struct layout *layout = engine < 0 ? &xcc->global : &xcc->engine;
        for (uint32_t i = 0; i < layout->lines * VALUES_PER_LINE; i++)
            *values++ = layout->sources[i] == MUXSEL_TIME
                            ? (uint16_t)(moment->ticks >> i % TIME_VALUES * 16)
                            : value_from(layout->sources[i], engine, moment);
    }
}

/* False if there is no room. */
static bool add_segment(struct stream *stream, const struct moment *moment)
{
    struct xcc *xcc = &stream->xccs[moment->xcc];
    uint32_t bytes = (xcc->global.lines + SIMULATED_ENGINES * xcc->engine.lines) * LINE_BYTES;
    size_t offset = sizeof xcc->filled + xcc->filled.bytes;
    if (offset + bytes > stream->part_bytes) {
        xcc->filled.has_lost_data = true;
        stream->is_full = true;
        pthread_cond_broadcast(&became_full);
        return false;
    }
    write_segment((void *)(stream->destination + moment->xcc * stream->part_bytes + offset), xcc,
                  moment);
    xcc->filled.bytes += bytes;
    return true;
}

static void journal_segments(const struct journal_entry *job, uint32_t kind, uint64_t count)
{
    if (count)
        journal_add(&(struct journal_entry){
            .kind = kind, .gpu = job->gpu, .tag = job->tag, .amount = count});
}

void streaming_observe(const struct execution *execution, uint64_t since_ns, uint32_t microseconds)
{
    struct stream *stream = &streams[execution->entry.gpu];
    struct moment moment = {.job = &execution->entry};
    uint64_t made = 0;
    uint64_t kept = 0;
    for (; stream->destination && moment.xcc < the_model()->xccs; moment.xcc++) {
        const struct xcc *xcc = &stream->xccs[moment.xcc];
        if (!xcc->is_streaming || !xcc->interval_cycles)
            continue;
        uint64_t count = SIMULATED_SEGMENTS(microseconds, xcc->interval_cycles);
        for (moment.segment = 0; moment.segment < count; moment.segment++) {
            uint64_t after_ns = moment.segment * xcc->interval_cycles * 1000 / SIMULATED_CLOCK_MHZ;
            moment.ticks = clock_gpu_ticks(moment.job->gpu, since_ns + after_ns);
            kept += add_segment(stream, &moment);
        }
        made += count;
    }
    journal_segments(moment.job, JOURNAL_STREAMED, kept);
    journal_segments(moment.job, JOURNAL_LOST_SEGMENTS, made - kept);
}

/* Needs the lock. */
static void set_destination(struct stream *stream, void *destination, size_t bytes)
{
    for (uint32_t xcc = 0; xcc < SIMULATED_MOST_XCCS; xcc++)
        stream->xccs[xcc].filled = (struct stream_header){0};
    stream->is_full = false;
    stream->destination = destination;
    stream->part_bytes = bytes / the_model()->xccs;
}

static HSAKMT_STATUS set_acquired(HSAuint32 node, bool is_acquired)
{
    struct stream *stream = &streams[GPU_OF_NODE(node)];
    pthread_mutex_lock(&register_lock);
    bool changes = stream->is_acquired != is_acquired;
    stream->is_acquired = is_acquired;
    if (changes)
        set_destination(stream, NULL, 0);
    pthread_mutex_unlock(&register_lock);
    return changes ? HSAKMT_STATUS_SUCCESS : HSAKMT_STATUS_ERROR;
}

THUNK_CALL hsaKmtSPMAcquire(HSAuint32 node)
{
    return getenv(SIMULATED_NO_STREAMING) ? HSAKMT_STATUS_NOT_SUPPORTED : set_acquired(node, true);
}

THUNK_CALL hsaKmtSPMRelease(HSAuint32 node)
{
    return set_acquired(node, false);
}

/* Needs the lock. */
static void await_full(const struct stream *stream, uint32_t timeout_ms)
{
    uint64_t until_ns = clock_now_ns() + timeout_ms * UINT64_C(1000000);
    struct timespec until = {(time_t)(until_ns / 1000000000), (long)(until_ns % 1000000000)};
    int error = 0;
    while (stream->destination && !stream->is_full && !error)
        error = pthread_cond_clockwait(&became_full, &register_lock, CLOCK_MONOTONIC, &until);
}

/* Hands back the earlier destination, once that is full or the time is up, and takes the next. */
THUNK_CALL hsaKmtSPMSetDestBuffer(HSAuint32 node, HSAuint32 bytes, const HSAuint32 *timeout_ms,
                                  HSAuint32 *copied, void *destination, bool *has_lost_data)
{
    struct stream *stream = &streams[GPU_OF_NODE(node)];
    *copied = 0;
    *has_lost_data = false;

    pthread_mutex_lock(&register_lock);
    await_full(stream, *timeout_ms);
    for (uint32_t xcc = 0; stream->destination && xcc < the_model()->xccs; xcc++) {
        const struct stream_header *filled = &stream->xccs[xcc].filled;
        *(struct stream_header *)(stream->destination + xcc * stream->part_bytes) = *filled;
        *copied += filled->bytes;
        *has_lost_data |= filled->has_lost_data != 0;
    }
    bool is_acquired = stream->is_acquired;
    if (is_acquired)
        set_destination(stream, destination, bytes);
    pthread_mutex_unlock(&register_lock);
    return is_acquired ? HSAKMT_STATUS_SUCCESS : HSAKMT_STATUS_ERROR;
}
