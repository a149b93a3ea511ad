#include "capture/protocol.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/shm.h>

void *prof_segment_attach(uint64_t segment)
{
    void *memory = shmat((int)segment, NULL, 0);
    return (intptr_t)memory == -1 ? NULL : memory;
}

struct prof_hub *prof_hub_attach(const char *address)
{
    char *rest;
    uint64_t segment = strtoull(address, &rest, 10);
    /* On another node the number may be that of a stranger's segment. */
    struct prof_hub *hub = *rest == ':' ? prof_segment_attach(segment) : NULL;
    if (hub && hub->token != strtoull(rest + 1, NULL, 16)) {
        shmdt(hub);
        return NULL;
    }
    return hub;
}

bool prof_hub_has_recorder(struct prof_hub *hub)
{
    if (hub->is_gone)
        return false;
    int result = pthread_mutex_trylock(&hub->liveness);
    if (result == EBUSY)
        return true;
    hub->is_gone = true;
    if (result == EOWNERDEAD)
        pthread_mutex_consistent(&hub->liveness);
    pthread_mutex_unlock(&hub->liveness);
    return false;
}
