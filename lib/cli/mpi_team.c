#include "cli/mpi_team.h"

#include "cli/run/run.h"
#include "store/job.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

const struct prof_option prof_mpi_option = {
    "mpi", 0, NULL, "Under mpirun or srun: share the reading among the ranks. Rank 0 writes."};

/* The module for the launcher's own MPI, where that is the second one that prof was built with. */
static const char *launchers_module(void)
{
    if (getenv("OMPI_COMM_WORLD_RANK"))
        return PROF_TEAM_MODULE_STEM "-openmpi.so";
    /* Hydra sets this, and Slurm's PMI does not. */
    return getenv("MPI_LOCALRANKID") ? PROF_TEAM_MODULE_STEM "-mpich.so" : PROF_TEAM_MODULE_FILE;
}

static int load_module(const struct prof_team_module **module)
{
    char path[PATH_MAX];
    if (!prof_run_find_library(launchers_module(), path) &&
        !prof_run_find_library(PROF_TEAM_MODULE_FILE, path))
        return prof_fail("--mpi needs " PROF_TEAM_MODULE_FILE ", which this prof lacks: build it "
                         "with an MPI installed (-DPROF_WITH_MPI=ON), or leave out --mpi");
    /* Global, because the plug-ins of some MPIs expect to find their library's symbols. */
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    *module = library ? dlsym(library, PROF_TEAM_MODULE_SYMBOL) : NULL;
    if (!*module)
        return prof_fail("--mpi cannot load MPI: %s; make the MPI that prof was built with "
                         "available, or leave out --mpi",
                         dlerror());
    return PROF_EXIT_DONE;
}

int prof_mpi_team_join(const struct prof_arguments *arguments, struct prof_mpi_team *joined)
{
    *joined = (struct prof_mpi_team){.team = {.size = 1}};
    if (!prof_argument(arguments, &prof_mpi_option))
        return PROF_EXIT_DONE;
    const int32_t launcher_rank = prof_job_rank();
    const int status = load_module(&joined->module);
    if (!joined->module)
        return status;
    joined->team = joined->module->join();
    /* Each rank then is a job of its own, and would write the whole report. */
    if (joined->team.size == 1 && launcher_rank > 0)
        return prof_fail("--mpi: this is rank %d, but MPI knows of no other; use the launcher of "
                         "an MPI that prof was built with",
                         (int)launcher_rank);
    return PROF_EXIT_DONE;
}

void prof_mpi_team_leave(const struct prof_mpi_team *joined, int status)
{
    if (joined->module && status && joined->team.size > 1)
        joined->module->abort(status);
    else if (joined->module)
        joined->module->leave();
}
