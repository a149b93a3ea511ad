#include "sources/threads/api.h"
#include "sources/threads/interpose.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
PROF_INTERPOSE(int, pthread_create,
               (pthread_t * thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                void *argument))
{
    const struct prof_threads_api *api = prof_interposed_api("threads");
    if (!api)
        return PROF_REAL(pthread_create)(thread, attributes, routine, argument);
    return api->create(PROF_REAL(pthread_create), thread, attributes, routine, argument);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
