/* The instructions of a part's code images: their text, function and source line.
 *
 * Only the decoder's own process uses this, and it frees nothing before it ends. */
#ifndef PROF_ANALYSIS_THREAD_TRACE_CODE_H
#define PROF_ANALYSIS_THREAD_TRACE_CODE_H

#include "analysis/thread_trace/files.h"
#include "analysis/thread_trace/libraries.h"
#include "analysis/thread_trace/totals.h"

/** Set the first three members, and the rest to zero. */
struct prof_traced_code {
    const struct prof_trace_files *files;
    uint8_t *contents; /**< of the files, each at its place */
    struct prof_comgr comgr;
    struct prof_strings strings;
    struct prof_keyed_list images; /**< those that were needed, by their ids */
    const char *unknown_code;      /**< set to what the disassembler refuses, whenever it does */
};

/** The instruction's text and size; or NULL. */
const char *prof_traced_code_disassemble(struct prof_traced_code *code, struct prof_decoder_pc pc,
                                         uint64_t *size);

/** All zero unless it can be disassembled. Without a symbol, the function is NULL and the offset is
 *  the address. */
struct prof_instruction_key prof_traced_code_describe(struct prof_traced_code *code,
                                                      struct prof_decoder_pc pc);

#endif
