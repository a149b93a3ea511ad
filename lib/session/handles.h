/* Public handles are numbers, not addresses, so that a stale one is an error and not a crash.
 * All of this is under the engine's lock. */
#ifndef PROF_SESSION_HANDLES_H
#define PROF_SESSION_HANDLES_H

#include <stdbool.h>
#include <stdint.h>

enum prof_handle_type {
    PROF_HANDLE_SESSION,
    PROF_HANDLE_BUFFER,
    PROF_HANDLE_CALLBACK_THREAD
};

/* 0 if out of memory. */
uint64_t prof_handle_create(enum prof_handle_type type, void *object);
void prof_handle_destroy(uint64_t handle);

/* NULL, with *error and its message set, if there is no such object. */
void *prof_handle_object(enum prof_handle_type type, const void *handle, int *error);

/* Whether it was made before this process was forked. Needs no lock. */
bool prof_handle_is_inherited(const void *handle);
void prof_handles_forget(void);

#endif
