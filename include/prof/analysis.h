/* Analysing a run as the `prof` command does: aligned and resolved records, the report's tables and
 * findings, and exports. Also names for the frames of samples, in a callback.
 *
 * Link prof::analysis, or prof-analysis of pkg-config. A program that only records needs neither.
 * Each object is for one thread at a time. Nothing here prints, or handles a signal.
 */
#ifndef PROF_ANALYSIS_H
#define PROF_ANALYSIS_H

#include <prof/sampling.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct prof_analysis prof_analysis;

/** What is selected, for all later calls. NULL and 0 select everything. The texts are those of the
 *  command's options. */
typedef struct prof_analysis_opts {
    size_t size;
    const char *run;        /**< a name, or a number from 1; NULL for the newest */
    const char *ranks;      /**< as in "0,4-7" */
    const char *threads;    /**< ids or names */
    const char *categories; /**< as in "io,mpi" */
    /** Since the run's first event. Events are cut to this window. */
    uint64_t from_ns;
    uint64_t until_ns;
} prof_analysis_opts;

/** `opts` may be NULL. Fails as prof_reader_open() does, and with -EINVAL for a bad selection. */
PROF_API int prof_analysis_open(const char *store, const prof_analysis_opts *opts,
                                prof_analysis **analysis);

/** NULL is fine. */
PROF_API void prof_analysis_close(prof_analysis *analysis);

/* ---- Tables ---- */

/** The cells that have a value, under the keys of `prof report --format json`. */
typedef struct prof_table_row {
    size_t size;
    const prof_arg *cells; /**< valid until the next prof_analysis_row_at() */
    size_t cell_count;
} prof_table_row;

/** A row of one of the JSON report's tables, such as "regions", "tree", "functions", "kernels" or
 *  "findings", from index 0 and in the report's order. The first call reads the run. -ERANGE past
 *  the last row, and -ENOENT if there is no such table. Texts last until the analysis is closed. */
PROF_API int prof_analysis_row_at(prof_analysis *analysis, const char *table, uint32_t index,
                                  prof_table_row *row);

/** NULL where the report has null, or no such key. */
PROF_API const prof_arg *prof_table_cell(const prof_table_row *row, const char *key);

/* ---- Records ---- */

/** A function on a stack. Equal texts have one address, and last as long as the analysis or
 *  symbolizer. */
typedef struct prof_stack_frame {
    const char *function; /**< demangled; without a symbol "[libfoo.so]" or "[unknown]" */
    const char *module;   /**< a file's name, or NULL */
    const char *file;     /**< NULL without line information */
    uint32_t line;
    uint32_t is_inlined; /**< 1 if it is inlined into the next frame */
} prof_stack_frame;

/** An event or loss, with what its ids mean. It lasts for the callback. Equal names have one
 *  address, and last until the analysis is closed. */
typedef struct prof_resolved_event {
    size_t size;
    const prof_record *record; /**< its times are on one clock for all processes */
    uint64_t start_ns;         /**< since the run's first event, as in the window and in exports */
    uint64_t end_ns;
    const char *name;     /**< what the report calls it; never NULL */
    const char *category; /**< may be NULL */
    uint32_t part;
    int32_t rank; /**< -1 if it has none */
    /** Of a message: a number that only its other end has too; 0 unless both are selected. */
    uint64_t pair;
    const prof_stack_frame *frames; /**< of a CPU sample, innermost first */
    size_t frame_count;
} prof_resolved_event;

/** A result other than 0 ends the scan, which returns it. */
typedef int prof_event_callback(const prof_resolved_event *event, void *user);

/** Passes on the selected events and losses of these PROF_KIND_BIT()s, or for 0 of all kinds but
 *  thread traces and code images. They come part by part, and within a part by their starts. Memory
 *  does not grow with the run: sorting uses files in TMPDIR. Of the analysis, a callback may only
 *  ask for descriptions. */
PROF_API int prof_analysis_scan(prof_analysis *analysis, uint64_t kinds,
                                prof_event_callback *callback, void *user);

/** In a callback: what an id of the event's part stands for, as the struct of that kind, such as
 *  prof_thread_info for PROF_KIND_THREAD. NULL if it is not described. Its times are as stored.
 *  The struct and its arrays last for the callback, and its texts until the analysis is closed. */
PROF_API const prof_record *prof_analysis_description(prof_analysis *analysis, uint32_t kind,
                                                      uint32_t id);

/* ---- Exports ---- */

/** As `prof export --to FORMAT -o OUTPUT`. The output appears whole or not at all. -EINVAL for an
 *  unknown format, and -ENOTSUP for one that this build lacks. */
PROF_API int prof_analysis_export(prof_analysis *analysis, const char *format, const char *output);

/** Sentences on what the latest scan or export lacks, from index 0; NULL past the last. They last
 *  until the next scan or export. */
PROF_API const char *prof_analysis_note_at(prof_analysis *analysis, uint32_t index);

/* ---- Names for the samples in a batch, from a buffer or a reader ----
 *
 * A symbolizer reads the files that ran. It knows no store, and so not the names and files that one
 * carries, nor perf maps. For a store, prof_analysis_scan() gives those too. */

typedef struct prof_symbolizer prof_symbolizer;

PROF_API int prof_symbolizer_create(prof_symbolizer **symbolizer);

/** NULL is fine. */
PROF_API void prof_symbolizer_destroy(prof_symbolizer *symbolizer);

/** Pass every batch before you resolve its samples. It learns from the PROF_KIND_MODULE records, so
 *  the buffer or query must take those. */
PROF_API int prof_symbolizer_add_batch(prof_symbolizer *symbolizer, const prof_batch *batch);

/** At least one frame, innermost first. The array is valid until the next call. The first sample in
 *  a module reads that file, which can take a while. */
PROF_API int prof_symbolizer_resolve(prof_symbolizer *symbolizer, const prof_cpu_sample *sample,
                                     const prof_stack_frame **frames, size_t *frame_count);

#ifdef __cplusplus
}
#endif

#endif
