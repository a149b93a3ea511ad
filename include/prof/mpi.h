/* For programs that link the MPI adapter: prof::mpi in CMake, or prof-mpi for pkg-config.
 *
 * Recording MPI calls needs nothing from here. These calls do not set prof_last_error().
 */
#ifndef PROF_MPI_H
#define PROF_MPI_H

#include <prof/session.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Under `mpi-align on`, measures the ranks' clocks against rank 0's now. The adapter does so by
 *  itself in MPI_Init and MPI_Finalize: call this before you stop a session earlier than that.
 *  Without that setting it does nothing, and the clocks are aligned when the store is read.
 *
 *  Collective over MPI_COMM_WORLD. -EINVAL before MPI_Init or after MPI_Finalize, and -ENOTSUP if
 *  prof was not built for this MPI. */
PROF_API int prof_mpi_align_clocks(void);

/** The totals of a session's regions, and how they differ between ranks. */
typedef struct prof_mpi_summary prof_mpi_summary;

/** Adds a buffer that keeps the totals to a stopped session (-EBUSY otherwise), which needs no
 *  store. This is not collective, and may come before MPI_Init. */
PROF_API int prof_mpi_summary_create(prof_session *session, prof_mpi_summary **summary);

/** Flushes the session, and gives every rank the summary of all regions that have ended so far.
 *  It may be repeated. Pass the communicator as MPI_Comm_c2f(comm).
 *
 *  Collective. A rank that records nothing may pass NULL; like one whose session has never run, it
 *  then counts in no minimum or mean. If one rank fails, all do, with the same error. -EINVAL for
 *  a null or inter-communicator, and while MPI is not running. -ENOTSUP if prof was not built for
 *  this MPI. */
PROF_API int prof_mpi_summary_reduce(prof_mpi_summary *summary, int communicator);

/** A rank's time is the sum over its threads, in which a region inside another of its name adds
 *  nothing. It is zero if the rank never entered the region. */
typedef struct prof_mpi_region {
    size_t size;
    const char *name;  /**< valid until the summary is next reduced, or destroyed */
    uint64_t calls;    /**< of all ranks */
    uint64_t total_ns; /**< of all ranks */
    uint64_t min_ns;
    uint64_t mean_ns;
    uint64_t max_ns;
    uint32_t slowest_rank; /**< in MPI_COMM_WORLD; the lowest, of several */
    uint32_t ranks;        /**< how many entered it */
} prof_mpi_region;

/** The regions of the latest reduction by falling total, from index 0; -ERANGE past the last. */
PROF_API int prof_mpi_summary_region_at(const prof_mpi_summary *summary, uint32_t index,
                                        prof_mpi_region *region);

/** Before or after its session is destroyed, but -EBUSY while that is started. NULL is fine. */
PROF_API int prof_mpi_summary_destroy(prof_mpi_summary *summary);

#ifdef __cplusplus
}
#endif

#endif
