/* What the source "mpi" offers to the public functions. */
#ifndef PROF_SOURCES_RUNTIMES_MPI_H
#define PROF_SOURCES_RUNTIMES_MPI_H

#include <stdbool.h>

struct prof_mpi_api {
    bool (*measures_clocks)(void);
};

#endif
