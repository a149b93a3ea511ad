/* HIP's streams. A stream is known by a key, which is 0 where the call names none. */
#ifndef PROF_SOURCES_HSA_HIP_STREAMS_H
#define PROF_SOURCES_HSA_HIP_STREAMS_H

#include "sources/hsa/hip/functions.h"

/* For a call on this thread, with these words as its arguments. */
uintptr_t prof_hip_stream_key(const struct prof_hip_function *function, const uint64_t *words);

/* The id of its description, which the first use on an agent makes. 0 for the key 0. */
uint32_t prof_hip_stream_id(uintptr_t key, uint32_t agent);

#endif
