/* Open MPI's launcher gives the ranks on other nodes only the variables that it is told of. Slurm's
 * and MPICH's pass on all of them. */
#include "base/text.h"
#include "cli/run/run.h"
#include "report/text/output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Open MPI refuses this together with -x. */
#define LIST_PARAMETER "mca_base_env_list"
#define LIST_VARIABLE "OMPI_MCA_" LIST_PARAMETER

enum {
    MOST_VARIABLES = 128
};

/* They stay until the command has started. */
static char *names[MOST_VARIABLES];
static size_t name_count;
static char **longer_command;

/* Up to version 4 it is a link to orterun. Since then it has ompi_info beside it. */
static bool is_open_mpi(const char *program)
{
    char path[PATH_MAX];
    char real[PATH_MAX];
    if (!prof_run_locate(program, path) || !realpath(path, real))
        return false;
    const char *name = strrchr(real, '/') + 1;
    if (strcmp(name, "orterun") == 0 || strcmp(name, "mpirun.openmpi") == 0)
        return true;
    snprintf(path, sizeof path, "%.*sompi_info", (int)(name - real), real);
    return strcmp(name, "mpirun") == 0 && access(path, X_OK) == 0;
}

static bool is_needed(const char *assignment)
{
    static const char *const starts[] = {PROF_SETTING_PREFIX,
                                         "LD_PRELOAD=",
                                         "OMP_TOOL_LIBRARIES=",
                                         "KOKKOS_TOOLS_LIBS=",
                                         "KOKKOS_PROFILE_LIBRARY=",
                                         "NVTX_INJECTION64_PATH=",
                                         "CUDA_INJECTION64_PATH=",
                                         "HSA_TOOLS_LIB=",
                                         "ASAN_OPTIONS="};
    for (size_t i = 0; i < PROF_LENGTH_OF(starts); i++)
        if (prof_starts_with(assignment, starts[i]))
            return true;
    /* LD_LIBRARY_PATH is passed on only if the preloaded libraries are found through it. */
    const char *preloaded = getenv("LD_PRELOAD");
    return prof_starts_with(assignment, "LD_LIBRARY_PATH=") && preloaded &&
           !strstr(preloaded, "/libprof");
}

static bool list_variables(void)
{
    for (char **entry = environ; *entry && name_count < MOST_VARIABLES; entry++)
        if (is_needed(*entry) && !(names[name_count++] = strndup(*entry, strcspn(*entry, "="))))
            return false;
    return true;
}

static bool add_to_list(void)
{
    const char *delimiter = getenv(LIST_VARIABLE "_delimiter");
    bool is_added = true;
    for (size_t i = 0; i < name_count && is_added; i++) {
        char *list;
        if (asprintf(&list, "%s%s%s", getenv(LIST_VARIABLE), delimiter ? delimiter : ";",
                     names[i]) < 0)
            return false;
        is_added = setenv(LIST_VARIABLE, list, true) == 0;
        free(list);
    }
    return is_added;
}

/* The options belong to one program each, and ":" begins the next. */
static char *const *with_options(char *const *command, size_t length, size_t programs)
{
    longer_command = calloc(length + programs * 2 * name_count + 1, sizeof *longer_command);
    char **end = longer_command;
    for (size_t i = 0; end && i < length; i++) {
        *end++ = command[i];
        if (i && (strcmp(command[i], ":") != 0 || i + 1 == length))
            continue;
        for (size_t k = 0; k < name_count; k++) {
            *end++ = "-x";
            *end++ = names[k];
        }
    }
    return longer_command;
}

char *const *prof_run_reach_other_nodes(char *const *command)
{
    if (!is_open_mpi(command[0]))
        return command;
    size_t length = 0;
    size_t programs = 1;
    for (; command[length]; length++) {
        programs += strcmp(command[length], ":") == 0;
        if (strcmp(command[length], LIST_PARAMETER) == 0) {
            prof_tell("with " LIST_PARAMETER
                      ", ranks on other nodes are not recorded; put prof run "
                      "after %s",
                      command[0]);
            return command;
        }
    }
    if (!list_variables())
        return NULL;
    const char *list = getenv(LIST_VARIABLE);
    if (list)
        return add_to_list() ? command : NULL;
    return with_options(command, length, programs);
}
