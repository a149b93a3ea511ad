/* The files that make a crash-safe session's events outlive the process: each thread's ring, and
 * a journal of the names that the rings refer to. Call without the engine's lock, unless noted. */
#ifndef PROF_SESSION_ENGINE_CRASH_SAFE_H
#define PROF_SESSION_ENGINE_CRASH_SAFE_H

#include "model/slots.h"

#include <stdbool.h>

/* Starts the journal in `directory`, and gives the number of this start. Fails with a message. */
int prof_crash_safe_begin(const char *directory, uint32_t *generation);

/* May be called under the engine's lock. The files stay until prof_crash_safe_remove_files(). */
void prof_crash_safe_end(void);
void prof_crash_safe_remove_files(const char *directory);

/* A ring in a new file that readers do not see yet, and its path. NULL, after a warning, if that
 * cannot be had or `generation` is over. */
struct prof_ring *prof_crash_safe_map_ring(uint32_t thread, uint32_t generation, char **path);

/* Shows the file to readers, now that its header is whole, or else removes it. */
void prof_crash_safe_publish_ring(const char *path, bool keep);

/* For fork. */
void prof_crash_safe_lock(void);
void prof_crash_safe_unlock(bool in_child);

/* For struct prof_consumer. */
void prof_crash_safe_journal_names(void);

#endif
