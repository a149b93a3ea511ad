/* Running totals of what never reached a ring, kept apart by all that a buffer can filter on.
 * Any thread may add and read. Zeroed, it is empty. */
#ifndef PROF_CAPTURE_LOSS_COUNTS_H
#define PROF_CAPTURE_LOSS_COUNTS_H

#include <prof/record.h>

#include <stdatomic.h>

/* When nearly all are taken, further losses keep only their cause. */
#define PROF_LOSS_CELLS 64

struct prof_loss_key {
    uint32_t category; /* a name's id */
    uint16_t agent;
    uint8_t kind;
    uint8_t cause;
};

struct prof_loss_counts {
    _Atomic uint64_t version; /* grows after any count has */
    _Atomic uint64_t keys[PROF_LOSS_CELLS];
    _Atomic uint64_t counts[PROF_LOSS_CELLS];
};

void prof_loss_counts_add(struct prof_loss_counts *losses, struct prof_loss_key key);
struct prof_loss_key prof_loss_counts_key(const struct prof_loss_counts *losses, int cell);

/* A record of `count` of the losses in a cell, noticed now. */
prof_loss prof_loss_counts_record(const struct prof_loss_counts *losses, int cell, uint32_t thread,
                                  uint64_t count);

#endif
