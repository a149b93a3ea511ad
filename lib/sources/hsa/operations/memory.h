/* The hooks for asynchronous copies, and for allocations. */
#ifndef PROF_SOURCES_HSA_OPERATIONS_MEMORY_H
#define PROF_SOURCES_HSA_OPERATIONS_MEMORY_H

void prof_hsa_copies_hook(void);
void prof_hsa_allocations_hook(void);

/* When the runtime shuts down. */
void prof_hsa_allocations_clear(void);

#endif
