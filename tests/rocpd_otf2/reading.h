/* Exporting the store, and reading the result with sqlite3 and otf2-print. */
#ifndef TESTS_ROCPD_OTF2_READING_H
#define TESTS_ROCPD_OTF2_READING_H

#include "support/command.h"

/** Each skips the test if the format is not built. */
void need_rocpd(void);
void need_otf2(void);

/* Each exports with these words for the shell, has the whole result checked, and gives what prof
 * wrote to standard error. */
const char *export_rocpd(const char *options);
const char *export_otf2(const char *options);

/** The rows of the latest export, as "a|b, a|b". */
const char *query(const char *sql);

/** The events of the latest export, by location, as events.awk writes them. */
const char *otf2_events(void);

/** Its definitions and markers, without the numbers of references. */
const char *otf2_definitions(void);
const char *otf2_markers(void);

#endif
