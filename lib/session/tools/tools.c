#include "session/tools/tools.h"

#include "base/error.h"
#include "base/sanitizers.h"
#include "base/sized.h"
#include "session/engine/engine.h"
#include "session/process.h"
#include "session/registered.h"
#include "session/session.h"
#include "session/sinks/callback_thread.h"

#include <stdlib.h>

/* Other threads wait for the tools to start, so as not to slip their first events past them. But
 * a tool's `initialize` might be waiting for one of those threads. */
#define START_TIMEOUT (2 * PROF_SECOND)
#define FINALIZE_TIMEOUT (30 * PROF_SECOND)

enum tool_phase {
    TOOL_WAITING,
    TOOL_INITIALIZING,
    TOOL_RUNNING,
    TOOL_FINALIZING
};

struct tool {
    struct tool *next;
    prof_tool callbacks;
    enum tool_phase phase;
    bool wants_to_end;
    uint64_t start_order;
    pthread_t finalizer;
    char name[];
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct prof_event changed;
static struct tool *tools; /* by falling priority, then in order of registration */
static uint64_t tools_started;
static enum {
    NOT_STARTED,
    STARTING,
    STARTED
} start_phase;

static PROF_THREAD_LOCAL struct tool *initializing;
static PROF_THREAD_LOCAL bool is_starting_tools;

const void *prof_initializing_tool(void)
{
    return initializing;
}

static bool is_owned_by(const struct prof_session_state *session, const void *tool)
{
    return session->owner == tool;
}

/* Without the lock: what comes before a tool's `finalize`, the call, and what comes after it. */
static void silence(const struct tool *tool)
{
    prof_sessions_apply(is_owned_by, tool, prof_local_session_stop);
    prof_buffers_destroy_owned(tool);
}

void prof_tool_run_finalize(const void *opaque)
{
    const struct tool *tool = opaque;
    if (tool->callbacks.finalize)
        PROF_CALL_HOST(tool->callbacks.finalize(tool->callbacks.user));
}

static void dismantle(const struct tool *tool)
{
    prof_sessions_apply(is_owned_by, tool, prof_local_session_destroy);
    prof_callback_threads_destroy_owned(tool);
}

static void unlist(const struct tool *tool)
{
    struct tool **link = &tools;
    while (*link && *link != tool)
        link = &(*link)->next;
    if (*link)
        *link = tool->next;
    prof_event_wake_all(&changed);
}

/* With the lock, which it lets go of meanwhile. */
static void remove_tool(struct tool *tool, bool finalizes)
{
    tool->phase = TOOL_FINALIZING;
    tool->finalizer = pthread_self();
    prof_unlock(&mutex);
    silence(tool);
    if (finalizes)
        prof_tool_run_finalize(tool);
    dismantle(tool);
    prof_lock(&mutex);
    unlist(tool);
    free(tool);
}

/* With the lock, which it lets go of meanwhile. */
static int initialize(struct tool *tool)
{
    tool->phase = TOOL_INITIALIZING;
    prof_unlock(&mutex);
    struct tool *outer = initializing;
    initializing = tool;
    int result;
    PROF_CALL_HOST(result = tool->callbacks.initialize(PROF_VERSION, tool->callbacks.user));
    initializing = outer;
    prof_process_renew_exit_watch();
    int error = 0;
    if (result && result != PROF_TOOL_DECLINE) {
        error = PROF_FAIL_SYSTEM(result < 0 ? -result : EINVAL, "the tool %s failed to start",
                                 tool->name);
        prof_warn("%s", prof_local_last_error());
    }
    prof_lock(&mutex);
    tool->phase = TOOL_RUNNING;
    tool->start_order = ++tools_started;
    if (result || tool->wants_to_end)
        remove_tool(tool, !result);
    return error;
}

static struct tool *find(const char *name)
{
    struct tool *tool = tools;
    while (tool && strcmp(tool->name, name) != 0)
        tool = tool->next;
    return tool;
}

static int read_tool(const prof_tool *given, prof_tool *own)
{
    /* The version first: it explains a struct that is too new better than its size does. */
    if (given && given->size >= offsetof(prof_tool, priority) && given->version > PROF_VERSION)
        return PROF_FAIL(ENOTSUP, "the tool %s needs prof %u.%u.%u, but this is version %d.%d.%d",
                         given->name ? given->name : "without a name", given->version / 1000000,
                         given->version / 1000 % 1000, given->version % 1000, PROF_VERSION_MAJOR,
                         PROF_VERSION_MINOR, PROF_VERSION_PATCH);
    int error = prof_sized_read(own, sizeof *own, given, "prof_tool");
    if (!error && (!own->name || !*own->name || !own->initialize))
        return PROF_FAIL(EINVAL, "a tool needs a name and an initialize function");
    if (!error && prof_is_in_callback())
        return PROF_FAIL(EDEADLK, "a callback cannot register a tool");
    return error ? error : prof_refuse_in_source("register a tool");
}

int prof_local_tool_register(const prof_tool *given)
{
    prof_tool own;
    int error = read_tool(given, &own);
    if (error)
        return error;
    prof_process_prepare();
    size_t name_size = strlen(own.name) + 1;
    struct tool *tool = calloc(1, sizeof *tool + name_size);
    if (!tool)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot register the tool %s", own.name);
    tool->callbacks = own;
    memcpy(tool->name, own.name, name_size);

    prof_lock(&mutex);
    if (find(own.name)) {
        error = PROF_FAIL(EEXIST, "there is already a tool named %s", own.name);
        free(tool);
    } else {
        struct tool **link = &tools;
        while (*link && (*link)->callbacks.priority >= own.priority)
            link = &(*link)->next;
        tool->next = *link;
        *link = tool;
        if (start_phase == STARTED)
            error = initialize(tool);
    }
    prof_unlock(&mutex);
    return error;
}

static int start_all(void)
{
    is_starting_tools = true;
    start_phase = STARTING;
    prof_unlock(&mutex);
    int error = prof_register_plugins();
    prof_lock(&mutex);
    for (struct tool *tool = tools; tool;) {
        if (tool->phase != TOOL_WAITING) {
            tool = tool->next;
            continue;
        }
        int result = initialize(tool);
        error = error ? error : result;
        tool = tools;
    }
    start_phase = STARTED;
    is_starting_tools = false;
    prof_capture_enable(PROF_ENABLED_FOR_TOOLS, false);
    prof_event_wake_all(&changed);
    return error;
}

int prof_local_tools_start(void)
{
    if (is_starting_tools || prof_is_own_thread() || prof_is_in_source() ||
        !prof_capture_is_enabled(PROF_ENABLED_FOR_TOOLS))
        return 0;
    prof_lock(&mutex);
    int error = start_phase == NOT_STARTED ? start_all() : 0;
    struct prof_watchdog watchdog = {.timeout_ns = START_TIMEOUT};
    while (start_phase != STARTED && prof_watchdog_wait(&watchdog, tools_started, &changed, &mutex))
        continue;
    /* Having waited once in vain, nobody should wait again. */
    prof_capture_enable(PROF_ENABLED_FOR_TOOLS, false);
    prof_unlock(&mutex);
    return error;
}

void prof_tools_start_implicitly(void)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    prof_sanitizer_enter();
    prof_local_tools_start();
    prof_sanitizer_leave();
    pthread_setcancelstate(cancel_state, NULL);
}

static void finalize_in_background(void *tool)
{
    prof_lock(&mutex);
    remove_tool(tool, true);
    prof_unlock(&mutex);
}

/* Stopping the tool's sessions waits for callbacks, so a callback must leave it to a thread. */
static int finalize_soon(struct tool *tool)
{
    int error = prof_spawn(&tool->finalizer, "prof-finalize", finalize_in_background, tool);
    if (error)
        return error;
    pthread_detach(tool->finalizer);
    tool->phase = TOOL_FINALIZING;
    return 0;
}

int prof_local_tool_finalize(const char *name)
{
    if (!name)
        return PROF_FAIL(EINVAL, "the tool's name is NULL");
    if (prof_refuse_in_source("end a tool"))
        return -EDEADLK;
    int error = 0;
    prof_lock(&mutex);
    struct tool *tool = find(name);
    if (!tool || tool->phase == TOOL_WAITING || tool->phase == TOOL_FINALIZING)
        error = PROF_FAIL(ENOENT, "no tool named %s is running", name);
    else if (tool->phase == TOOL_INITIALIZING)
        tool->wants_to_end = true;
    else if (prof_is_in_callback())
        error = finalize_soon(tool);
    else
        remove_tool(tool, true);
    prof_unlock(&mutex);
    return error;
}

/* With the lock. It waits for the tools that other threads are ending. */
static struct tool *newest_running(pthread_t finalizer)
{
    struct prof_watchdog watchdog = {.timeout_ns = FINALIZE_TIMEOUT};
    for (;;) {
        struct tool *newest = NULL;
        bool is_ending_elsewhere = false;
        for (struct tool *tool = tools; tool; tool = tool->next) {
            if (tool->phase == TOOL_RUNNING && (!newest || tool->start_order > newest->start_order))
                newest = tool;
            is_ending_elsewhere |=
                tool->phase == TOOL_FINALIZING && !pthread_equal(tool->finalizer, finalizer);
        }
        if (newest || !is_ending_elsewhere || !prof_watchdog_wait(&watchdog, 0, &changed, &mutex))
            return newest;
    }
}

void prof_tools_end_next(struct prof_tool_ending *ending)
{
    /* They are kept, since this may be the exiting thread, which must not free. */
    static struct tool *volatile ended;
    struct tool *tool = ending->tool;
    if (tool)
        dismantle(tool);
    prof_lock(&mutex);
    if (tool) {
        unlist(tool);
        tool->next = ended;
        ended = tool;
    }
    tool = newest_running(ending->finalizer);
    if (tool) {
        tool->phase = TOOL_FINALIZING;
        tool->finalizer = ending->finalizer;
    }
    prof_unlock(&mutex);
    if (tool)
        silence(tool);
    ending->tool = tool;
}

void prof_tools_lock(void)
{
    prof_lock(&mutex);
}

void prof_tools_unlock(bool in_child)
{
    /* Tools that have not started yet may still do so in the child. */
    if (in_child && start_phase != NOT_STARTED) {
        static struct tool *volatile inherited;
        if (!inherited)
            inherited = tools;
        tools = NULL;
        start_phase = STARTED;
        prof_capture_enable(PROF_ENABLED_FOR_TOOLS, false);
    }
    prof_unlock(&mutex);
}
