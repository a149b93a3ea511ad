/* Writes one location at a time, from events in the order of their starts.
 *
 * It holds back only the ends that are still to come, so its memory follows the depth of nesting.
 */
#ifndef PROF_EXPORT_OTF2_TIMELINE_H
#define PROF_EXPORT_OTF2_TIMELINE_H

#include "export/otf2/event.h"
#include "export/otf2/exchanges.h"
#include "export/otf2/system.h"

/** Set the first four members, and the rest to zero. */
struct prof_otf2_timeline {
    struct prof_otf2_archive *archive;
    struct prof_otf2_system *system;
    struct prof_otf2_communicators *communicators;
    /** OTF2 does not let samples share a trace with plain enters and leaves. */
    bool uses_contexts;

    bool is_open;
    OTF2_LocationRef location;
    OTF2_EvtWriter *writer;
    OTF2_AttributeList *attributes;
    uint64_t now_ns;
    OTF2_CallingContextRef latest_context;
    struct prof_list spans;     /**< those that have been entered */
    struct prof_list exchanges; /**< those that have not ended, from `first_exchange` on */
    uint32_t first_exchange;
    uint64_t copy_count;
};

void prof_otf2_begin_location(struct prof_otf2_timeline *timeline, uint32_t group,
                              OTF2_LocationType type, const char *name, uint32_t tid);

/** False, with nothing written, for a span that would outlast the one that it starts in. */
bool prof_otf2_put_event(struct prof_otf2_timeline *timeline, const struct prof_otf2_event *event);

/** `callers` are the frames around the event's own, from the outermost. */
void prof_otf2_put_sample(struct prof_otf2_timeline *timeline, const struct prof_otf2_event *event,
                          const struct prof_otf2_frame *callers, uint32_t caller_count);

void prof_otf2_put_exchange(struct prof_otf2_timeline *timeline, struct prof_period span,
                            const struct prof_otf2_exchange *exchange);

/** Writes the ends that are left, and then `last`, which may be NULL. Fine if none is open. */
void prof_otf2_end_location(struct prof_otf2_timeline *timeline,
                            const struct prof_otf2_exchange *last);

void prof_otf2_timeline_free(struct prof_otf2_timeline *timeline);

#endif
