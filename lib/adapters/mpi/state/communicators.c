#include "communicators.h"

#include "base/map.h"
#include "job.h"
#include "world.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    /* Readers take the job's size from the communicator with this id. */
    ID_OF_WORLD = 1,
    /* Tags for the communicators that no call with a tag has made. */
    TAG_OF_WORLD = -1,
    TAG_OF_SELF = -2,
    TAG_OF_UNSEEN = -3
};

static int key = MPI_KEYVAL_INVALID;
static struct prof_mpi_communicator *_Atomic world; /* holds a reference */

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct prof_map recurrences;
static uint32_t latest_id = ID_OF_WORLD;

/* Looking up an attribute costs as much as the rest of a record. A handle can mean another
 * communicator only after a deletion. */
static _Atomic uint64_t deletions;
static _Thread_local struct {
    MPI_Comm comm;
    struct prof_mpi_communicator *known;
    uint64_t deletions;
} latest;

/* Open MPI also copies attributes in calls that only some of the members make. */
static _Thread_local bool is_duplicating;

void prof_mpi_communicator_duplicating(bool is_so)
{
    is_duplicating = is_so;
}

struct prof_mpi_communicator *prof_mpi_communicator_retain(struct prof_mpi_communicator *known)
{
    if (known)
        atomic_fetch_add(&known->references, 1);
    return known;
}

void prof_mpi_communicator_release(struct prof_mpi_communicator *known)
{
    if (!known || atomic_fetch_sub(&known->references, 1) > 1)
        return;
    prof_mpi_members_free(&known->own);
    prof_mpi_members_free(&known->remote);
    free(known);
}

static struct prof_mpi_communicator *allocate(void)
{
    return prof_mpi_communicator_retain(calloc(1, sizeof(struct prof_mpi_communicator)));
}

static struct prof_mpi_communicator *unless_failed(struct prof_mpi_communicator *known,
                                                   bool is_whole)
{
    if (!is_whole)
        prof_mpi_communicator_release(known);
    return is_whole ? known : NULL;
}

/* Its global_id comes from its members alone, and is the same on both sides of two groups. */
static struct prof_mpi_communicator *examine(MPI_Comm comm)
{
    struct prof_mpi_communicator *known = allocate();
    if (!known)
        return NULL;
    int is_inter = 0;
    PMPI(Comm_rank)(comm, &known->rank);
    PMPI(Comm_test_inter)(comm, &is_inter);
    bool is_whole =
        prof_mpi_members_read(comm, PMPI(Comm_group), &known->own) &&
        (!is_inter || prof_mpi_members_read(comm, PMPI(Comm_remote_group), &known->remote));
    known->global_id = known->own.hash + known->remote.hash;
    return unless_failed(known, is_whole);
}

/* All members split a communicator in the same order, so they number its splits alike. */
static uint64_t next_split(struct prof_mpi_communicator *parent)
{
    return prof_mpi_mix(parent->global_id, atomic_fetch_add(&parent->splits, 1));
}

static int copy_attribute(MPI_Comm comm, int own_key, void *user, void *original, void *result,
                          int *is_copied)
{
    (void)comm;
    (void)own_key;
    (void)user;
    *is_copied = 0;
    if (!is_duplicating)
        return MPI_SUCCESS;
    struct prof_mpi_communicator *parent = original;
    uint64_t global_id = next_split(parent);
    struct prof_mpi_communicator *copy = allocate();
    if (copy) {
        copy->global_id = global_id;
        copy->rank = parent->rank;
        copy = unless_failed(copy, prof_mpi_members_copy(&parent->own, &copy->own) &&
                                       prof_mpi_members_copy(&parent->remote, &copy->remote));
    }
    *(void **)result = copy;
    *is_copied = copy != NULL;
    return MPI_SUCCESS;
}

static int delete_attribute(MPI_Comm comm, int own_key, void *known, void *user)
{
    (void)comm;
    (void)own_key;
    (void)user;
    atomic_fetch_add(&deletions, 1);
    prof_mpi_communicator_release(known);
    return MPI_SUCCESS;
}

static struct prof_mpi_communicator *attribute_of(MPI_Comm comm)
{
    void *known = NULL;
    int is_set = 0;
    PMPI(Comm_get_attr)(comm, key, &known, &is_set);
    return is_set ? known : NULL;
}

static struct prof_mpi_communicator *attach(MPI_Comm comm, struct prof_mpi_communicator *known)
{
    return unless_failed(known, PMPI(Comm_set_attr)(comm, key, known) == MPI_SUCCESS);
}

/* With the lock: how many communicators of this origin the process has had before. */
static uint64_t count_recurrence(uint64_t origin)
{
    uint64_t count = prof_map_get(&recurrences, origin);
    prof_map_set(&recurrences, origin, count + 1);
    return count;
}

/* With the lock. Each member of this communicator was in every earlier one with the same members
 * and tag, so all members count the same recurrence and get the same id. */
static struct prof_mpi_communicator *adopt(MPI_Comm comm, uint64_t tag)
{
    struct prof_mpi_communicator *known = examine(comm);
    if (!known)
        return NULL;
    uint64_t origin = prof_mpi_mix(known->global_id, tag);
    known->global_id = prof_mpi_mix(origin, count_recurrence(origin));
    return attach(comm, known);
}

static struct prof_mpi_communicator *find_or_adopt(MPI_Comm comm, uint64_t tag)
{
    struct prof_mpi_communicator *known = attribute_of(comm);
    if (known)
        return known;
    pthread_mutex_lock(&mutex);
    known = attribute_of(comm);
    if (!known)
        known = adopt(comm, tag);
    pthread_mutex_unlock(&mutex);
    return known;
}

static void emit(const struct prof_mpi_communicator *known, uint32_t id, const char *name)
{
    prof_communicator_info info = {.header = {.size = sizeof info, .kind = PROF_KIND_COMMUNICATOR},
                                   .id = id,
                                   .rank = (uint32_t)known->rank,
                                   .member_count = (uint32_t)known->own.count,
                                   .remote_count = (uint32_t)known->remote.count,
                                   .global_id = known->global_id,
                                   .name = *name ? name : NULL};
    uint64_t *members = prof_mpi_members_encode(&known->own, &known->remote, &info.members_length);
    info.members = members;
    /* A list of members that has no regular runs may be too long for a record. */
    if (prof_emit(&info.header) != 0) {
        info.members = NULL;
        info.members_length = 0;
        if (prof_emit(&info.header) == -E2BIG)
            prof_mpi_report_gap("a process used more communicators than a store can describe, so "
                                "the messages of the later ones are not matched",
                                "reuse communicators");
    }
    free(members);
}

static void describe(MPI_Comm comm, const struct prof_mpi_communicator *known, uint32_t id)
{
    char name[MPI_MAX_OBJECT_NAME] = "";
    int length = 0;
    PMPI(Comm_get_name)(comm, name, &length);
    emit(known, id, name);
}

static void introduce(MPI_Comm comm, struct prof_mpi_communicator *known)
{
    pthread_mutex_lock(&mutex);
    if (!atomic_load(&known->id)) {
        uint32_t id = comm == MPI_COMM_WORLD ? ID_OF_WORLD : ++latest_id;
        describe(comm, known, id);
        atomic_store(&known->id, id);
    }
    pthread_mutex_unlock(&mutex);
}

static struct prof_mpi_communicator *recall(MPI_Comm comm)
{
    uint64_t count = atomic_load(&deletions);
    if (!latest.known || latest.comm != comm || latest.deletions != count) {
        latest.comm = comm;
        latest.known = find_or_adopt(comm, TAG_OF_UNSEEN);
        latest.deletions = count;
    }
    return latest.known;
}

static inline struct prof_mpi_communicator *look_up(MPI_Comm comm)
{
    struct prof_mpi_communicator *known = comm == MPI_COMM_WORLD ? world : NULL;
    return known || !IS_PLAUSIBLE(comm, MPI_COMM_NULL) ? known : recall(comm);
}

struct prof_mpi_communicator *prof_mpi_communicator_of(MPI_Comm comm)
{
    struct prof_mpi_communicator *known = look_up(comm);
    if (known && !atomic_load(&known->id))
        introduce(comm, known);
    return known;
}

struct prof_mpi_communicator *prof_mpi_communicator_hold(MPI_Comm comm)
{
    return prof_mpi_communicator_retain(look_up(comm));
}

void prof_mpi_communicator_split(struct prof_mpi_communicator *parent, MPI_Comm made)
{
    uint64_t origin = parent ? next_split(parent) : 0;
    prof_mpi_communicator_release(parent);
    struct prof_mpi_communicator *known = made == MPI_COMM_NULL ? NULL : examine(made);
    if (!known)
        return;
    known->global_id = prof_mpi_mix(origin, known->global_id);
    attach(made, known);
}

void prof_mpi_communicator_join(MPI_Comm made, uint64_t tag)
{
    if (made == MPI_COMM_NULL)
        return;
    pthread_mutex_lock(&mutex);
    adopt(made, tag);
    pthread_mutex_unlock(&mutex);
}

void prof_mpi_communicator_freed(void)
{
    latest.known = NULL;
}

void prof_mpi_communicator_rename(MPI_Comm comm)
{
    const struct prof_mpi_communicator *known = attribute_of(comm);
    uint32_t id = known ? atomic_load(&known->id) : 0;
    if (id)
        describe(comm, known, id);
}

void prof_mpi_communicators_begin(void)
{
    PMPI(Comm_create_keyval)(copy_attribute, delete_attribute, &key, NULL);
    /* A program that has only sessions has no MPI_COMM_WORLD to tell a reader the job's size. */
    if (!prof_mpi_world_is_running())
        emit(&(struct prof_mpi_communicator){.rank = prof_mpi_job.rank,
                                             .own = {.count = prof_mpi_job.size, .step = 1}},
             ID_OF_WORLD, "mpi://WORLD");
}

void prof_mpi_communicators_adopt_predefined(void)
{
    world = prof_mpi_communicator_retain(find_or_adopt(MPI_COMM_WORLD, TAG_OF_WORLD));
    find_or_adopt(MPI_COMM_SELF, TAG_OF_SELF);
    /* At once: it tells a reader the job's size. */
    prof_mpi_communicator_of(MPI_COMM_WORLD);
}

/* The recurrences stay: MPI may start again with a new session, whose ids must differ. */
void prof_mpi_communicators_end(void)
{
    atomic_fetch_add(&deletions, 1);
    prof_mpi_communicator_release(atomic_exchange(&world, NULL));
}
