#include "clocks.h"

#include "../state/job.h"
#include "../state/world.h"
#include "offsets.h"

#include <prof/message.h>

#include <errno.h>

/* The setting is read each time, because a session that has it may be created after MPI_Init. */
static void measure_if_asked(void)
{
    uint64_t is_on;
    if (prof_source_get_setting(PROF_MPI_ALIGN_SETTING, &is_on) != 0 || !is_on)
        return;
    PROF_SCOPE_IN("clock alignment", "prof");
    int saved_errno = errno;
    if (prof_mpi_job.size > 1)
        prof_mpi_offsets_measure();
    prof_metadata("mpi.clocks", "aligned");
    errno = saved_errno;
}

static int copy_nothing(MPI_Comm self, int key, void *user, void *original, void *result,
                        int *is_copied)
{
    (void)self;
    (void)key;
    (void)user;
    (void)original;
    (void)result;
    *is_copied = 0;
    return MPI_SUCCESS;
}

static int end(MPI_Comm self, int key, void *value, void *user)
{
    (void)self;
    (void)key;
    (void)value;
    (void)user;
    /* MPICH puts this off until after MPI_Finalize while a session is open. */
    if (prof_mpi_world_is_running()) {
        measure_if_asked();
        prof_mpi_offsets_end();
    }
    return MPI_SUCCESS;
}

/* MPI_Finalize first deletes the attributes of MPI_COMM_SELF, the oldest last. So end() runs after
 * the libraries that clean up in the same way, and while MPI still works. */
void prof_mpi_clocks_begin(void)
{
    int key;
    if (PMPI(Comm_create_keyval)(copy_nothing, end, &key, NULL) == MPI_SUCCESS) {
        PMPI(Comm_set_attr)(MPI_COMM_SELF, key, NULL);
        PMPI(Comm_free_keyval)(&key);
    }
    measure_if_asked();
}

int prof_mpi_clocks_align(void)
{
    if (!prof_mpi_is_active() || !prof_mpi_world_is_running())
        return -EINVAL;
    measure_if_asked();
    return 0;
}
