/* No public call changes errno, is a cancellation point, or alarms the host's sanitizer. */
#ifndef PROF_API_HOST_STATE_H
#define PROF_API_HOST_STATE_H

#include "base/sanitizers.h"

#include <errno.h>
#include <pthread.h>

struct host_state {
    int saved_errno;
    int cancel_state;
};

static inline struct host_state save_host_state(void)
{
    struct host_state state = {.saved_errno = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state.cancel_state);
    prof_sanitizer_enter();
    return state;
}

static inline void restore_host_state(const struct host_state *state)
{
    prof_sanitizer_leave();
    pthread_setcancelstate(state->cancel_state, NULL);
    errno = state->saved_errno;
}

/* Until the end of the function. */
#define KEEP_HOST_STATE()                                                               \
    __attribute__((cleanup(restore_host_state), unused)) const struct host_state host = \
        save_host_state()

#endif
