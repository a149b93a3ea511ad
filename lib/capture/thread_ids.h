/* Ids for threads, agreed on between a thread itself and samplers that know it only by its tid. */
#ifndef PROF_CAPTURE_THREAD_IDS_H
#define PROF_CAPTURE_THREAD_IDS_H

#include "capture/emit.h"

/* For fork. The child's threads have other tids. */
void prof_thread_ids_lock(void);
void prof_thread_ids_unlock(bool in_child);

/* Makes `tid` known under an id that it already has. */
void prof_thread_ids_rebind(uint32_t tid, uint32_t id);

#endif
