/* What the entry points share with the adapters.
 *
 * MPIs differ in their handles and constants, so the code that looks at arguments (calls/, clocks/,
 * state/) is compiled once for each family of MPI. Each copy is an adapter. None refers to a symbol
 * of MPI, so all fit into one library that links no MPI. The entry points (entry/) find the
 * program's MPI at its first call, and pass the calls to the adapter that fits.
 */
#ifndef PROF_ADAPTERS_MPI_ADAPTER_H
#define PROF_ADAPTERS_MPI_ADAPTER_H

#include "functions.h"

#include <prof/source.h>

#define PROF_MPI_SOURCE "mpi"
#define PROF_MPI_ALIGN_SETTING "mpi-align"

/* Says why some calls or messages are missing from the store. */
static inline void prof_mpi_report_gap(const char *reason, const char *remedy)
{
    prof_source_set_state(PROF_MPI_SOURCE, PROF_SOURCE_DEGRADED, reason, remedy);
}

struct prof_mpi_table;

struct prof_mpi_adapter {
    const char *family;
    /* The adapter fits an MPI that defines this symbol. If it is NULL, only the library at `path`
     * fits. */
    const char *symbol;
    const char *path;

    void *stand_ins[PROF_MPI_RECORDED_COUNT];
    /* For the calls of PROF_MPI_FREEING that are not to be recorded. The others are NULL. */
    void *unrecorded[PROF_MPI_RECORDED_COUNT];

    int (*align_clocks)(void);
    /* See summary/reduction.h. */
    int (*reducing_rank)(int communicator);
    int (*reduce_tables)(int communicator, int error, struct prof_mpi_table **table);
};

/* The program's MPI. It is filled in before any function of an adapter is called. */
extern struct prof_mpi_symbols {
    void *functions[PROF_MPI_FUNCTION_COUNT]; /* by their PMPI names; NULL for one that it lacks */
    void *objects[PROF_MPI_OBJECT_COUNT];
} prof_mpi_symbols __attribute__((visibility("hidden")));

#endif
