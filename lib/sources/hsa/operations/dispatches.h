/* Rewrites the packets of an intercepted queue.
 *
 * A traced dispatch gets a pooled signal. If it had one of its own, a barrier packet that carries
 * that one follows. So it is still the device that completes the program's signal, in the queue's
 * order, and a program waits for a thread of prof's only while kernels are measured (serializer.h).
 */
#ifndef PROF_SOURCES_HSA_OPERATIONS_DISPATCHES_H
#define PROF_SOURCES_HSA_OPERATIONS_DISPATCHES_H

#include "sources/hsa/runtime/abi.h"

/* `data` is the prof_hsa_queue. The runtime calls it on one thread at a time for each queue. */
hsa_packet_handler prof_hsa_on_packets;

#endif
