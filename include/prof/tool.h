/* Tools: code that attaches sessions and callbacks to a program.
 *
 * Tools start at the program's first annotation, first prof_session_create() or
 * prof_tools_start(), whichever comes first: those registered by then and the plug-ins named in
 * PROF_TOOLS, by falling priority. One registered later starts at once. They end at exit, in
 * reverse order.
 *
 * Sessions, buffers and callback threads that `initialize` creates belong to the tool. They are
 * destroyed if it fails or declines. Otherwise its sessions are stopped before `finalize`, so
 * that it has seen every record, and what is left is destroyed afterwards. Its buffers in others'
 * sessions are flushed, and get no more.
 */
#ifndef PROF_TOOL_H
#define PROF_TOOL_H

#include <prof/common.h>

#ifdef __cplusplus
extern "C" {
#endif

/** From `initialize`: the tool does not want to run. No warning is printed. */
#define PROF_TOOL_DECLINE 1

typedef struct prof_tool {
    size_t size;
    const char *name; /**< required, and unique among the tools that run */
    /** The oldest recorder that the tool works with, normally PROF_VERSION. An older one refuses
     *  the tool with -ENOTSUP. */
    uint32_t version;
    int32_t priority;
    /** Gets the recorder's version. Returns 0, PROF_TOOL_DECLINE or a negative errno value. */
    int (*initialize)(uint32_t version, void *user);
    /** Optional. Runs once, and only if `initialize` returned 0. At exit it runs on the exiting
     *  thread, unless that is in a signal handler that interrupted malloc() or prof. */
    void (*finalize)(void *user);
    void *user;
} prof_tool;

/** Copies `tool`. If it starts at once, returns the error of its `initialize`; declining is none.
 *  -EEXIST if the name is taken, -EDEADLK from a callback. */
PROF_API int prof_tool_register(const prof_tool *tool);

/** Starts the tools now, if that has not happened. A tool that fails is logged, and the rest go
 *  on; the first such error is returned. */
PROF_API int prof_tools_start(void);

/** Ends a tool early; -ENOENT if none of that name runs. From a callback or its own `initialize`,
 *  it returns at once and the tool ends soon after. */
PROF_API int prof_tool_finalize(const char *name);

/** A plug-in is a shared object that defines this function. It may return NULL to decline.
 *  It links libprof.a like any program: its calls reach the process's one recorder. */
PROF_API const prof_tool *prof_tool_plugin(void);

#ifdef __cplusplus
}
#endif

#endif
