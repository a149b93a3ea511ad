/* Under `prof run`, a program may name the very store that the launcher's session is writing. Its
 * session then borrows that one, so that no event is stored twice. */
#ifndef PROF_SESSION_LAUNCHER_STORE_H
#define PROF_SESSION_LAUNCHER_STORE_H

#include <prof/session.h>

/* The session that already writes `store` for the launcher, or NULL. Without the engine's lock. */
prof_session *prof_launcher_session_for(const char *store);

#endif
