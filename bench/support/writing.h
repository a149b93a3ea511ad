/* Putting the regions of a mix through prof's writer. */
#ifndef BENCH_WRITING_H
#define BENCH_WRITING_H

#include "support/check.h"
#include "support/mix.h"

#include <prof/writer.h>

/* There is one of each kind of description, and all have this id. */
#define BENCH_ID 1

/* Opens a writer and registers a node, a process and a thread. */
prof_writer *bench_writer_open(const char *store);

static inline void bench_writer_put(prof_writer *writer, const prof_record *record)
{
    int result = prof_writer_put(writer, record);
    if (result != 0)
        bench_check_prof(result, "writing a record");
}

static inline void bench_writer_put_region(prof_writer *writer, const char *name, bench_span span)
{
    prof_region region = {
        .header = {.size = sizeof region, .kind = PROF_KIND_REGION, .thread = BENCH_ID},
        .start_ns = span.start_ns,
        .end_ns = span.end_ns,
        .name = name,
    };
    bench_writer_put(writer, &region.header);
}

void bench_writer_close(prof_writer *writer);

#endif
