#include "job.h"

#include "communicators.h"
#include "handles.h"
#include "windows.h"
#include "world.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

struct prof_mpi_job prof_mpi_job;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static bool has_world;

static void name_library(void)
{
    /* The MPI that runs may have a larger limit than this mpi.h. */
    static char version[2 * MPI_MAX_LIBRARY_VERSION_STRING + 8192];
    int length = 0;
    PMPI(Get_library_version)(version, &length);
    version[strcspn(version, "\n")] = '\0';
    prof_metadata("mpi.library", version);
}

static void prepare(void)
{
    if (prof_mpi_is_active())
        return;
    name_library();
    prof_mpi_world_place(&prof_mpi_job.rank, &prof_mpi_job.size);
    prof_mpi_communicators_begin();
    prof_mpi_windows_begin();
}

static void activate(void)
{
    /* Release shows all that is prepared to the acquire in prof_mpi_is_active(). */
    atomic_store_explicit(&prof_mpi_job.is_active, true, memory_order_release);
}

/* MPI has ended by now, and has taken the adapter's attributes and their keys with it. */
static void end_if_unused(void)
{
    if (has_world || prof_mpi_sessions_are_open())
        return;
    atomic_store(&prof_mpi_job.is_active, false);
    prof_mpi_handles_clear();
    prof_mpi_communicators_end();
}

void prof_mpi_world_begin(void)
{
    int saved_errno = errno;
    pthread_mutex_lock(&mutex);
    if (!has_world) {
        has_world = true;
        int level = MPI_THREAD_MULTIPLE;
        PMPI(Query_thread)(&level);
        if (level == MPI_THREAD_MULTIPLE)
            atomic_store(&prof_mpi_job.has_concurrent_calls, true);
        prepare();
        prof_mpi_communicators_adopt_predefined();
        activate();
    }
    pthread_mutex_unlock(&mutex);
    errno = saved_errno;
}

void prof_mpi_world_end(void)
{
    pthread_mutex_lock(&mutex);
    has_world = false;
    end_if_unused();
    pthread_mutex_unlock(&mutex);
}

bool prof_mpi_begin_late(void)
{
    if (!prof_mpi_world_is_running())
        return false;
    prof_mpi_world_begin();
    prof_mpi_report_gap("MPI_Init was called by its PMPI name or through a handle of MPI's "
                        "library, and calls that are made in that way are missing",
                        "call MPI by its usual names");
    return true;
}

void prof_mpi_session_begin(prof_mpi_session session)
{
    int saved_errno = errno;
    pthread_mutex_lock(&mutex);
    /* Each session has a thread level of its own, and threads may use different ones at once. */
    atomic_store(&prof_mpi_job.has_concurrent_calls, true);
    if (prof_mpi_sessions_add(session)) {
        prepare();
        activate();
    }
    pthread_mutex_unlock(&mutex);
    errno = saved_errno;
}

void prof_mpi_session_end(void)
{
    pthread_mutex_lock(&mutex);
    end_if_unused();
    pthread_mutex_unlock(&mutex);
}
