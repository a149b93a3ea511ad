/* Threads share communicators, reuse each other's handles, and meet new communicators at once. */
#include "scenario.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

enum {
    THREADS = 3,
    ROUNDS = 50
};

static MPI_Comm shared;

static void *talk(void *number)
{
    for (int round = 0; round < ROUNDS; round++) {
        int tag = (int)(intptr_t)number * ROUNDS + round;
        int got = -1;
        MPI_Request pair[2];
        MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, tag, shared, &pair[0]);
        MPI_Issend(&tag, 1, MPI_INT, right, tag, shared, &pair[1]);
        MPI_Wait(&pair[0], MPI_STATUS_IGNORE);
        MPI_Wait(&pair[1], MPI_STATUS_IGNORE);
        REQUIRE(got == tag);
        expect_in("shared", "MPI_Irecv receive posted", NONE, tag, 0, 4);
        expect_in("shared", "MPI_Issend send posted", right, tag, 4, 0);
        expect_in("shared", "MPI_Wait receive completed", left, tag, 0, 4);
        expect_in("shared", "MPI_Wait send completed", right, tag, 4, 0);
    }
    return NULL;
}

enum call {
    SSEND,
    RECV,
    SENDRECV,
    CALLS
};

/* What one call uses. Each has its own, so that all can wait at once. */
static struct fleeting {
    enum call call;
    MPI_Comm comm;
    MPI_Datatype pair;
} fleeting[CALLS];

static void *wait_for_rank_1(void *argument)
{
    const struct fleeting own = *(struct fleeting *)argument;
    int data[4] = {0};
    switch (own.call) {
    case SSEND:
        MPI_Ssend(data, 1, own.pair, 1, 0, own.comm);
        expect_in("fleeting", "MPI_Ssend send whole", 1, 0, 8, 0);
        break;
    case RECV:
        MPI_Recv(data, 1, own.pair, MPI_ANY_SOURCE, 0, own.comm, MPI_STATUS_IGNORE);
        expect_in("fleeting", "MPI_Recv receive whole", 1, 0, 0, 8);
        break;
    default:
        MPI_Sendrecv(data, 1, own.pair, MPI_PROC_NULL, 0, data + 2, 1, own.pair, MPI_ANY_SOURCE, 0,
                     own.comm, MPI_STATUS_IGNORE);
        expect_in("fleeting", "MPI_Sendrecv receive whole", 1, 0, 0, 8);
    }
    return NULL;
}

static void answer(const struct fleeting *own)
{
    int data[2] = {0};
    if (own->call == SSEND) {
        MPI_Recv(data, 1, own->pair, 0, 0, own->comm, MPI_STATUS_IGNORE);
        expect_in("fleeting", "MPI_Recv receive whole", 0, 0, 0, 8);
    } else {
        MPI_Send(data, 1, own->pair, 0, 0, own->comm);
        expect_in("fleeting", "MPI_Send send whole", 0, 0, 8, 0);
    }
}

static void free_fleeting(void)
{
    for (int i = 0; i < CALLS; i++) {
        MPI_Comm_free(&fleeting[i].comm);
        MPI_Type_free(&fleeting[i].pair);
    }
}

/* Rank 0 frees the communicators and types with which its other threads are waiting. */
static void freed_during_calls(void)
{
    pthread_t waiters[CALLS];
    for (int i = 0; i < CALLS; i++) {
        fleeting[i].call = i;
        MPI_Comm_dup(MPI_COMM_WORLD, &fleeting[i].comm);
        MPI_Comm_set_name(fleeting[i].comm, "fleeting");
        MPI_Type_contiguous(2, MPI_INT, &fleeting[i].pair);
        MPI_Type_commit(&fleeting[i].pair);
    }
    const bool waits = rank == 0;
    if (waits) {
        for (int i = 0; i < CALLS; i++)
            REQUIRE(pthread_create(&waiters[i], NULL, wait_for_rank_1, &fleeting[i]) == 0);
        /* MPI has no way to tell that the calls have begun. */
        sleep(1);
        free_fleeting();
    }
    MPI_Barrier(MPI_COMM_WORLD);
    expect("MPI_Barrier barrier whole", NONE, NONE, 0, 0);
    for (int i = 0; i < CALLS; i++) {
        if (waits)
            pthread_join(waiters[i], NULL);
        else if (rank == 1)
            answer(&fleeting[i]);
    }
    if (!waits)
        free_fleeting();
}

void threads(void)
{
    MPI_Comm_dup(MPI_COMM_WORLD, &shared);
    MPI_Comm_set_name(shared, "shared");
    pthread_t team[THREADS];
    for (intptr_t i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&team[i], NULL, talk, (void *)i) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(team[i], NULL);
    MPI_Comm_free(&shared);
    freed_during_calls();
}
