/* Starting and ending tools. */
#ifndef PROF_SESSION_TOOLS_H
#define PROF_SESSION_TOOLS_H

#include <prof/tool.h>

#include <stdbool.h>

/* The tool whose `initialize` the calling thread is in, which owns what is created now, or NULL. */
const void *prof_initializing_tool(void);

void prof_tools_finalize_all(void);

/* For fork. The child has no tools. */
void prof_tools_lock(void);
void prof_tools_unlock(bool in_child);

int prof_local_tool_register(const prof_tool *given);
int prof_local_tools_start(void);
int prof_local_tool_finalize(const char *name);

/* In plugins.c: registers those named in PROF_TOOLS, and returns the first error. */
int prof_register_plugins(void);

#endif
