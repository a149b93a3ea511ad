#include "sources/hsa/pc/history.h"

#include "base/clock.h"

#include <stdlib.h>

/* More packets than a queue takes between two flushes of the samples. */
#define LEAST_CAPACITY 32768
#define LEAST_LAPS 4

/* Doorbells are 8 bytes each, in a window of this many. */
#define DOORBELLS 1024

/* How far a device's time may be off the host's. */
#define CLOCK_ERROR_NS 50000

void prof_hsa_history_open(struct prof_hsa_history *history, struct hsa_queue *queue,
                           uint32_t agent)
{
    uint64_t address = 0;
    if (!HSA(amd_queue_get_info) ||
        HSA(amd_queue_get_info)(queue, HSA_QUEUE_DOORBELL_ID, &address) != HSA_SUCCESS)
        return;
    size_t capacity = (size_t)queue->size * LEAST_LAPS;
    *history = (struct prof_hsa_history){
        .agent = agent,
        .doorbell = (uint32_t)(address / sizeof(uint64_t) % DOORBELLS),
        .ring_size = queue->size,
        .capacity = capacity > LEAST_CAPACITY ? capacity : LEAST_CAPACITY};
}

void prof_hsa_history_close(struct prof_hsa_history *history)
{
    free(history->sightings);
    *history = (struct prof_hsa_history){0};
}

void prof_hsa_history_add(struct prof_hsa_history *history, uint64_t packet_index,
                          struct prof_hsa_operation *operation)
{
    if (!history->capacity)
        return;
    if (!history->sightings)
        history->sightings = calloc(history->capacity, sizeof *history->sightings);
    if (!history->sightings)
        return;
    struct prof_hsa_sighting *sighting = &history->sightings[packet_index % history->capacity];
    *sighting = (struct prof_hsa_sighting){.queued_ns = prof_local_now()};
    if (!operation)
        return;
    const prof_dispatch *dispatch = &operation->record.dispatch;
    sighting->dispatch = dispatch->id;
    sighting->name = dispatch->name;
    sighting->region = dispatch->region;
    sighting->correlation = dispatch->correlation;
    sighting->thread = dispatch->header.thread;
    operation->sighting = sighting;
}

void prof_hsa_sighting_end(const struct prof_hsa_operation *operation, uint64_t end_ns)
{
    if (operation->sighting && operation->sighting->dispatch == operation->record.dispatch.id)
        operation->sighting->end_ns = end_ns;
}

/* A slot is free again once its kernel has begun, so a later dispatch may be in it already. The
 * sample is of the oldest that had not ended, and failing that of the newest. */
const struct prof_hsa_sighting *prof_hsa_history_find(const struct prof_hsa_history *history,
                                                      const struct prof_hsa_raw_sample *raw,
                                                      const prof_pc_sample *sample)
{
    if (!history->sightings || history->agent != sample->header.agent ||
        history->doorbell != raw->doorbell % DOORBELLS)
        return NULL;
    const struct prof_hsa_sighting *newest = NULL;
    const struct prof_hsa_sighting *running = NULL;
    for (size_t i = raw->ring_slot % history->ring_size; i < history->capacity;
         i += history->ring_size) {
        const struct prof_hsa_sighting *sighting = &history->sightings[i];
        if (!sighting->queued_ns || sighting->queued_ns > sample->time_ns + CLOCK_ERROR_NS)
            continue;
        if (!newest || sighting->queued_ns > newest->queued_ns)
            newest = sighting;
        if (sighting->dispatch && (!sighting->end_ns || sighting->end_ns >= sample->time_ns) &&
            (!running || sighting->queued_ns < running->queued_ns))
            running = sighting;
    }
    return running ? running : newest;
}
