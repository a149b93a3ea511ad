/* Making, naming and freeing communicators. */
#include "stand_in.h"

static uint64_t hash_of(const char *tag)
{
    uint64_t hash = 0;
    for (; tag && *tag; tag++)
        hash = prof_mpi_mix(hash, (unsigned char)*tag);
    return hash;
}

#define DUPLICATES(name, parameters, arguments)     \
    STAND_IN(name, parameters, arguments)           \
    {                                               \
        CALL_REGION(name);                          \
        prof_mpi_communicator_duplicating(true);    \
        int error = REAL(name)(ITEMS_OF arguments); \
        prof_mpi_communicator_duplicating(false);   \
        return error;                               \
    }

#define FREES(name) FOLLOWED(name, (MPI_Comm * comm), (comm), prof_mpi_communicator_freed())

#define SPLITS(name, parameters, arguments)                              \
    DERIVES(name, AND(parameters, MPI_Comm *made), AND(arguments, made), \
            prof_mpi_communicator_split(seen, *made))

#define SPAWNS(name, parameters, arguments)                                               \
    DERIVES(name, AND(parameters, int root, MPI_Comm comm, MPI_Comm *made, int errors[]), \
            AND(arguments, root, comm, made, errors), prof_mpi_communicator_split(seen, *made))

/* clang-format off */
DUPLICATES(Comm_dup, (MPI_Comm comm, MPI_Comm *made), (comm, made))
DUPLICATES(Comm_dup_with_info, (MPI_Comm comm, MPI_Info info, MPI_Comm *made), (comm, info, made))
DUPLICATES(Comm_idup, (MPI_Comm comm, MPI_Comm *made, MPI_Request *request), (comm, made, request))
DUPLICATES(Comm_idup_with_info,
           (MPI_Comm comm, MPI_Info info, MPI_Comm *made, MPI_Request *request),
           (comm, info, made, request))
FREES(Comm_free)
FREES(Comm_disconnect)

SPLITS(Comm_create, (MPI_Comm comm, MPI_Group group), (comm, group))
SPLITS(Comm_split, (MPI_Comm comm, int color, int key), (comm, color, key))
SPLITS(Comm_split_type, (MPI_Comm comm, int type, int key, MPI_Info info), (comm, type, key, info))
SPLITS(Intercomm_merge, (MPI_Comm comm, int is_high), (comm, is_high))
SPLITS(Cart_create,
       (MPI_Comm comm, int dimensions, const int sizes[], const int wraps[], int reorders),
       (comm, dimensions, sizes, wraps, reorders))
SPLITS(Cart_sub, (MPI_Comm comm, const int remains[]), (comm, remains))
SPLITS(Graph_create, (MPI_Comm comm, int nodes, const int ends[], const int edges[], int reorders),
       (comm, nodes, ends, edges, reorders))
SPLITS(Dist_graph_create,
       (MPI_Comm comm, int count, const int senders[], const int degrees[], const int receivers[],
        const int weights[], MPI_Info info, int reorders),
       (comm, count, senders, degrees, receivers, weights, info, reorders))
SPLITS(Dist_graph_create_adjacent,
       (MPI_Comm comm, int in_count, const int senders[], const int in_weights[], int out_count,
        const int receivers[], const int out_weights[], MPI_Info info, int reorders),
       (comm, in_count, senders, in_weights, out_count, receivers, out_weights, info, reorders))

SPAWNS(Comm_spawn, (const char *command, char *words[], int count, MPI_Info info),
       (command, words, count, info))
SPAWNS(Comm_spawn_multiple,
       (int count, char *commands[], char **words[], const int counts[], const MPI_Info infos[]),
       (count, commands, words, counts, infos))

FOLLOWED(Comm_create_group, (MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made),
         (comm, group, tag, made), prof_mpi_communicator_join(*made, tag))
FOLLOWED(Comm_create_from_group,
         (MPI_Group group, const char *tag, MPI_Info info, MPI_Errhandler handler, MPI_Comm *made),
         (group, tag, info, handler, made), prof_mpi_communicator_join(*made, hash_of(tag)))
FOLLOWED(Comm_accept, (const char *port, MPI_Info info, int root, MPI_Comm comm, MPI_Comm *made),
         (port, info, root, comm, made), prof_mpi_communicator_join(*made, 0))
FOLLOWED(Comm_connect, (const char *port, MPI_Info info, int root, MPI_Comm comm, MPI_Comm *made),
         (port, info, root, comm, made), prof_mpi_communicator_join(*made, 0))
FOLLOWED(Comm_join, (int socket, MPI_Comm *made), (socket, made),
         prof_mpi_communicator_join(*made, 0))
/* In these two calls only the leaders need give the right tag, so the id leaves it out. */
FOLLOWED(Intercomm_create_from_groups,
         (MPI_Group group, int leader, MPI_Group remote_group, int remote_leader, const char *tag,
          MPI_Info info, MPI_Errhandler handler, MPI_Comm *made),
         (group, leader, remote_group, remote_leader, tag, info, handler, made),
         prof_mpi_communicator_join(*made, 0))
FOLLOWED(Intercomm_create,
         (MPI_Comm comm, int leader, MPI_Comm bridge, int remote_leader, int tag, MPI_Comm *made),
         (comm, leader, bridge, remote_leader, tag, made), prof_mpi_communicator_join(*made, 0))

FOLLOWED(Comm_set_name, (MPI_Comm comm, const char *name), (comm, name),
         prof_mpi_communicator_rename(comm))
/* clang-format on */
