/* A traced dispatch or copy, with the pooled signal in which the device leaves its times.
 *
 * That signal takes the place of the program's own, which is completed some other way. If the
 * program then asks the runtime for the times in its own, it gets those in the stand-in.
 */
#ifndef PROF_SOURCES_HSA_OPERATIONS_OPERATION_H
#define PROF_SOURCES_HSA_OPERATIONS_OPERATION_H

#include "sources/hsa/runtime/agents.h"

struct prof_hsa_operation {
    struct prof_hsa_operation *next; /* among the pending ones, or in the pool */
    hsa_handle signal;
    uint32_t references; /* under the pool's lock */
    uint32_t pool_generation;

    hsa_handle own_signal; /* the program's, or 0 */
    const struct prof_hsa_agent *agent;
    struct prof_hsa_sighting *sighting;
    bool is_reported;
    union {
        prof_record header;
        prof_dispatch dispatch;
        prof_copy copy;
    } record;
};

/* One reference to an operation whose record has that kind and nothing else, and whose signal is 1.
 * If there is none to be had, counts the loss and returns NULL. */
struct prof_hsa_operation *prof_hsa_operation_take(uint16_t kind,
                                                   const struct prof_hsa_agent *agent);
void prof_hsa_operation_retain(struct prof_hsa_operation *operation);

/* The device must be done with its signal by the last of these. */
void prof_hsa_operation_release(struct prof_hsa_operation *operation);

/* Instead of a release, for one that the device may never finish: its signal is not used again. */
void prof_hsa_operation_abandon(struct prof_hsa_operation *operation);

static inline bool prof_hsa_operation_has_ended(const struct prof_hsa_operation *operation)
{
    /* Acquire pairs with the device's release of the signal, which follows its times. */
    return atomic_load_explicit(&prof_hsa_signal_block(operation->signal)->value,
                                memory_order_acquire) < 1;
}

/* The program uses `own_signal` anew, and from now on its times are in `stand_in`, or with NULL in
 * the signal itself. */
void prof_hsa_redirect_times(hsa_handle own_signal, struct prof_hsa_operation *stand_in);

/* Passes the change in an operation's signal on to the program's, from the host. */
void prof_hsa_operation_complete(const struct prof_hsa_operation *operation, int64_t value);

void prof_hsa_operations_hook(void);

/* When the runtime shuts down. */
void prof_hsa_operations_clear(void);

#endif
