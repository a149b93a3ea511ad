/* A session that writes to a store, and the records that it wrote. */
#ifndef TESTS_CUDA_RECORDED_H
#define TESTS_CUDA_RECORDED_H

#include "support/check.h"
#include "support/listener.h"

#include <prof/gpu.h>

/** The records of the store that was read last. */
extern struct trace *recorded;
void read_recorded(const char *store);

/** It has no listener. */
struct recording record_to_store(const char *settings);

/** Destroys the session, and reads its store. */
void finish_and_read(struct recording recording);

const prof_source_info *cuda_status(void);

/** The test fails unless the source is available and nothing was dropped. */
void assert_trace_is_whole(void);

/** The last API call with that id; the test fails if there is none. */
const prof_api_call *recorded_call(uint64_t id);

#endif
