/* A list of copied records, from callbacks or from a store. One thread may add while others look.
 */
#ifndef TESTS_SUPPORT_TRACE_H
#define TESTS_SUPPORT_TRACE_H

#include <prof/prof.h>

struct trace;

/** Traces and their records last until exit. */
struct trace *trace_new(void);
void trace_add(struct trace *trace, const prof_record *record);

/** A prof_callback that checks the batch's shape and adds its records to the trace. */
void trace_add_batch(const prof_batch *batch, void *trace);

/** The newest run of a store. `query` may be NULL. */
struct trace *trace_of_store(const char *store, const prof_query *query);

/** What the cursor gives, up to its end. */
struct trace *trace_of_cursor(prof_cursor *cursor);

/** The records of some kinds (PROF_KIND_BIT()s), or of one thread, in their order. */
struct trace *trace_of_kinds(struct trace *trace, uint64_t kinds);
struct trace *trace_of_thread(struct trace *trace, uint32_t thread);

/** The latest description of each id of a kind. */
struct trace *trace_latest(struct trace *trace, uint32_t kind);

/** All records, and those of one kind. The test fails on an index past the end. */
size_t trace_length(struct trace *trace);
const void *trace_at(struct trace *trace, size_t index);
size_t trace_count(struct trace *trace, uint32_t kind);
const void *trace_nth(struct trace *trace, uint32_t kind, size_t index);

/** Declares `const type *record`, and loops over the records of a kind. */
#define TRACE_FOREACH(type, record, trace, kind)                                         \
    for (size_t record##_index = 0, record##_once = 1; record##_once; record##_once = 0) \
        for (const type *(record); ((record) = trace_next(trace, kind, &record##_index));)
const void *trace_next(struct trace *trace, uint32_t kind, size_t *index);

/** The event of this name; the test fails unless there is exactly one. */
const void *trace_event(struct trace *trace, const char *name);

/** The latest description of this kind and id; the test fails without one. */
const void *trace_description(struct trace *trace, uint32_t kind, uint32_t id);

/** What a source said last about itself; the test fails if it said nothing. */
const prof_source_info *trace_source(struct trace *trace, const char *name);

/** The latest value of a metadata key, or NULL. */
const char *trace_metadata(struct trace *trace, const char *key);

/** The sum of the losses of this cause, and of all that are drops. */
uint64_t trace_losses(struct trace *trace, uint32_t cause);
uint64_t trace_dropped(struct trace *trace);

/** The names of the events in their order, between spaces. */
const char *trace_names(struct trace *trace);

/** Both have the same records of these kinds, and each thread's in the same order. */
void assert_same_records(struct trace *actual, struct trace *expected, uint64_t kinds);

#endif
