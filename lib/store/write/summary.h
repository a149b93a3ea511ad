/* Totals by call path and by name, in bounded space, for summary mode. Zeroed, it is empty. */
#ifndef PROF_STORE_WRITE_SUMMARY_H
#define PROF_STORE_WRITE_SUMMARY_H

#include "model/call_tree.h"
#include "model/losses.h"
#include "store/format/chunk.h"

/* Past either limit, regions are added up under "(too many names)" at the top. */
#define PROF_SUMMARY_ROWS 16384
#define PROF_SUMMARY_DEPTH 256

struct prof_summary_table {
    struct prof_names *names;
    struct prof_call_tree tree; /* the other kinds are at its top, beside the outermost regions */
    struct prof_list extras;    /* by node */
    struct prof_losses losses;
    bool changed;
};

/* `stack` holds the ancestors of the last span. Each returns how many events it could not count
 * for lack of memory. */
size_t prof_summary_add_spans(struct prof_summary_table *table, const struct prof_span *spans,
                              size_t count, const struct prof_open_region *stack);
size_t prof_summary_add_event(struct prof_summary_table *table, const prof_record *record,
                              const struct prof_open_region *stack);
void prof_summary_add_loss(struct prof_summary_table *table, struct prof_loss_total loss);

/* All totals so far, or NULL if out of memory. */
struct prof_frame *prof_summary_snapshot(struct prof_summary_table *table);

void prof_summary_free(struct prof_summary_table *table);

#endif
