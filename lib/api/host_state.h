/* No public call changes errno or is a cancellation point. */
#ifndef PROF_API_HOST_STATE_H
#define PROF_API_HOST_STATE_H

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
    return state;
}

static inline void restore_host_state(const struct host_state *state)
{
    pthread_setcancelstate(state->cancel_state, NULL);
    errno = state->saved_errno;
}

/* Until the end of the function. */
#define KEEP_HOST_STATE()                                                               \
    __attribute__((cleanup(restore_host_state), unused)) const struct host_state host = \
        save_host_state()

#endif
