/* An event in OTF2's terms, which can wait in a file. */
#ifndef PROF_EXPORT_OTF2_EVENT_H
#define PROF_EXPORT_OTF2_EVENT_H

#include "export/otf2/definitions.h"

enum {
    /** A record's own arguments, and its details. */
    PROF_OTF2_MOST_ATTRIBUTES = 256 + 64
};

/** For what the store gives no depth: it lies inside any region that it can. */
#define PROF_OTF2_CALL_DEPTH (UINT32_MAX - 1)
/** Nothing lies inside these. */
#define PROF_OTF2_LEAF_DEPTH UINT32_MAX

enum prof_otf2_event_type {
    PROF_OTF2_SPAN,
    PROF_OTF2_COPY_IN, /**< a span that fetches from a thread */
    PROF_OTF2_COPY_OUT,
    PROF_OTF2_SAMPLE,
    PROF_OTF2_VALUE
};

struct prof_otf2_event {
    struct prof_period span;
    enum prof_otf2_event_type type;
    uint32_t depth;
    struct prof_otf2_frame frame; /**< of a span; the innermost of a sample */
    union {
        struct {
            uint64_t bytes;
            OTF2_LocationRef thread;
            OTF2_Paradigm paradigm;
        } copy;
        struct {
            double value;
            OTF2_MetricRef metric;
        } reading;
        OTF2_InterruptGeneratorRef generator;
    } as;
    uint32_t attribute_count;
    struct prof_otf2_attribute {
        OTF2_AttributeRef name;
        OTF2_Type type;
        OTF2_AttributeValue value;
    } attributes[PROF_OTF2_MOST_ATTRIBUTES];
};

/** How much of it is in use. */
static inline uint32_t prof_otf2_event_size(const struct prof_otf2_event *event)
{
    return (uint32_t)(offsetof(struct prof_otf2_event, attributes) +
                      event->attribute_count * sizeof *event->attributes);
}

#endif
