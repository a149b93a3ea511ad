/* Finding the MPI library that a call would have reached without prof. */
#ifndef PROF_ADAPTERS_MPI_ENTRY_LIBRARY_H
#define PROF_ADAPTERS_MPI_ENTRY_LIBRARY_H

#include "modules.h"

#include <prof/common.h>

/* A library that was opened without RTLD_GLOBAL, as by Python, is visible only through handles.
 * They are never closed, since the adapter keeps addresses in it. */
struct prof_mpi_library {
    /* Its PMPI_Comm_rank, which prof does not define; or MPI_Init, in a library of serial stubs
     * that has no PMPI names. NULL if there is no library. */
    const void *identity;
    void *front; /* the handle of what defines MPI_Init, which may be another tool */
    void *core;  /* the handle of what defines `identity`; NULL if all modules can see it */
};

struct prof_mpi_library prof_mpi_library_seen_by(struct prof_mpi_module caller);

/* Any MPI that is loaded, for a caller that sees none: one that got the address from elsewhere. */
struct prof_mpi_library prof_mpi_library_loaded(void);

/* The library's definition, or that of a tool in front of it. NULL if there is none. */
void *prof_mpi_library_symbol(const struct prof_mpi_library *library, const char *name);

/* The definition that follows this copy of the entry points, for an earlier copy that must pass it
 * by: a program that links the adapter may have it preloaded too. */
PROF_API void *prof_mpi_next_symbol(const char *name);

#endif
