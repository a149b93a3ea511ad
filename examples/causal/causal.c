/* The hottest region of this program is not worth optimising: another thread takes longer.
 * Usage: causal [FRAMES]. Afterwards, compare: prof report causal.prof; prof causal causal.prof */
#define _POSIX_C_SOURCE 200809L /* NOLINT: the name is the standard's */

#include <prof/causal.h>
#include <prof/prof.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_barrier_t barrier;
static long frames;

/* Stands for real work: about a millisecond a unit. */
static uint64_t work(uint64_t state, int units)
{
    for (int i = 0; i < units * 500000; i++)
        state = (state ^ state >> 29) * 6364136223846793005U + 1;
    return state;
}

static void *verify_frames(void *checksum)
{
    for (long frame = 0; frame < frames; frame++) {
        pthread_barrier_wait(&barrier);
        PROF_BEGIN("checksum");
        *(uint64_t *)checksum = work(*(uint64_t *)checksum, 6);
        PROF_END();
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static uint64_t show_frames(void)
{
    uint64_t picture = 1;
    for (long frame = 0; frame < frames; frame++) {
        PROF_BEGIN("read");
        picture = work(picture, 3);
        PROF_END();
        pthread_barrier_wait(&barrier);
        PROF_BEGIN("decode");
        picture = work(picture, 5);
        PROF_END();
        PROF_BEGIN("filter");
        picture = work(picture, 3);
        PROF_END();
        pthread_barrier_wait(&barrier);
        prof_progress("frame");
    }
    return picture;
}

int main(int argc, char **argv)
{
    frames = argc > 1 ? strtol(argv[1], NULL, 10) : 1500;
    if (frames <= 0) {
        fprintf(stderr, "usage: causal [FRAMES]\n");
        return 2;
    }
    prof_session *session;
    prof_session_opts opts = {
        .size = sizeof opts, .store = "causal.prof", .settings = "causal = regions"};
    if (prof_session_create(&opts, &session) || prof_session_start(session)) {
        fprintf(stderr, "causal: %s\n", prof_last_error());
        return 1;
    }

    pthread_t verifier;
    uint64_t checksum = 2;
    pthread_barrier_init(&barrier, NULL, 2);
    if (pthread_create(&verifier, NULL, verify_frames, &checksum)) {
        fprintf(stderr, "causal: cannot start a thread\n");
        return 1;
    }
    uint64_t picture = show_frames();
    pthread_join(verifier, NULL);
    printf("%ld frames, checksum %04x\n", frames, (unsigned)((picture ^ checksum) & 0xffff));

    return prof_session_destroy(session) ? 1 : 0;
}
