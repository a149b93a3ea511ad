/* For the files of this folder alone. */
#ifndef TESTS_HSA_HOST_OWNED_H
#define TESTS_HSA_HOST_OWNED_H

#include "gpus.h"

typedef hsa_status_t owned_destructor(uint64_t handle);

/** gpus_close() destroys these, the latest first. */
void gpus_own(owned_destructor *destroy, uint64_t handle);
void gpus_disown(uint64_t handle);

/** Room for a kernel's argument, which is used again after very many launches. */
struct job *gpus_next_argument(void);

#endif
