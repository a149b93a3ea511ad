/* Writes what could be read of a part into a new store, as a part that has no damage. */
#ifndef PROF_ANALYSIS_RUN_SALVAGE_H
#define PROF_ANALYSIS_RUN_SALVAGE_H

#include "base/list.h"

#include <prof/reader.h>
#include <prof/writer.h>

struct prof_salvage {
    prof_writer *writer;
    struct prof_keyed_list described; /**< by kind and id */
    uint64_t refused;                 /**< events that the writer found malformed */
};

/* Each gives 0, -ENOMEM, or an error of the writer, which prof_last_error() names. */

/** The metadata of the new part says where it came from. `run` is its name for a writer. Call
 *  the end even if this fails. */
int prof_salvage_begin(struct prof_salvage *salvage, const char *store, const char *run,
                       const prof_part_info *original, const char *original_state);

/** An id whose description was lost gets a stand-in. Events lost to damage stay counted, as
 *  PROF_LOSS_STORE. */
int prof_salvage_put(struct prof_salvage *salvage, const prof_record *record);

int prof_salvage_end(struct prof_salvage *salvage);

/** Copies the files that name the original run's frames: its saved names into the run's `folder`
 *  of `store`, and its store's copies of deleted modules. Files that cannot be read are left
 *  behind. A failure has no message. */
int prof_salvage_copy_names(const char *store, const char *folder, const char *original_part);

#endif
