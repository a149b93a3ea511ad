/* Whether malloc can be used, for a thread that a signal may have interrupted inside it. */
#ifndef PROF_BASE_ALLOCATOR_H
#define PROF_BASE_ALLOCATOR_H

#include "base/requests.h"

/* Has the two threads of isolation.h try it, and takes a quarter of a second if they hang. False
 * without them, and as soon as `awaited` is done, unless that is NULL. It takes no lock and
 * allocates nothing. For one thread at a time. */
bool prof_allocator_is_locked(struct prof_request *awaited);

/* In the child of a fork. */
void prof_allocator_forget(void);

#endif
