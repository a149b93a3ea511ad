/* Gives a measured kernel its GPU to itself.
 *
 * Counters and thread trace belong to the GPU, and not to a queue. So while either is on, each
 * dispatch takes a turn: its queue signals that it has come that far, and waits until the
 * serializer's thread lets it go. Measured kernels go one at a time, and the others together. A
 * queue that waits for something else holds no turn, so only kernels that wait for each other can
 * get stuck. They are let go after the timeout, and what was measured meanwhile is a loss.
 */
#ifndef PROF_SOURCES_HSA_PROFILING_SERIALIZER_H
#define PROF_SOURCES_HSA_PROFILING_SERIALIZER_H

#include "sources/hsa/code/kernels.h"
#include "sources/hsa/operations/queues.h"

/* The buffers of one GPU into which a dispatch is measured. They are read before the next. */
struct prof_hsa_instrument {
    _Atomic unsigned references;
    /* Each is called on one thread at a time. The first emits the results. */
    void (*read)(const struct prof_hsa_instrument *, size_t pass, const prof_dispatch *);
    void (*lose)(const struct prof_hsa_instrument *, size_t pass, const char *why);
    void (*destroy)(struct prof_hsa_instrument *);
};

void prof_hsa_instrument_release(struct prof_hsa_instrument *instrument);

enum {
    PROF_HSA_MAX_INSTRUMENTS = 2,
    PROF_HSA_MEASURING_PACKETS = 2,
    /* Three barriers, the dispatch, a marker for PC sampling, and the instruments' packets. */
    PROF_HSA_LONGEST_TURN = 5 + PROF_HSA_MAX_INSTRUMENTS * 2 * PROF_HSA_MEASURING_PACKETS
};

/* One instrument's part in one dispatch. It holds a reference. */
struct prof_hsa_measurement {
    struct prof_hsa_instrument *instrument; /* NULL if there is none */
    size_t pass;
    size_t before_count;
    size_t after_count;
    union hsa_packet before[PROF_HSA_MEASURING_PACKETS];
    union hsa_packet after[PROF_HSA_MEASURING_PACKETS];
};

/* These nest. The first call's timeout serves. False, with the reason, if there is no thread. The
 * last stop lets all kernels go, and counts the measurements that are left as lost. */
bool prof_hsa_serializer_start(uint64_t timeout_ns, struct prof_source_status *status);
void prof_hsa_serializer_stop(void);

extern _Atomic bool prof_hsa_serializes;

struct prof_hsa_turn_request {
    struct prof_hsa_queue *queue;
    struct prof_hsa_kernel *kernel;
    struct prof_hsa_operation *operation; /* NULL if it is not traced, and so not measured */
    hsa_handle dependency;                /* a signal that the dispatch itself waits for, or 0 */
    struct prof_hsa_measurement measurements[PROF_HSA_MAX_INSTRUMENTS];
};

/* Puts the packets of a turn around the `count` at `packets`, and returns the new count. Takes
 * over the measurements. */
size_t prof_hsa_take_turn(const struct prof_hsa_turn_request *request, union hsa_packet *packets,
                          size_t count);

/* Emits what has been measured, and returns how many turns are left. */
size_t prof_hsa_serializer_flush(void);

/* After a queue has been destroyed, or with NULL when the runtime shuts down. */
void prof_hsa_serializer_close(const struct prof_hsa_queue *closed);

#endif
