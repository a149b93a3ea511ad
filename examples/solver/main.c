/* An instrumented OpenMP solver. One session sends its records both to a callback, which shows the
 * progress, and to a store. Afterwards: prof report solver.prof
 *
 * Usage: solver [STORE [POINTS_PER_EDGE]] */
#include "cg.h"

#include <inttypes.h>
#include <prof/prof.h>
#include <stdio.h>
#include <stdlib.h>

#define TOLERANCE 1e-8
#define MAX_EDGE 1000

struct received {
    uint64_t regions;
    uint64_t residuals;
    uint64_t dropped;
};

/* Runs on a thread of prof's, so printing does not hold up the solver. */
static void on_batch(const prof_batch *batch, void *user)
{
    struct received *received = user;
    received->dropped += batch->dropped;
    PROF_BATCH_FOREACH (record, batch) {
        if (record->kind == PROF_KIND_REGION) {
            received->regions++;
        } else if (record->kind == PROF_KIND_COUNTER_VALUE && ++received->residuals % 25 == 0) {
            const prof_counter_value *residual = (const prof_counter_value *)record;
            printf("iteration %3" PRIu64 ": residual %.1e\n", received->residuals, residual->value);
        }
    }
}

static int start_recording(const char *store, struct received *received, prof_session **session)
{
    prof_session_opts opts = {.size = sizeof opts, .store = store};
    prof_buffer_opts buffer = {.size = sizeof buffer, .callback = on_batch, .user = received};
    int error = prof_session_create(&opts, session);
    if (!error)
        error = prof_buffer_create(*session, &buffer, NULL);
    if (!error)
        error = prof_session_start(*session);
    return error;
}

/* Returns 0 if the text is no size that fits. */
static int parse_edge(const char *text)
{
    char *end;
    long edge = strtol(text, &end, 10);
    return *end == '\0' && edge >= 1 && edge <= MAX_EDGE ? (int)edge : 0;
}

static int fail(const char *reason)
{
    fprintf(stderr, "solver: %s\n", reason);
    return 1;
}

int main(int argc, char **argv)
{
    const char *store = argc > 1 ? argv[1] : "solver.prof";
    int edge = argc > 2 ? parse_edge(argv[2]) : 64;
    if (argc > 3 || edge == 0 || store[0] == '-') {
        fprintf(stderr, "usage: solver [STORE [POINTS_PER_EDGE, 1 to %d]]\n", MAX_EDGE);
        return 2;
    }

    /* Static, because a session that is left running calls back until the process exits. */
    static struct received received;
    prof_session *session;
    if (start_recording(store, &received, &session))
        return fail(prof_last_error());
    prof_metadata("method", "conjugate gradients");
    prof_metadata("preconditioner", "symmetric red-black Gauss-Seidel");

    struct cg_result result;
    if (!cg_solve(edge, TOLERANCE, &result))
        return fail("not enough memory for a grid of that size");
    if (prof_session_destroy(session))
        return fail(prof_last_error());

    printf("%d^3 points, %d threads: %d iterations, true residual %.1e\n", edge, result.threads,
           result.iterations, result.residual);
    printf("the callback received %" PRIu64 " regions and %" PRIu64 " residuals; %" PRIu64
           " dropped\n",
           received.regions, received.residuals, received.dropped);
    /* Rounding makes the true residual differ a little from the one that the iteration updates. */
    return result.residual < 2 * TOLERANCE ? 0 : fail("the solution is not accurate");
}
