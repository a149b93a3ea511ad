/* The file in a run's folder that carries the names of its frames. docs/format.md describes it. */
#ifndef PROF_SYMBOLS_SAVED_NAMES_H
#define PROF_SYMBOLS_SAVED_NAMES_H

#include "symbols/binary.h"

#define PROF_SAVED_NAMES_FILE "names"

/** Takes the file's frames as resolved. 0, also if there is no file; -ENOMEM; or another negative
 *  errno value if it cannot be read or is damaged. */
int prof_saved_names_load(struct prof_symbols *symbols);

#endif
