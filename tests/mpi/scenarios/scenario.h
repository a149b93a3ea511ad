/* Programs that know what they should be recorded as. Each rank writes that to expected.RANK, in
 * the lines of dump.c. A wrong result of MPI ends the job. */
#ifndef TESTS_MPI_SCENARIO_H
#define TESTS_MPI_SCENARIO_H

#include <mpi.h>
#include <stddef.h>

enum {
    NONE = -1
};

extern int rank;
extern int size;
extern int left;
extern int right;

/* `what` is the call, the operation and the phase. Peers are ranks of the whole job. */
void expect_in(const char *communicator, const char *what, int peer, int tag, long sent,
               long received);
void expect(const char *what, int peer, int tag, long sent, long received);

#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)
void require(int holds, const char *condition, const char *file, int line);

/* Ends the scenario as one that this MPI cannot run. */
void unsupported(const char *reason);

/* These need three ranks. */
void blocking_calls(void);
void requests(void);
void collectives(void);
void communicators(void);
void one_sided_calls(void);
void version_4(void);

/* This needs two. */
void errors(void);

void threads(void);
void requests_freed_unseen(void);

#endif
