/* The thread traces and code images of one part, as the files that their pieces make up.
 *
 * A file ends before its first missing piece, since the decoder cannot take up a trace after a gap.
 */
#ifndef PROF_ANALYSIS_THREAD_TRACE_FILES_H
#define PROF_ANALYSIS_THREAD_TRACE_FILES_H

#include "analysis/run/scan.h"

struct prof_trace_file {
    uint64_t bytes; /**< that the store has, from the start on */
    uint64_t total_bytes;
    uint64_t copied_bytes;
    uint64_t place; /**< where it would begin, if the part's files lay end to end */
};

struct prof_stored_trace {
    struct prof_trace_key {
        uint64_t dispatch;
        uint64_t pid;
        uint32_t agent;
        uint32_t shader_engine;
    } key;
    struct prof_trace_file file;
    const char *kernel; /**< never NULL */
    const char *region;
    uint64_t time_ns; /**< on the part's clock */
    uint32_t thread;
    uint32_t code_object; /**< the kernel's, or 0 if that is not described */
};

struct prof_stored_image {
    uint64_t code_object;
    struct prof_trace_file file; /**< has all of its bytes, or none */
};

/** Set `scan`, and the rest to zero. Texts are in the catalog's strings. */
struct prof_trace_files {
    struct prof_scan *scan;
    struct prof_list traces;       /**< prof_stored_trace, of those that the filter takes */
    struct prof_keyed_list keys;   /**< of all traces */
    struct prof_keyed_list images; /**< prof_stored_image, whatever the filter, by their ids */
    uint64_t bytes;                /**< of them all */
};

/** Fills the lists. 0 or -ENOMEM. */
int prof_trace_files_find(struct prof_trace_files *files);

/** Some bytes of a trace, or if that is NULL, of an image. They go at file->copied_bytes. */
struct prof_trace_piece {
    const struct prof_stored_trace *trace;
    const struct prof_stored_image *image;
    const struct prof_trace_file *file;
    const void *data;
    size_t size;
};

typedef int prof_trace_piece_writer(const struct prof_trace_piece *piece, void *user);

/** Passes on each byte of the files once. Call it once. 0, -ENOMEM, or what `write` gave. */
int prof_trace_files_copy(struct prof_trace_files *files, prof_trace_piece_writer *write,
                          void *user);

/** NULL unless the store has all of it. */
const struct prof_stored_image *prof_trace_files_image(const struct prof_trace_files *files,
                                                       uint64_t code_object);

static inline const struct prof_stored_trace *
prof_trace_files_at(const struct prof_trace_files *files, uint32_t index)
{
    return (const struct prof_stored_trace *)files->traces.items + index;
}

void prof_trace_files_free(struct prof_trace_files *files);

#endif
