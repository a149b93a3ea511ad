#include "session/launcher_store.h"

#include "session/engine.h"
#include "session/store_sink.h"

#include <limits.h>
#include <stdlib.h>

prof_session *prof_launcher_session_for(const char *store)
{
    const char *launchers_store = getenv("PROF_RUN_STORE");
    char theirs[PATH_MAX];
    char ours[PATH_MAX];
    if (!launchers_store || !realpath(launchers_store, theirs) || !realpath(store, ours) ||
        strcmp(theirs, ours) != 0)
        return NULL;

    size_t length = strlen(ours);
    uint64_t oldest = 0;
    prof_engine_lock();
    for (const struct prof_session_state *session = prof_engine.sessions; session;
         session = session->next) {
        const char *part = session->store ? prof_store_sink_directory(session->store) : "";
        if (session->phase == PROF_PHASE_STARTED && strncmp(part, ours, length) == 0 &&
            part[length] == '/')
            oldest = session->handle;
    }
    prof_engine_unlock();
    return (prof_session *)(uintptr_t)oldest;
}
