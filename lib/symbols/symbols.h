/* Turns the frames of CPU samples into functions, inlined ones too, and source lines.
 *
 * Names come from the store if it carries them, else from the file that ran or its debug file, and
 * for generated code from a perf map. elfutils is opened at first use. Nothing is fetched from a
 * network.
 */
#ifndef PROF_SYMBOLS_SYMBOLS_H
#define PROF_SYMBOLS_SYMBOLS_H

#include "symbols/location.h"

#include <prof/reader.h>
#include <prof/sampling.h>

/** The file in a run's folder that carries the names of its frames. docs/format.md describes it. */
#define PROF_SAVED_NAMES_FILE "names"

struct prof_symbols;

/** NULL if out of memory. PROF_SYMBOL_PATH names further folders to search, split by colons. */
struct prof_symbols *prof_symbols_create(void);
void prof_symbols_destroy(struct prof_symbols *symbols);

/** For use beside a running program: elfutils is loaded now, and files are opened within `isolate`,
 *  which is some copy's prof_run_apart(). */
typedef void prof_isolator(void (*run)(void *), void *argument);
void prof_symbols_isolate(struct prof_symbols *symbols, prof_isolator *isolate);

/** Pass each part before its modules. Without that, only files with a build id or a fingerprint
 *  give names. 0 or -ENOMEM. */
int prof_symbols_add_part(struct prof_symbols *symbols, uint32_t part, const prof_part_info *info);

/** Pass every PROF_KIND_MODULE record, with its batch's part. 0 or -ENOMEM. */
int prof_symbols_add_module(struct prof_symbols *symbols, uint32_t part,
                            const prof_module_info *module);

/** The locations of a frame, innermost first: inlined functions, and last the real one. They and
 *  their strings are valid until the symbolizer is destroyed. Returns their number, which is at
 *  least 1, or -ENOMEM. */
int prof_symbols_resolve(struct prof_symbols *symbols, uint32_t part, uint64_t frame,
                         const struct prof_location **locations);

/** Sentences for the user on what the frames resolved so far lack, from 0; NULL past the last. */
const char *prof_symbols_problem(const struct prof_symbols *symbols, size_t index);

/** Takes over such a sentence from another symbolizer, unless it has it. 0 or -ENOMEM. */
int prof_symbols_add_problem(struct prof_symbols *symbols, const char *text);

/** Writes the names of the frames resolved so far into the run of the last part that was added,
 *  with those that it carried before. Gives their number, or a negative errno value. */
int64_t prof_symbols_save(const struct prof_symbols *symbols);

#endif
