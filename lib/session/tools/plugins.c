/* Loads the tools named in PROF_TOOLS. They are never unloaded. */
#include "base/module.h"
#include "base/sanitizers.h"
#include "session/tools/tools.h"

#include "base/error.h"
#include "base/text.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static int register_plugin(const char *path)
{
    void *library;
    PROF_CALL_HOST(library = prof_load_library(path, RTLD_NOW | RTLD_LOCAL));
    if (!library)
        return PROF_FAIL(ENOENT, "cannot load the plug-in %s: %s", path, prof_library_error());
    void *symbol = dlsym(library, "prof_tool_plugin");
    if (!symbol)
        return PROF_FAIL(ENOENT, "%s is no plug-in: it does not define prof_tool_plugin", path);
    const prof_tool *(*entry)(void);
    memcpy(&entry, &symbol, sizeof entry);
    const prof_tool *tool;
    PROF_CALL_HOST(tool = entry());
    int error = tool ? prof_local_tool_register(tool) : 0;
    return error ? PROF_FAIL(-error, "the plug-in %s: %s", path, prof_local_last_error()) : 0;
}

int prof_register_plugins(void)
{
    /* Like LD_PRELOAD, this must not steer a set-user-ID program. */
    const char *variable = secure_getenv("PROF_TOOLS");
    if (!variable)
        return 0;
    char *list = strdup(variable);
    if (!list) {
        prof_warn("out of memory: ignoring PROF_TOOLS");
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot read PROF_TOOLS");
    }
    int first_error = 0;
    char *rest = prof_trim(list);
    for (char *item; (item = strsep(&rest, ":,;\n"));) {
        const char *path = prof_trim(item);
        int error = *path ? register_plugin(path) : 0;
        if (error)
            prof_warn("PROF_TOOLS: %s", prof_local_last_error());
        first_error = first_error ? first_error : error;
    }
    free(list);
    return first_error;
}
