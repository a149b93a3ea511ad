/* Sessions in a process that `prof run` records from outside.
 *
 * A session on another store simply gets its own copy of each record. One on the recorder's store
 * must not store anything twice. It borrows the recorder's part, unless it wants its records stored
 * in another way. Then it writes a part itself, and the recorder leaves that time out.
 *
 * Call without the engine's lock, unless noted.
 */
#ifndef PROF_SESSION_OUTSIDE_H
#define PROF_SESSION_OUTSIDE_H

#include "capture/protocol.h"
#include "session/settings/settings.h"

enum prof_store_role {
    PROF_STORE_IS_SEPARATE,
    PROF_STORE_IS_BORROWED,
    PROF_STORE_TAKES_OVER
};

/* Connects to the recorder, if there is one and that has not been tried. */
void prof_outside_connect(void);

enum prof_store_role prof_outside_role(const char *store, const struct prof_settings *settings);

/* Before a session starts. */
void prof_outside_make_way(const prof_session *session, enum prof_store_role role,
                           const struct prof_settings *settings);

/* With or without the lock: the recorder leaves out what begins in this time. */
void prof_outside_leave_out(uint64_t from_ns, uint64_t until_ns);

/* The public calls, for a session that borrows. Each fails with a message. */
int prof_outside_flush(void);
int prof_outside_pin(uint64_t from_ns, uint64_t to_ns);
int prof_outside_stats(prof_stats *stats);

/* For fork. */
void prof_outside_lock(void);
void prof_outside_unlock(bool in_child);

#endif
