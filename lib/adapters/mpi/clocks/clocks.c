#include "clocks.h"

#include "../state/job.h"
#include "../state/members.h"
#include "../state/world.h"

#include <prof/message.h>

#include <errno.h>
#include <time.h>

/* The job's time spreads down a binomial tree, first over the nodes and then within each, so that
 * it takes a time logarithmic in the ranks. */

enum {
    /* A measurement ends after this many exchanges that hardly narrow the bounds. */
    IDLE_EXCHANGES = 40,
    MOST_EXCHANGES = 400,
    /* On a crowded node, each exchange may wait for the scheduler. */
    LONGEST_ASKING_NS = 500000000,
    LONGEST_CONFIRMING_NS = 2000000,
    NAP_NS = 50000,
    TAG_MORE = 0,
    TAG_ENOUGH = 1
};

/* From one clock to the job's. */
struct offset {
    uint64_t at_ns;
    int64_t ns;
    int64_t error_ns;
};

/* Some of the job's ranks, this one among them unless there are none. */
struct team {
    struct prof_mpi_members members;
    int rank;
};

static bool is_set_up;
static MPI_Comm all;
static struct team node;
static struct team node_leaders;
static uint32_t latest_id;

/* MPI's own waits spin. Where ranks share cores, that slows the exchanges of others, and unevenly.
 */
static void sleep_until_done(MPI_Request request)
{
    int is_done = 0;
    for (unsigned tries = 1;
         PMPI(Test)(&request, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !is_done; tries++)
        if (tries % 16 == 0)
            nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
}

static void tell(MPI_Comm comm, int child, struct offset own)
{
    PMPI(Send)(NULL, 0, MPI_INT64_T, child, TAG_MORE, comm);
    for (;;) {
        int64_t question;
        MPI_Status status;
        PMPI(Recv)(&question, 1, MPI_INT64_T, child, MPI_ANY_TAG, comm, &status);
        if (status.MPI_TAG == TAG_ENOUGH)
            break;
        int64_t now_ns = (int64_t)prof_now();
        PMPI(Send)(&now_ns, 1, MPI_INT64_T, child, TAG_MORE, comm);
    }
    const int64_t result[] = {own.ns, own.error_ns};
    PMPI(Send)(result, 2, MPI_INT64_T, child, TAG_ENOUGH, comm);
}

/* A lower or upper bound on how far the parent's clock is ahead, and the time at which it was
 * measured. */
struct bound {
    int64_t ns;
    int64_t at_ns;
};

/* The processes of a node share a clock, unless a time namespace says otherwise. */
static bool may_share_clock(bool is_same_node, struct bound lower, struct bound upper)
{
    return is_same_node && lower.ns <= 0 && upper.ns >= 0;
}

/* The parent reads its clock after the question is sent and before the answer comes. The tightest
 * bounds need not be of one exchange. */
static void narrow(MPI_Comm comm, int parent, bool is_same_node, struct bound *lower,
                   struct bound *upper)
{
    int64_t start_ns = (int64_t)prof_now();
    for (int count = 0, idle = 0; count < MOST_EXCHANGES && idle < IDLE_EXCHANGES; count++) {
        int64_t sent_ns = (int64_t)prof_now();
        int64_t parents_ns = 0;
        PMPI(Send)(&sent_ns, 1, MPI_INT64_T, parent, TAG_MORE, comm);
        PMPI(Recv)(&parents_ns, 1, MPI_INT64_T, parent, TAG_MORE, comm, MPI_STATUS_IGNORE);
        int64_t received_ns = (int64_t)prof_now();
        int64_t width = count ? upper->ns - lower->ns : INT64_MAX;
        if (!count || parents_ns - received_ns > lower->ns)
            *lower = (struct bound){parents_ns - received_ns, received_ns};
        if (!count || parents_ns - sent_ns < upper->ns)
            *upper = (struct bound){parents_ns - sent_ns, sent_ns};
        idle = upper->ns - lower->ns < width - width / 16 ? 0 : idle + 1;
        bool only_confirms = may_share_clock(is_same_node, *lower, *upper);
        if (received_ns - start_ns > (only_confirms ? LONGEST_CONFIRMING_NS : LONGEST_ASKING_NS))
            break;
    }
}

static struct offset ask(MPI_Comm comm, int parent, bool is_same_node)
{
    struct bound lower = {0};
    struct bound upper = {0};
    MPI_Request turn = MPI_REQUEST_NULL;
    PMPI(Irecv)(NULL, 0, MPI_INT64_T, parent, TAG_MORE, comm, &turn);
    sleep_until_done(turn);
    narrow(comm, parent, is_same_node, &lower, &upper);
    int64_t parents[2] = {0};
    PMPI(Send)(NULL, 0, MPI_INT64_T, parent, TAG_ENOUGH, comm);
    PMPI(Recv)(parents, 2, MPI_INT64_T, parent, TAG_ENOUGH, comm, MPI_STATUS_IGNORE);

    struct offset own = {(uint64_t)(lower.at_ns / 2 + upper.at_ns / 2), parents[0], parents[1]};
    /* A process that shares its parent's clock takes the parent's offset. An estimate would only
     * add noise, just where messages are fastest and so show it most. */
    if (may_share_clock(is_same_node, lower, upper))
        return own;
    int64_t half_width = (upper.ns - lower.ns) / 2;
    own.ns += lower.ns + half_width;
    /* Drift during the exchanges can make the bounds cross. */
    own.error_ns += (half_width < 0 ? -half_width : half_width) + 1;
    return own;
}

static void spread(const struct team *team, bool is_same_node, struct offset *own)
{
    const struct prof_mpi_members *members = &team->members;
    int rank = team->rank;
    int size = members->count;
    for (int64_t knowing = 1; knowing < size; knowing *= 2) {
        if (rank < knowing && rank + knowing < size)
            tell(all, (int)prof_mpi_job_rank(members, (int)(rank + knowing)), *own);
        else if (rank >= knowing && rank < 2 * knowing)
            *own = ask(all, (int)prof_mpi_job_rank(members, (int)(rank - knowing)), is_same_node);
    }
}

static struct team dissolve(MPI_Comm comm)
{
    struct team team = {0};
    if (comm == MPI_COMM_NULL)
        return team;
    PMPI(Comm_rank)(comm, &team.rank);
    prof_mpi_members_read(comm, PMPI(Comm_group), &team.members);
    PMPI(Comm_free)(&comm);
    return team;
}

/* Only a communicator that all ranks are in is kept. One that only some have leaves them with
 * different context ids free, and then overlapping calls of MPI_Comm_idup can hang in Open MPI 4.
 */
static void set_up(void)
{
    /* A copy would run the program's attribute callbacks. */
    PMPI(Comm_split)(MPI_COMM_WORLD, 0, 0, &all);
    MPI_Comm comm = MPI_COMM_NULL;
    PMPI(Comm_split_type)(all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
    node = dissolve(comm);
    PMPI(Comm_split)(all, node.rank == 0 ? 0 : MPI_UNDEFINED, 0, &comm);
    node_leaders = dissolve(comm);
    is_set_up = true;
}

/* Collective over MPI_COMM_WORLD. Records the result, for present and future sessions. */
static void measure(void)
{
    if (!is_set_up)
        set_up();
    /* A rank passes its own offset on to its children. If it had to wait for late ranks, that
     * offset would have drifted meanwhile. */
    PMPI(Barrier)(all);
    struct offset own = {.at_ns = prof_now()};
    spread(&node_leaders, false, &own);
    spread(&node, true, &own);
    MPI_Request end = MPI_REQUEST_NULL;
    PMPI(Ibarrier)(all, &end);
    sleep_until_done(end);

    prof_clock_offset_info info = {.header = {.size = sizeof info, .kind = PROF_KIND_CLOCK_OFFSET},
                                   .id = ++latest_id,
                                   .time_ns = own.at_ns,
                                   .job_time_ns = own.at_ns + (uint64_t)own.ns,
                                   .error_ns = (uint64_t)own.error_ns};
    prof_emit(&info.header);
}

/* Collective too. Frees what the first measurement set up, if there was one. */
static void tear_down(void)
{
    if (!is_set_up)
        return;
    is_set_up = false;
    PMPI(Comm_free)(&all);
    prof_mpi_members_free(&node.members);
    prof_mpi_members_free(&node_leaders.members);
}

/* The setting is read each time, because a session that has it may be created after MPI_Init. */
static void measure_if_asked(void)
{
    uint64_t is_on;
    if (prof_source_get_setting(PROF_MPI_ALIGN_SETTING, &is_on) != 0 || !is_on)
        return;
    PROF_SCOPE_IN("clock alignment", "prof");
    int saved_errno = errno;
    if (prof_mpi_job.size > 1)
        measure();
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
        tear_down();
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
