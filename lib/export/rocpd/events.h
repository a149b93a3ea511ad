/* Turns events and losses into rows. */
#ifndef PROF_EXPORT_ROCPD_EVENTS_H
#define PROF_EXPORT_ROCPD_EVENTS_H

#include "analysis/samples/stack.h"
#include "analysis/sorter.h"
#include "export/details.h"
#include "export/rocpd/rows.h"

/** Set the first two members and readings.folder, and the rest to zero. */
struct prof_rocpd_events {
    struct prof_rocpd_database *database; /**< failures stick to it */
    struct prof_rocpd_rows *rows;
    uint32_t thread;
    struct prof_list calls; /**< those that this thread is inside */
    uint64_t stack_id_base; /**< of the part */
    uint64_t highest_stack_id;
    uint64_t dispatch_count;
    uint64_t count;              /**< of the part */
    struct prof_sorter readings; /**< brings dispatches and their counters together */
    struct prof_details details; /**< of the record at hand */
    struct prof_stack stack;
    struct prof_bytes category;
    struct prof_bytes message;
    struct prof_bytes line_info;
    struct prof_bytes call_stack;
    struct prof_bytes value;
};

/** They must come by thread and then by start, with GPU work at its launch. */
void prof_rocpd_add_event(struct prof_rocpd_events *events, const prof_record *record);

void prof_rocpd_end_part(struct prof_rocpd_events *events);
void prof_rocpd_events_free(struct prof_rocpd_events *events);

#endif
