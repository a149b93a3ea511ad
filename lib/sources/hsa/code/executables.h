/* The code that the program has loaded. Large programs have 100,000 kernels, so until a session
 * needs more, only the executables' handles are kept. */
#ifndef PROF_SOURCES_HSA_CODE_EXECUTABLES_H
#define PROF_SOURCES_HSA_CODE_EXECUTABLES_H

#include <prof/gpu.h>

enum prof_hsa_code_detail {
    PROF_HSA_HANDLES,
    PROF_HSA_SYMBOLS,
    PROF_HSA_IMAGES
};

/* For what is loaded now and later. */
void prof_hsa_executables_set_detail(enum prof_hsa_code_detail detail);

/* Between the lock and the unlock no code is unloaded, and records may be emitted. */
void prof_hsa_executables_lock(void);
void prof_hsa_executables_unlock(void);

/* Under that lock: the one that holds the address, or NULL. */
struct prof_hsa_code_object *prof_hsa_executables_find(uint64_t address);

/* Under that lock. An address outside all code, as in the runtime's own, is left as the offset. */
void prof_hsa_executables_locate(uint64_t address, prof_pc_sample *sample);

void prof_hsa_executables_hook(void);

/* When the runtime shuts down. */
void prof_hsa_executables_clear(void);

#endif
