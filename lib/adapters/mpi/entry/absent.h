/* Hiding the entry points of functions that the program's MPI does not have.
 *
 * Code that serves several versions of MPI, such as mpi4py, asks whether a function exists, through
 * a weak reference or dlsym(). It must get the answer that it would without prof.
 */
#ifndef PROF_ADAPTERS_MPI_ENTRY_ABSENT_H
#define PROF_ADAPTERS_MPI_ENTRY_ABSENT_H

#include <stddef.h>

/* Later look-ups pass these functions by, and weak references to them become null. */
void prof_mpi_hide(void *const *functions, size_t count);

#endif
