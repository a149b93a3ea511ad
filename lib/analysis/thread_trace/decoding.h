/* The process that runs AMD's decoder.
 *
 * On damaged data, some releases of the decoder read out of bounds or let C++ exceptions escape.
 * The disassembler brings an LLVM along, which may clash with one in the host. So both run in a
 * child of the reader.
 */
#ifndef PROF_ANALYSIS_THREAD_TRACE_DECODING_H
#define PROF_ANALYSIS_THREAD_TRACE_DECODING_H

#include "analysis/thread_trace/files.h"
#include "analysis/thread_trace/libraries.h"

struct prof_decoding {
    const struct prof_trace_files *files;
    struct prof_decoder decoder;
    int contents; /**< a descriptor: the files, each at its place */
};

/** For the child of a fork. For each trace from `first` on, it writes the size of a packed
 *  prof_trace_totals as a uint64_t, and then those bytes. It ends early if a trace crashes the
 *  decoder or takes it too long. */
_Noreturn void prof_decode_and_exit(const struct prof_decoding *decoding, uint32_t first,
                                    int output);

#endif
