/* A session that writes to a store, and copies of the records that it wrote. */
#ifndef TESTS_CUDA_TRACE_H
#define TESTS_CUDA_TRACE_H

#include "support/check.h"

#include <prof/gpu.h>
#include <prof/prof.h>
#include <stdbool.h>

struct recording {
    prof_session *session;
    const char *store;
};

struct recording recording_start(const char *settings);

/** Destroys the session, and reads its store as trace_read() does. */
void recording_finish(struct recording recording);

/** Replaces the records that the rest looks at. They last until exit. */
void trace_read(const char *store);

size_t trace_count(uint32_t kind);

/** The test fails if there are not that many. */
const void *trace_at(uint32_t kind, size_t index);

/** The latest description with that id; the test fails if there is none. */
const void *trace_described(uint32_t kind, uint32_t id);

/** The latest status of the source "cuda". */
const prof_source_info *trace_status(void);

uint64_t trace_dropped(void);

/** The test fails unless the source is available and nothing was dropped. */
void assert_trace_is_whole(void);

/** The last API call with that id; the test fails if there is none. */
const prof_api_call *trace_call(uint64_t id);

#endif
