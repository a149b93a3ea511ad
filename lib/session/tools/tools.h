/* Starting and ending tools. */
#ifndef PROF_SESSION_TOOLS_TOOLS_H
#define PROF_SESSION_TOOLS_TOOLS_H

#include <prof/tool.h>

#include <pthread.h>
#include <stdbool.h>

/* The tool whose `initialize` the calling thread is in, which owns what is created now, or NULL. */
const void *prof_initializing_tool(void);

/* Ending all tools at exit, newest first. `finalizer` is the thread that runs their `finalize`. */
struct prof_tool_ending {
    pthread_t finalizer;
    void *tool; /* NULL at first, and once there are no more */
};

/* On any thread: destroys what `tool` owns, sets it to the next one, and stops that one's sessions.
 * Between two calls, the finalizer calls the second function. */
void prof_tools_end_next(struct prof_tool_ending *ending);
void prof_tool_run_finalize(const void *opaque);

/* For fork. The child has no tools. */
void prof_tools_lock(void);
void prof_tools_unlock(bool in_child);

/* At a first annotation or session, where nobody takes an error. */
void prof_tools_start_implicitly(void);

int prof_local_tool_register(const prof_tool *given);
int prof_local_tools_start(void);
int prof_local_tool_finalize(const char *name);

/* In plugins.c: registers those named in PROF_TOOLS, and returns the first error. */
int prof_register_plugins(void);

#endif
