/* The threads that record steps, and the one that keeps flushing. */
#include "steps.h"
#include "victim.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    IDLE_US = 500,
    LONGEST_IDLE_US = 10000,
    STEPS_BETWEEN_PAUSES = 13,
    /* No call sets errno to this. */
    HOST_ERRNO = 4321
};

static pthread_t lane_threads[LANES];

static void record_step(uint64_t id)
{
    char name[STEP_NAME_SIZE];
    step_name(id, board->fresh_names, name);
    prof_arg arg = {.key = "id", .type = PROF_ARG_UINT, .value.u = id};
    prof_annotation annotation = {
        .size = sizeof annotation, .name = name, .args = &arg, .arg_count = 1};

    errno = HOST_ERRNO;
    switch (step_number(id) % STEP_FORMS) {
    case STEP_LITERAL_REGION:
        PROF_BEGIN(STEP_LITERAL_NAME);
        prof_arg_uint("id", id);
        prof_arg_string("label", name);
        PROF_END();
        break;
    case STEP_NAMED_REGION:
        prof_begin(name);
        prof_arg_uint("id", id);
        prof_end();
        break;
    case STEP_MARK:
        prof_mark_with(&annotation);
        break;
    default:
        prof_counter(name, (double)id);
        break;
    }
    EXPECT(errno == HOST_ERRNO);
}

/* Waking up is costly, so a lane that has long had nothing to do looks less often. */
static void idle(unsigned *rounds)
{
    unsigned pause_us = IDLE_US + ++*rounds * 50;
    usleep(pause_us < LONGEST_IDLE_US ? pause_us : LONGEST_IDLE_US);
}

static void hang(struct lane *lane)
{
    lane->before_hang_ns = prof_now();
    PROF_BEGIN("solve");
    prof_begin("wait for halo");
    lane->after_hang_ns = prof_now();
    for (unsigned rounds = 0; lane->hangs;)
        idle(&rounds);
    prof_end();
    PROF_END();
    lane->after_hang_ns = 0;
}

static void *run_lane(void *argument)
{
    struct lane *lane = argument;
    unsigned index = (unsigned)(lane - board->lanes);
    late_calls_at_thread_exit();
    lane->tid = (int)syscall(SYS_gettid);
    for (unsigned rounds = 0;;) {
        uint64_t number = lane->finished;
        if (number < lane->target) {
            record_step(step_id(index, number));
            lane->finished = number + 1;
            rounds = 0;
            if (lane->pause_us && number % STEPS_BETWEEN_PAUSES == 0)
                usleep(lane->pause_us);
        } else if (lane->hangs) {
            hang(lane);
        } else if (lane->retires) {
            return NULL;
        } else {
            idle(&rounds);
        }
    }
}

void lane_start(unsigned index)
{
    lane_threads[index] = victim_thread(run_lane, &board->lanes[index]);
    while (!board->lanes[index].tid)
        usleep(10);
}

void lane_retire(unsigned index)
{
    board->lanes[index].retires = true;
    EXPECT(pthread_join(lane_threads[index], NULL) == 0);
}

int lanes_flush(void)
{
    uint64_t finished[LANES];
    for (unsigned i = 0; i < LANES; i++)
        finished[i] = board->lanes[i].finished;
    int error = prof_session_flush(session);
    for (unsigned i = 0; i < LANES && !error; i++)
        board->lanes[i].flushed = finished[i];
    return error;
}

static void *keep_flushing(void *pause_us)
{
    while (lanes_flush() != -EBADF)
        usleep((unsigned)(uintptr_t)pause_us);
    return NULL;
}

void lanes_keep_flushing(unsigned pause_us)
{
    pthread_detach(victim_thread(keep_flushing, (void *)(uintptr_t)pause_us));
}
