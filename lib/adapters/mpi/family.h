/* mpi.h, for code that is compiled once for each family of MPI. See adapter.h. */
#ifndef PROF_ADAPTERS_MPI_FAMILY_H
#define PROF_ADAPTERS_MPI_FAMILY_H

#include "adapter.h"

#include <mpi.h>
#include <stdbool.h>

#define TEXT_OF(name) TEXT_OF_EXPANDED(name)
#define TEXT_OF_EXPANDED(name) #name
#define JOIN(first, second) JOIN_EXPANDED(first, second)
#define JOIN_EXPANDED(first, second) first##second

/* Follows the declaration of anything that is not static, and gives each copy its own symbol. */
#define PER_FAMILY(name)                                            \
    __asm__("prof_mpi_" TEXT_OF(PROF_MPI_FAMILY) "_" TEXT_OF(name)) \
        __attribute__((visibility("hidden")))

/* A function of the program's MPI, as in PMPI(Comm_rank)(comm, &rank). */
#define PMPI(name) ((__typeof__(PMPI_##name) *)prof_mpi_symbols.functions[PROF_MPI_##name])

#ifdef OPEN_MPI
/* Its predefined handles would otherwise refer to its library's symbols. */
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, object) ((type)prof_mpi_symbols.objects[PROF_MPI_##object])
#endif

/* The MPI that runs may have sessions though this mpi.h has none. Every MPI gives all of its
 * handles to such objects one size. */
typedef MPI_Comm prof_mpi_session;

/* Whether a handle is worth asking MPI about before MPI has checked it: a question about a bad one
 * would raise an error that the program has not made. `null` is the null handle of its type. */
#ifdef MPICH
/* Bits 26 to 29 hold the type, and bits 30 and 31 are zero in a null handle. */
#define IS_PLAUSIBLE(handle, null) \
    ((unsigned)(handle) >> 30 != 0 && (((unsigned)(handle) ^ (unsigned)(null)) >> 26 & 15) == 0)
#else
/* Open MPI's Fortran bindings give a null pointer for a number that they do not know. */
#define IS_PLAUSIBLE(handle, null) ((handle) && (handle) != (null))
#endif

#endif
