#include "world.h"

#include <pthread.h>
#include <stdlib.h>

struct open_session {
    struct open_session *next;
    prof_mpi_session handle;
};

/* Held while a session's group is in use, since MPI may refuse to close a session that has one. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct open_session *sessions;

bool prof_mpi_world_is_running(void)
{
    int has_begun = 0;
    int has_ended = 0;
    PMPI(Initialized)(&has_begun);
    PMPI(Finalized)(&has_ended);
    return has_begun && !has_ended;
}

/* With the lock. */
static bool get_group(MPI_Group *group)
{
    if (prof_mpi_world_is_running())
        return PMPI(Comm_group)(MPI_COMM_WORLD, group) == MPI_SUCCESS;
    int (*from_session)(prof_mpi_session, const char *, MPI_Group *) =
        prof_mpi_symbols.functions[PROF_MPI_Group_from_session_pset];
    return sessions && from_session &&
           from_session(sessions->handle, "mpi://WORLD", group) == MPI_SUCCESS;
}

void prof_mpi_world_place(int *rank, int *size)
{
    pthread_mutex_lock(&mutex);
    MPI_Group world;
    if (get_group(&world)) {
        PMPI(Group_rank)(world, rank);
        PMPI(Group_size)(world, size);
        PMPI(Group_free)(&world);
    }
    pthread_mutex_unlock(&mutex);
}

bool prof_mpi_world_translate(MPI_Group group, int count, const int *ranks, int *job_ranks)
{
    pthread_mutex_lock(&mutex);
    MPI_Group world;
    bool has_group = get_group(&world);
    if (has_group) {
        PMPI(Group_translate_ranks)(group, count, ranks, world, job_ranks);
        PMPI(Group_free)(&world);
    }
    pthread_mutex_unlock(&mutex);
    return has_group;
}

bool prof_mpi_sessions_add(prof_mpi_session session)
{
    struct open_session *added = malloc(sizeof *added);
    if (!added)
        return false;
    pthread_mutex_lock(&mutex);
    *added = (struct open_session){sessions, session};
    sessions = added;
    pthread_mutex_unlock(&mutex);
    return true;
}

bool prof_mpi_sessions_remove(prof_mpi_session session)
{
    pthread_mutex_lock(&mutex);
    struct open_session **link = &sessions;
    while (*link && (*link)->handle != session)
        link = &(*link)->next;
    struct open_session *removed = *link;
    bool was_open = removed != NULL;
    if (was_open)
        *link = removed->next;
    pthread_mutex_unlock(&mutex);
    free(removed);
    return was_open;
}

bool prof_mpi_sessions_are_open(void)
{
    pthread_mutex_lock(&mutex);
    bool are_open = sessions != NULL;
    pthread_mutex_unlock(&mutex);
    return are_open;
}
