/* Keeps an intercepted queue's hardware ring from filling, for ROCm 5.
 *
 * The program sees an intercepted queue as always empty, so it runs ahead of the device. When the
 * ring then fills, ROCm 5 aborts or reorders packets. The ring's state is hidden from tools, so an
 * empty packet now and then counts the device's progress, and the thread that launches waits as it
 * would have on a plain queue.
 */
#ifndef PROF_SOURCES_HSA_OPERATIONS_THROTTLE_H
#define PROF_SOURCES_HSA_OPERATIONS_THROTTLE_H

#include "sources/hsa/runtime/runtime.h"

/* Zeroed, it does nothing. */
struct prof_hsa_throttle {
    hsa_handle progress; /* goes down from 0 with each mark that the device passes */
    uint64_t ring_size;
    uint64_t interval;
    uint64_t written;
    uint64_t marks;
    struct prof_watchdog watchdog;
};

void prof_hsa_throttle_open(struct prof_hsa_throttle *throttle, uint32_t ring_size);
void prof_hsa_throttle_close(struct prof_hsa_throttle *throttle);

#define PROF_HSA_THROTTLE_EXTRA 3

/* Counts one or two packets. May add extra ones, and returns the new count. */
size_t prof_hsa_throttle_admit(struct prof_hsa_throttle *throttle, union hsa_packet *packets,
                               size_t count);

/* Waits until the ring has room for all that were admitted. */
void prof_hsa_throttle_wait(struct prof_hsa_throttle *throttle);

#endif
