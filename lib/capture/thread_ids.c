#include "capture/thread_ids.h"

#include "base/map.h"
#include "capture/client.h"

#include <errno.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct prof_map id_by_tid;
static uint32_t last_id;

/* The recorder sees every thread from outside, and may have given this one an id already. */
static uint32_t new_id(uint32_t tid)
{
    struct prof_mail mail = {.type = PROF_MAIL_THREAD_ID, .tid = tid};
    if (!prof_client_link() || prof_client_ask(&mail) == -ENOTCONN)
        return ++last_id;
    uint32_t id = mail.error ? 0 : (uint32_t)mail.numbers[0];
    last_id = id > last_id ? id : last_id;
    return id;
}

uint32_t prof_capture_thread_id(uint32_t tid)
{
    int saved_errno = errno;
    prof_lock(&mutex);
    uint32_t id = (uint32_t)prof_map_get(&id_by_tid, tid);
    if (!id && (id = new_id(tid)) && !prof_map_set(&id_by_tid, tid, id))
        id = 0;
    prof_unlock(&mutex);
    errno = saved_errno;
    return id;
}

void prof_capture_release_thread_id(uint32_t tid, uint32_t id)
{
    prof_lock(&mutex);
    if (prof_map_get(&id_by_tid, tid) == id)
        prof_map_remove(&id_by_tid, tid);
    prof_unlock(&mutex);
}

void prof_thread_ids_rebind(uint32_t tid, uint32_t id)
{
    prof_lock(&mutex);
    prof_map_set(&id_by_tid, tid, id);
    prof_unlock(&mutex);
}

void prof_thread_ids_lock(void)
{
    prof_lock(&mutex);
}

void prof_thread_ids_unlock(bool in_child)
{
    if (in_child)
        prof_map_free(&id_by_tid);
    prof_unlock(&mutex);
}
