#include "capture/ranges.h"

#include "base/clock.h"
#include "capture/annotations.h"
#include "capture/consumer.h"
#include "capture/naming.h"
#include "capture/ring.h"

#include <stdlib.h>

enum {
    INDEX_BITS = 20,
    BLOCK_CELLS = 64,
    MOST_BLOCKS = (1 << INDEX_BITS) / BLOCK_CELLS,
    /* How many returned blocks to look through before making a new one. */
    BLOCKS_TRIED = 8
};

/* A range's id is a count of the cell's uses, above the cell's index. 0 marks a free cell. The
 * other fields are atomic only because a stopping session may read them while they change. */
struct cell {
    _Atomic uint64_t id;
    _Atomic uint64_t start_ticks;
    _Atomic uint64_t correlation;
    _Atomic uint32_t site;
    _Atomic uint32_t thread;
};

/* One thread at a time begins ranges in a block, so claiming a cell needs no lock. */
struct prof_range_block {
    struct prof_range_block *next_returned;
    uint32_t number;
    uint32_t next_cell;
    uint64_t uses;
    struct cell cells[BLOCK_CELLS];
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(struct prof_range_block *) blocks[MOST_BLOCKS];
static _Atomic uint32_t block_count;
static struct prof_range_block *returned;
static struct prof_range_block **returned_end = &returned;

static struct cell *free_cell(struct prof_range_block *block)
{
    for (int i = 0; block && i < BLOCK_CELLS; i++) {
        struct cell *cell = &block->cells[block->next_cell++ % BLOCK_CELLS];
        /* Acquire pairs with the release in prof_local_range_end(): it has read the cell. */
        if (!atomic_load_explicit(&cell->id, memory_order_acquire))
            return cell;
    }
    return NULL;
}

static void return_block(struct prof_range_block *block)
{
    if (!block)
        return;
    block->next_returned = NULL;
    *returned_end = block;
    returned_end = &block->next_returned;
}

void prof_ranges_return_block(struct prof_thread *thread)
{
    if (!thread->ranges)
        return;
    prof_lock(&mutex);
    return_block(thread->ranges);
    prof_unlock(&mutex);
    thread->ranges = NULL;
}

static struct prof_range_block *take_block_with_room(void)
{
    for (int tried = 0; returned && tried < BLOCKS_TRIED; tried++) {
        struct prof_range_block *block = returned;
        returned = block->next_returned;
        if (!returned)
            returned_end = &returned;
        if (free_cell(block))
            return block;
        return_block(block);
    }
    struct prof_range_block *block = block_count < MOST_BLOCKS ? calloc(1, sizeof *block) : NULL;
    if (block) {
        block->number = block_count;
        atomic_store(&blocks[block->number], block);
        block_count++;
    }
    return block;
}

static struct cell *claim_cell(struct prof_thread *thread)
{
    struct cell *cell = free_cell(thread->ranges);
    if (cell)
        return cell;
    prof_lock(&mutex);
    return_block(thread->ranges);
    thread->ranges = take_block_with_room();
    prof_unlock(&mutex);
    return free_cell(thread->ranges);
}

uint64_t prof_local_range_begin(const char *name, const char *category)
{
    struct prof_call call;
    if (!prof_capture_enter(&call, false))
        return 0;
    struct prof_thread *thread = call.thread;
    struct prof_site given = {.name = prof_name_or_null(name), .category = category};
    uint32_t site = prof_capture_site(thread, &given);
    struct cell *cell = thread ? claim_cell(thread) : NULL;
    uint64_t id = 0;
    if (cell) {
        /* An entry that changes nothing, so that sessions describe the thread the range names. */
        uint64_t correlation = atomic_load_explicit(&thread->correlation, memory_order_relaxed);
        prof_ring_write(thread,
                        &(struct prof_entry){.type = PROF_SLOT_CORRELATION, .value = correlation});
        struct prof_range_block *block = thread->ranges;
        id = ++block->uses << INDEX_BITS | block->number * BLOCK_CELLS |
             (uint64_t)(cell - block->cells);
        atomic_store_explicit(&cell->correlation, correlation, memory_order_relaxed);
        atomic_store_explicit(&cell->site, site, memory_order_relaxed);
        atomic_store_explicit(&cell->thread, thread->id, memory_order_relaxed);
        struct prof_slot_range begun = {prof_clock_ticks(), id, correlation, thread->id};
        atomic_store_explicit(&cell->start_ticks, begun.start_ticks, memory_order_relaxed);
        /* Release shows the fields to the acquire in read_cell(). */
        atomic_store_explicit(&cell->id, id, memory_order_release);
        if (thread->shared)
            prof_ring_write(thread, &(struct prof_entry){.type = PROF_SLOT_RANGE_BEGIN,
                                                         .operand = site,
                                                         .value = begun.start_ticks,
                                                         .payload = &begun,
                                                         .payload_size = sizeof begun});
    } else {
        struct prof_loss_key key = prof_site_loss_key(site, PROF_KIND_RANGE);
        key.cause = block_count == MOST_BLOCKS ? PROF_LOSS_LIMIT : PROF_LOSS_NO_MEMORY;
        prof_ring_count(thread, key);
    }
    prof_capture_leave(&call);
    return id;
}

/* Returns the site. The range's id is 0 if the cell is free. */
static uint32_t read_cell(const struct cell *cell, struct prof_slot_range *range)
{
    /* Acquire pairs with the release in prof_local_range_begin(). */
    range->id = atomic_load_explicit(&cell->id, memory_order_acquire);
    range->start_ticks = atomic_load(&cell->start_ticks);
    range->correlation = atomic_load(&cell->correlation);
    range->start_thread = atomic_load(&cell->thread);
    return atomic_load(&cell->site);
}

void prof_local_range_end(uint64_t range)
{
    struct prof_call call;
    if (!range || !prof_capture_enter(&call, true))
        return;
    uint32_t index = range % (1U << INDEX_BITS);
    struct prof_range_block *block = atomic_load(&blocks[index / BLOCK_CELLS]);
    struct cell *cell = block ? &block->cells[index % BLOCK_CELLS] : NULL;
    struct prof_slot_range begun = {0};
    uint32_t site = cell ? read_cell(cell, &begun) : 0;
    bool recording = prof_capture_is_recording();
    /* Release pairs with the acquire in free_cell(). While the thread waits for room, the range
     * stays in its cell, where a session that stops finds it. */
    if (cell && begun.id == range && !recording)
        atomic_store_explicit(&cell->id, 0, memory_order_release);
    if (cell && recording && begun.id == range)
        prof_ring_write(call.thread, &(struct prof_entry){
                                         .type = PROF_SLOT_RANGE,
                                         .operand = site,
                                         .value = prof_clock_ticks(),
                                         .payload = &begun,
                                         .then_clear = &cell->id,
                                         .payload_size = sizeof begun,
                                         .counted_as = prof_site_loss_key(site, PROF_KIND_RANGE)});
    else if (recording)
        prof_ring_count(call.thread, (struct prof_loss_key){.kind = PROF_KIND_RANGE,
                                                            .cause = PROF_LOSS_EXTRA_END});
    prof_capture_leave(&call);
}

static void collect_cell(const struct cell *cell, uint64_t end_ns, struct prof_bytes *records)
{
    struct prof_slot_range begun;
    const struct prof_site *site = prof_site_by_id(&prof_process_names, read_cell(cell, &begun));
    if (!begun.id || begun.id != atomic_load(&cell->id))
        return;
    struct prof_clock_line line = prof_clock_line_at(begun.start_ticks);
    uint64_t start_ns = prof_clock_convert(&line, begun.start_ticks);
    uint32_t thread = (uint32_t)begun.start_thread;
    prof_range_record record = {
        .header = {sizeof record, PROF_KIND_RANGE, PROF_RECORD_OPEN, thread, 0},
        .start_ns = start_ns,
        .end_ns = end_ns > start_ns ? end_ns : start_ns,
        .name = site->name,
        .category = site->category,
        .id = begun.id,
        .start_thread = thread,
        .correlation = begun.correlation};
    prof_bytes_put(records, &record, sizeof record);
}

void prof_ranges_collect_open(uint64_t end_ns, struct prof_bytes *records)
{
    for (uint32_t number = 0; number < block_count; number++)
        for (int i = 0; i < BLOCK_CELLS; i++)
            collect_cell(&atomic_load(&blocks[number])->cells[i], end_ns, records);
}

void prof_ranges_lock(void)
{
    prof_lock(&mutex);
}

void prof_ranges_unlock(bool in_child)
{
    for (uint32_t number = 0; in_child && number < block_count; number++)
        for (int i = 0; i < BLOCK_CELLS; i++)
            atomic_store(&atomic_load(&blocks[number])->cells[i].id, 0);
    prof_unlock(&mutex);
}
