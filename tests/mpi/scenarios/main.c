/* Usage: PROGRAM SCENARIO [multiple|unseen]
 * MPI starts with MPI_THREAD_MULTIPLE, or through PMPI_Init, or else through MPI_Init. */
#include "scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int rank;
int size;
int left;
int right;

static char *program;
static FILE *expected;

void expect_in(const char *communicator, const char *what, int peer, int tag, long sent,
               long received)
{
    fprintf(expected, "message %d %s peer %d tag %d sent %ld received %ld in %s\n", rank, what,
            peer, tag, sent, received, communicator);
}

void expect(const char *what, int peer, int tag, long sent, long received)
{
    expect_in("MPI_COMM_WORLD", what, peer, tag, sent, received);
}

void require(int holds, const char *condition, const char *file, int line)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: rank %d: %s does not hold\n", file, line, rank, condition);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

void unsupported(const char *reason)
{
    if (rank == 0)
        printf("unsupported: %s\n", reason);
}

/* With wildcards, which would catch any message of the adapter's. */
static void ring(void)
{
    for (int step = 0; step < 10; step++) {
        int got = -1;
        MPI_Sendrecv(&rank, 1, MPI_INT, right, step, &got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        REQUIRE(got == left);
        expect("MPI_Sendrecv send whole", right, step, 4, 0);
        expect("MPI_Sendrecv receive whole", left, step, 0, 4);
        MPI_Barrier(MPI_COMM_WORLD);
        expect("MPI_Barrier barrier whole", NONE, NONE, 0, 0);
    }
}

/* Both ways between all pairs, for long enough that drift shows. Each
 * message has a tag of its own. It is large enough to take longer than a switch between processes,
 * which bounds how well ranks that share a core can be aligned. */
static void long_talk(void)
{
    static char block[256 * 1024];
    for (int step = 0; step < 60; step++) {
        for (int distance = 1; distance < size; distance++)
            MPI_Sendrecv_replace(block, sizeof block, MPI_BYTE, (rank + distance) % size, step,
                                 (rank + size - distance) % size, step, MPI_COMM_WORLD,
                                 MPI_STATUS_IGNORE);
        usleep(25000);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

/* The ranks call the same collectives, but by different names. */
static void mixed_names(void)
{
    for (int step = 0; step < 20; step++)
        (rank == 1 ? PMPI_Barrier : MPI_Barrier)(MPI_COMM_WORLD);
}

static void overlapping_copies(void)
{
    MPI_Comm copies[4];
    MPI_Request pending[4];
    MPI_Status statuses[4];
    for (int i = 0; i < 4; i++)
        MPI_Comm_idup(MPI_COMM_WORLD, &copies[i], &pending[i]);
    MPI_Waitall(4, pending, statuses);
    for (int i = 0; i < 4; i++) {
        MPI_Barrier(copies[i]);
        MPI_Comm_free(&copies[i]);
    }
}

/* The children are a job of their own, so a message to them has no peer. */
static void spawning(void)
{
    MPI_Comm children[2];
    char *words[] = {"spawned", NULL};
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    if (MPI_Comm_spawn(program, words, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children[0],
                       MPI_ERRCODES_IGNORE) != MPI_SUCCESS) {
        unsupported("this MPI cannot spawn");
        return;
    }
    REQUIRE(MPI_Comm_spawn_multiple(1, &program, (char **[]){words}, (int[]){1},
                                    (MPI_Info[]){MPI_INFO_NULL}, 0, MPI_COMM_WORLD, &children[1],
                                    MPI_ERRCODES_IGNORE) == MPI_SUCCESS);
    for (int i = 0; i < 2; i++) {
        MPI_Comm_set_name(children[i], "children");
        MPI_Send(&i, 1, MPI_INT, 0, i, children[i]);
        expect_in("children", "MPI_Send send whole", NONE, i, 4, 0);
        MPI_Comm_disconnect(&children[i]);
    }
}

static int serve_parent(void)
{
    MPI_Comm parent;
    int number;
    MPI_Init(NULL, NULL);
    MPI_Comm_get_parent(&parent);
    MPI_Recv(&number, 1, MPI_INT, 0, MPI_ANY_TAG, parent, MPI_STATUS_IGNORE);
    MPI_Comm_disconnect(&parent);
    return MPI_Finalize();
}

static void aborting(void)
{
    ring();
    /* Long enough for the others' periodic flush, which is all that they get. */
    usleep(700000);
    if (rank == 1) {
        MPI_Send(&rank, 1, MPI_INT, 0, 99, MPI_COMM_WORLD);
        MPI_Abort(MPI_COMM_WORLD, 7);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static const struct scenario {
    const char *name;
    void (*run)(void);
} scenarios[] = {{"blocking", blocking_calls},
                 {"requests", requests},
                 {"collectives", collectives},
                 {"communicators", communicators},
                 {"one_sided", one_sided_calls},
                 {"threads", threads},
                 {"freed_unseen", requests_freed_unseen},
                 {"version_4", version_4},
                 {"errors", errors},
                 {"mixed_names", mixed_names},
                 {"overlapping_copies", overlapping_copies},
                 {"spawning", spawning},
                 {"ring", ring},
                 {"long_talk", long_talk},
                 {"aborting", aborting}};

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "spawned") == 0)
        return serve_parent();
    program = argv[0];
    const struct scenario *chosen = NULL;
    for (size_t i = 0; argc >= 2 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            chosen = &scenarios[i];
    if (!chosen)
        return 2;

    int level = MPI_THREAD_MULTIPLE;
    const char *start = argc > 2 ? argv[2] : "";
    if (strcmp(start, "unseen") == 0)
        PMPI_Init(&argc, &argv);
    else if (strcmp(start, "multiple") == 0)
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    else
        MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    left = (rank + size - 1) % size;
    right = (rank + 1) % size;
    REQUIRE(level == MPI_THREAD_MULTIPLE);
    MPI_Errhandler handler;
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
    REQUIRE(handler == MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&handler);

    char path[32];
    snprintf(path, sizeof path, "expected.%d", rank);
    expected = fopen(path, "w");
    REQUIRE(expected != NULL);
    chosen->run();
    fclose(expected);
    return MPI_Finalize();
}
