/* What `prof` finds in the module that it loads to work under mpirun. Only the module links MPI. */
#ifndef PROF_CLI_MPI_TEAM_MODULE_H
#define PROF_CLI_MPI_TEAM_MODULE_H

#include "analysis/run/team.h"

#define PROF_TEAM_MODULE_STEM "libprof-mpi-team"
#define PROF_TEAM_MODULE_FILE PROF_TEAM_MODULE_STEM ".so"
#define PROF_TEAM_MODULE_SYMBOL "prof_team_module"

/** An error of MPI ends the job. */
struct prof_team_module {
    struct prof_team (*join)(void);
    void (*leave)(void);
    void (*abort)(int status); /**< ends all members */
};

#endif
