/* This process as a client of `prof run`'s recorder. It takes no thread, descriptor or signal, and
 * has nothing to do at exit. If the recorder dies or stays silent, the client stops recording. */
#ifndef PROF_CAPTURE_CLIENT_H
#define PROF_CAPTURE_CLIENT_H

#include "capture/protocol.h"

#include <prof/record.h>

/* Whether the process was started under `prof run`. */
bool prof_client_is_expected(void);

/* False in the child of a vfork, which would connect its parent's memory in its own name. */
bool prof_client_may_connect(void);

/* Says hello, and sends the names so far. False, after a warning, if the recorder is out of reach.
 * Call on one thread at a time. */
bool prof_client_connect(void);

/* NULL unless connected. The memory stays mapped for ever. */
struct prof_link *prof_client_link(void);

/* Sends `request`, and overwrites it with the answer. A tid of 0 is the caller's. Fails with a
 * message: -ENOTCONN without a recorder. */
int prof_client_ask(struct prof_mail *mail);

/* Both return once the recorder can read it, even if the process is killed. Without a connection
 * they do nothing. The record must have interned names. */
void prof_client_send_names(void);
void prof_client_describe(const prof_record *description);

/* Tells the recorder that sources run inside this process, and so report their own state. */
void prof_client_note_inside_session(void);

/* The calling thread's ring, or NULL. */
struct prof_shared_ring *prof_client_map_ring(void);
void prof_client_unmap_ring(struct prof_shared_ring *shared);

/* The calling thread's ring is now in the file `path`, or with NULL, in shared memory again. */
void prof_client_move_ring(const char *path);

/* Asks for the ring to be drained. False if the recorder has gone. */
bool prof_client_notice(struct prof_shared_ring *shared);

/* For fork. The child is no client until it connects itself. */
void prof_client_lock(void);
void prof_client_unlock(bool in_child);

#endif
