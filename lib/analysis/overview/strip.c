#include "analysis/overview/strip.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* With no slot free, the lightest name gives way to a heavier one, and its weight is forgotten. */
static void tally(struct prof_strip *strip, uint32_t name, uint64_t weight)
{
    uint32_t lightest = 0;
    for (uint32_t i = 0; i < PROF_TALLY_SLOTS; i++) {
        uint32_t slot = (name + i) % PROF_TALLY_SLOTS;
        if (strip->tally_names[slot] == name || !strip->tally_names[slot]) {
            strip->tally_names[slot] = name;
            prof_capped_add(&strip->tally_weights[slot], weight);
            return;
        }
        if (strip->tally_weights[slot] < strip->tally_weights[lightest])
            lightest = slot;
    }
    if (weight > strip->tally_weights[lightest]) {
        strip->tally_names[lightest] = name;
        strip->tally_weights[lightest] = weight;
    }
}

static void tally_block(struct prof_strip *strip, const struct prof_strip_block *block)
{
    for (uint32_t i = 0; i < PROF_BLOCK_NAMES && block->names[i]; i++) {
        float weight = block->weights[i];
        tally(strip, block->names[i], weight < 0x1p64F ? (uint64_t)weight : UINT64_MAX);
    }
}

static void offer_name(struct prof_strip_block *block, uint32_t name, float weight)
{
    for (uint32_t i = PROF_BLOCK_NAMES; i-- && weight > block->weights[i];) {
        if (i + 1 < PROF_BLOCK_NAMES) {
            block->names[i + 1] = block->names[i];
            block->weights[i + 1] = block->weights[i];
        }
        block->names[i] = name;
        block->weights[i] = weight;
    }
}

void prof_strip_settle(struct prof_strip *strip)
{
    struct prof_strip_block *last = prof_strip_last(strip);
    if (!last || !strip->is_tallying)
        return;
    memset(last->names, 0, sizeof last->names);
    memset(last->weights, 0, sizeof last->weights);
    for (uint32_t slot = 0; slot < PROF_TALLY_SLOTS; slot++) {
        if (strip->tally_names[slot])
            offer_name(last, strip->tally_names[slot], (float)strip->tally_weights[slot]);
    }
    memset(strip->tally_names, 0, sizeof strip->tally_names);
    memset(strip->tally_weights, 0, sizeof strip->tally_weights);
    strip->is_tallying = false;
}

static bool merge_into_last(struct prof_strip *strip, const struct prof_strip_block *block)
{
    struct prof_strip_block *last = prof_strip_last(strip);
    if (!last || block->span.end_ns - last->span.start_ns >= strip->grain_ns) {
        prof_strip_settle(strip);
        return false;
    }
    if (!strip->is_tallying)
        tally_block(strip, last);
    strip->is_tallying = true;
    tally_block(strip, block);
    last->span.end_ns = block->span.end_ns;
    last->count += block->count;
    last->busy_ns += block->busy_ns;
    return true;
}

int prof_strip_add(struct prof_strip *strip, struct prof_period span, uint32_t name)
{
    const uint64_t ns = span.end_ns - span.start_ns;
    const struct prof_strip_block block = {span, 1, ns, {name}, {(float)ns + 1}};
    return merge_into_last(strip, &block) || prof_list_push(&strip->blocks, &block, sizeof block)
               ? 0
               : -ENOMEM;
}

static bool leaves_more_than(const struct prof_strip *strip, uint32_t limit)
{
    const struct prof_strip_block *blocks = strip->blocks.items;
    uint64_t start_ns = blocks[0].span.start_ns;
    uint32_t count = 1;
    for (uint32_t i = 1; i < strip->blocks.count && count <= limit; i++) {
        if (blocks[i].span.end_ns - start_ns >= strip->grain_ns) {
            start_ns = blocks[i].span.start_ns;
            count++;
        }
    }
    return count > limit;
}

static void release_spare_room(struct prof_list *blocks)
{
    void *items = reallocarray(blocks->items, blocks->count + 1, sizeof(struct prof_strip_block));
    if (items) {
        blocks->items = items;
        blocks->capacity = blocks->count + 1;
    }
}

void prof_strip_coarsen(struct prof_strip *strip, uint32_t limit)
{
    const uint32_t count = strip->blocks.count;
    if (count <= limit)
        return;
    prof_strip_settle(strip);
    /* Each merge forgets some light names, so find the grain first and merge once. */
    while (strip->grain_ns < UINT64_MAX && leaves_more_than(strip, limit))
        prof_capped_add(&strip->grain_ns, strip->grain_ns / 2 + 1);

    struct prof_strip_block *blocks = strip->blocks.items;
    strip->blocks.count = 1;
    for (uint32_t i = 1; i < count; i++) {
        if (!merge_into_last(strip, &blocks[i]))
            blocks[strip->blocks.count++] = blocks[i];
    }
    prof_strip_settle(strip);
    release_spare_room(&strip->blocks);
}
