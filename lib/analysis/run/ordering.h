/* Puts one part's records, which come by their ends, in the order of their starts. */
#ifndef PROF_ANALYSIS_RUN_ORDERING_H
#define PROF_ANALYSIS_RUN_ORDERING_H

#include "analysis/run/catalog.h"
#include "analysis/sorter.h"

/** A result other than 0 ends the sort. */
typedef int prof_ordered_visitor(prof_record *record, void *user);

/** Set the first six members and sorter.folder, and the rest to zero. */
struct prof_ordering {
    struct prof_catalog *catalog;
    prof_ordered_visitor *visit; /**< gets a copy of each record, from prof_catalog_copy() */
    void *user;
    bool sorts; /**< if not, records are passed on as they come */
    bool by_thread;
    bool at_launch;

    struct prof_sorter sorter;
    struct prof_bytes copy;
    struct prof_list sites;
    struct prof_keyed_list threads;
    uint64_t region_count;
    uint64_t sorted_count;
};

/** Takes an event, loss or summary of a known kind. Failures are as for the sorter. */
int prof_ordering_add(struct prof_ordering *ordering, const prof_record *record);
int prof_ordering_drain(struct prof_ordering *ordering);

void prof_ordering_free(struct prof_ordering *ordering);

#endif
