/* In a part of bounded size, names stop going to the permanent volume once that has its share.
 * Later ones are stored next to each frame that uses them, and are evicted with it. */
#ifndef PROF_STORE_FORMAT_LATE_NAMES_H
#define PROF_STORE_FORMAT_LATE_NAMES_H

#include "model/names.h"
#include "store/format/frame.h"

/* Sets *result to a frame with the names beyond `saved` that `frame` uses, or to NULL if there are
 * none. False if out of memory. */
bool prof_late_names_frame(const struct prof_names *names, struct prof_names_mark saved,
                           const struct prof_frame *frame, struct prof_frame **result);

bool prof_late_names_load(struct prof_names *names, struct prof_input payload);

#endif
