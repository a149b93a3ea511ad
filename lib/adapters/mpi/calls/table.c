/* This family's adapter, as the entry points see it. */
#include "../clocks/clocks.h"
#include "../summary/reduction.h"

/* Each is defined with its own parameters, by STAND_IN. */
#define DECLARE_STAND_IN(name, arity) void take_##name(void) PER_FAMILY(take_##name);
#define DECLARE_UNRECORDED(name, arity) void pass_##name(void) PER_FAMILY(pass_##name);
PROF_MPI_RECORDED(DECLARE_STAND_IN)
PROF_MPI_FREEING(DECLARE_UNRECORDED)

#define STAND_IN_ENTRY(name, arity) [PROF_MPI_##name] = take_##name,
#define UNRECORDED_ENTRY(name, arity) [PROF_MPI_##name] = pass_##name,

/* The symbols are ones that mpi.h refers to, so every MPI with the same binary interface has them.
 */
const struct prof_mpi_adapter prof_mpi_adapter PER_FAMILY(adapter) = {
#if defined(OPEN_MPI)
    .family = "Open MPI",
    .symbol = "OMPI_C_MPI_COMM_DUP_FN",
#elif defined(MPICH)
    .family = "MPICH",
    .symbol = "MPIR_Dup_fn",
#else
    .family = PROF_MPI_LIBRARY,
    .path = PROF_MPI_LIBRARY,
#endif
    .stand_ins = {PROF_MPI_RECORDED(STAND_IN_ENTRY)},
    .unrecorded = {PROF_MPI_FREEING(UNRECORDED_ENTRY)},
    .align_clocks = prof_mpi_clocks_align,
    .reducing_rank = prof_mpi_reducing_rank,
    .reduce_tables = prof_mpi_reduce_tables};
