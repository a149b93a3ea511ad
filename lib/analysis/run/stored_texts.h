/* The texts of a run that can say something about who recorded it, and where. */
#ifndef PROF_ANALYSIS_RUN_STORED_TEXTS_H
#define PROF_ANALYSIS_RUN_STORED_TEXTS_H

#include "base/string_pool.h"

#include <prof/record.h>
#include <stdbool.h>

enum prof_stored_kind {
    PROF_STORED_COMMANDS,
    PROF_STORED_HOSTS,
    PROF_STORED_MODULES, /**< with the GPUs' code objects */
    PROF_STORED_SOURCE_FILES,
    PROF_STORED_ARGUMENTS, /**< those that are text, as "key = value" */
    PROF_STORED_METADATA,  /**< likewise */
    PROF_STORED_FILES,     /**< the paths of copied programs and saved names, in the store */
    PROF_STORED_KINDS
};

enum {
    PROF_MOST_STORED_TEXTS = 1000 /**< of each kind */
};

/** Starts as all zero. */
struct prof_stored_texts {
    struct prof_strings distinct[PROF_STORED_KINDS];
    bool has_more[PROF_STORED_KINDS];
};

/** `text` may be NULL or empty. Both return 0 or -ENOMEM. */
int prof_stored_texts_add(struct prof_stored_texts *texts, enum prof_stored_kind kind,
                          const char *text);
int prof_stored_texts_add_record(struct prof_stored_texts *texts, const prof_record *record);

/** The files in a folder of the store whose names begin so. 0 or -ENOMEM. */
int prof_stored_texts_add_files(struct prof_stored_texts *texts, const char *folder,
                                const char *prefix);

void prof_stored_texts_free(struct prof_stored_texts *texts);

#endif
