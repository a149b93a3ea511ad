/* The hooks for asynchronous copies, and for allocations. */
#ifndef PROF_SOURCES_HSA_OPERATIONS_MEMORY_H
#define PROF_SOURCES_HSA_OPERATIONS_MEMORY_H

#include <stdbool.h>
#include <stdint.h>

void prof_hsa_copies_hook(void);
void prof_hsa_allocations_hook(void);

/* Whether the program has fine-grained memory on that GPU. It gets no more until the unlock. */
bool prof_hsa_fine_memory_lock(uint32_t agent);
void prof_hsa_fine_memory_unlock(void);

/* When the runtime shuts down. */
void prof_hsa_allocations_clear(void);

#endif
