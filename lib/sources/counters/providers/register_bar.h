/* The BAR that holds an AMD GPU's registers, mapped through libpciaccess, which is opened when it
 * is first needed. */
#ifndef PROF_SOURCES_COUNTERS_PROVIDERS_REGISTER_BAR_H
#define PROF_SOURCES_COUNTERS_PROVIDERS_REGISTER_BAR_H

#include "sources/counters/pci.h"

struct prof_register_bar {
    struct prof_pci_slot slot;
    void *memory;
    size_t size;
    int lock;
};

/* Sets the counter's reason and remedy if mapping is bound to fail. It maps nothing. */
void prof_register_bar_check(struct prof_pci_slot slot, prof_counter_spec *counter);

/* -EBUSY if a session of any process has it: two would spoil each other's accesses. Fails with a
 * message. Only for the sampler's thread, since libpciaccess has no locks. */
int prof_register_bar_map(struct prof_pci_slot slot, struct prof_register_bar *bar);
void prof_register_bar_unmap(const struct prof_register_bar *bar);

#endif
