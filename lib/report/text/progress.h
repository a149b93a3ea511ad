/* A line on standard error that says how far reading has got. It appears only on a terminal, and
 * only once a command has taken long enough to be waited for. */
#ifndef PROF_REPORT_TEXT_PROGRESS_H
#define PROF_REPORT_TEXT_PROGRESS_H

#include <prof/reader.h>

/** Shows the scans of this reader from now on, in place of any other's. No scan may be running. */
void prof_progress_watch(prof_reader *reader, const char *store);

/** Takes the line away, so that something else can be written. Further reading brings it back. */
void prof_progress_erase(void);

#endif
