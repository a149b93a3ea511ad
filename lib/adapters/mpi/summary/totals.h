/* The calls and time of each region name in this process. */
#ifndef PROF_ADAPTERS_MPI_SUMMARY_TOTALS_H
#define PROF_ADAPTERS_MPI_SUMMARY_TOTALS_H

#include "base/string_pool.h"

#include <prof/record.h>

#include <stdbool.h>

struct prof_mpi_total {
    const char *name;
    uint64_t calls;
    uint64_t ns;
};

/* Starts as all zero. */
struct prof_mpi_totals {
    struct prof_strings names;
    struct prof_list by_index; /* of struct prof_mpi_total, in the order of `names` */
    struct prof_list by_site;  /* the numbers of their names */
    struct prof_list threads;
};

/* Regions must come as a buffer gets them. False if there is no memory. */
bool prof_mpi_totals_add(struct prof_mpi_totals *totals, const prof_region *region);

static inline const struct prof_mpi_total *prof_mpi_total_at(const struct prof_mpi_totals *totals,
                                                             uint32_t index)
{
    return (const struct prof_mpi_total *)totals->by_index.items + index;
}

void prof_mpi_totals_free(struct prof_mpi_totals *totals);

#endif
