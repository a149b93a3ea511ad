/* Reading back what prof stored. */
#ifndef BENCH_READBACK_H
#define BENCH_READBACK_H

#include <prof/record.h>

typedef void bench_visitor(const prof_record *record, void *context);

/* Visits every record. Fails unless the store is one complete part that has dropped nothing and
 * was written in the modes that `session_flags` names. */
void bench_store_visit(const char *store, uint32_t session_flags, bench_visitor *visit,
                       void *context);

typedef struct bench_counts {
    uint64_t regions;
    uint64_t dispatches;
} bench_counts;

/* A visitor for a bench_counts. A summary counts as the regions that it stands for. */
void bench_count_record(const prof_record *record, void *counts);

/* As bench_store_visit, and fails unless the store holds exactly these events. */
void bench_store_expect(const char *store, uint32_t session_flags, bench_counts expected);

#endif
