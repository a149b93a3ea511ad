#include "cli/mpi_team/module.h"

#include "base/arithmetic.h"

#include <mpi.h>
#include <time.h>

enum {
    /* MPI counts in int. */
    LARGEST_PIECE = 1 << 30,
    POLLS_BEFORE_SLEEP = 200,
    SLEEP_NS = 100 * 1000
};

/* MPI waits by spinning, which would take the core from a member that still has work. */
static void sleep_until_done(MPI_Request request)
{
    int is_done = 0;
    for (uint64_t polls = 0; !is_done; polls++) {
        if (polls >= POLLS_BEFORE_SLEEP)
            nanosleep(&(struct timespec){.tv_nsec = SLEEP_NS}, NULL);
        MPI_Request_get_status(request, &is_done, MPI_STATUS_IGNORE);
    }
}

static int piece_of(size_t size, size_t done)
{
    return (int)prof_lesser(prof_floored_difference(size, done), LARGEST_PIECE);
}

static void transport(uint32_t to, const void *sent, size_t sent_size, uint32_t from,
                      void *received, size_t received_size)
{
    for (size_t done = 0; done < prof_greater(sent_size, received_size); done += LARGEST_PIECE) {
        const int in = from == PROF_NO_MEMBER ? 0 : piece_of(received_size, done);
        const int out = to == PROF_NO_MEMBER ? 0 : piece_of(sent_size, done);
        MPI_Request receive;
        MPI_Request send;
        MPI_Irecv(in ? (char *)received + done : NULL, in, MPI_BYTE, in ? (int)from : MPI_PROC_NULL,
                  0, MPI_COMM_WORLD, &receive);
        MPI_Isend(out ? (const char *)sent + done : NULL, out, MPI_BYTE,
                  out ? (int)to : MPI_PROC_NULL, 0, MPI_COMM_WORLD, &send);
        sleep_until_done(receive);
        sleep_until_done(send);
        MPI_Wait(&receive, MPI_STATUS_IGNORE);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
    }
}

static struct prof_team join(void)
{
    int rank = 0;
    int size = 1;
    /* Only this thread calls MPI, but reading may start others. */
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return (struct prof_team){(uint32_t)rank, (uint32_t)size, transport};
}

static void leave(void)
{
    MPI_Finalize();
}

static void abort_all(int status)
{
    MPI_Abort(MPI_COMM_WORLD, status);
}

__attribute__((visibility("default")))
const struct prof_team_module prof_team_module = {join, leave, abort_all};
