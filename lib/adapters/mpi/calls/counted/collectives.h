/* What the collectives over all members share with those over neighbours. */
#ifndef PROF_ADAPTERS_MPI_CALLS_COUNTED_COLLECTIVES_H
#define PROF_ADAPTERS_MPI_CALLS_COUNTED_COLLECTIVES_H

#include "../stand_in.h"

/* One of a call's buffers, as blocks: one for each peer. */
struct blocks {
    count_type count;
    const count_type *counts; /* if they differ */
    MPI_Datatype type;
    const MPI_Datatype *types; /* if they differ */
};

#define EVEN(count, type) ((struct blocks){count, NULL, type, NULL})
#define VARIED(counts, type) ((struct blocks){0, counts, type, NULL})
#define MIXED(counts, types) ((struct blocks){0, counts, MPI_DATATYPE_NULL, types})

static inline uint64_t bytes_of_one(struct blocks blocks, int index)
{
    return prof_mpi_bytes(blocks.counts ? blocks.counts[index] : blocks.count,
                          blocks.types ? blocks.types[index] : blocks.type);
}

/* The three forms of a collective. `look` is an expression of the parameters. */
#define COLLECTIVE(name, non_blocking_name, parameters, arguments, look) \
    BLOCKING(name, parameters, arguments, look)                          \
    NON_BLOCKING(non_blocking_name, parameters, arguments, look)         \
    PERSISTENT(name##_init, AND(parameters, MPI_Info info), AND(arguments, info), look)

#define EVEN_PARAMETERS                                                                    \
    (const void *from, count_type count, MPI_Datatype type, void *to, count_type to_count, \
     MPI_Datatype to_type)
#define EVEN_ARGUMENTS (from, count, type, to, to_count, to_type)

#define GATHERV_PARAMETERS                                            \
    (const void *from, count_type count, MPI_Datatype type, void *to, \
     const count_type to_counts[], const offset_type to_offsets[], MPI_Datatype to_type)
#define GATHERV_ARGUMENTS (from, count, type, to, to_counts, to_offsets, to_type)

#define ALLTOALLV_PARAMETERS                                                                       \
    (const void *from, const count_type counts[], const offset_type offsets[], MPI_Datatype type,  \
     void *to, const count_type to_counts[], const offset_type to_offsets[], MPI_Datatype to_type, \
     MPI_Comm comm)
#define ALLTOALLV_ARGUMENTS (from, counts, offsets, type, to, to_counts, to_offsets, to_type, comm)

#define ALLTOALLW_PARAMETERS(place_type)                                      \
    (const void *from, const count_type counts[], const place_type offsets[], \
     const MPI_Datatype types[], void *to, const count_type to_counts[],      \
     const place_type to_offsets[], const MPI_Datatype to_types[], MPI_Comm comm)
#define ALLTOALLW_ARGUMENTS \
    (from, counts, offsets, types, to, to_counts, to_offsets, to_types, comm)

#endif
