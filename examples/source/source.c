/* A source for a made-up accelerator, and a program that launches kernels on it.
 *
 *   ./source toy.prof                                records with a session of its own
 *   PROF_TOY_DEPTH=16 prof run -o toy.prof ./source  is recorded from outside
 */
#include <errno.h>
#include <prof/prof.h>
#include <stdio.h>
#include <stdlib.h>

/* The device keeps the times of `depth` launches until they are fetched, and forgets the rest.
 * One thread uses it here. With more, a lock would have to guard this. */
static struct {
    prof_dispatch *finished;
    uint64_t depth, count, forgotten, launches;
    uint32_t agent, kernel;
} toy;

static int describe(void)
{
    prof_agent_info agent = {.header = {.size = sizeof agent, .kind = PROF_KIND_AGENT},
                             .id = toy.agent, /* 0 at first, which asks for a new one */
                             .type = PROF_AGENT_OTHER,
                             .name = "Toy accelerator"};
    int error = prof_source_describe(&agent.header);
    prof_kernel_info kernel = {
        .header = {.size = sizeof kernel, .kind = PROF_KIND_KERNEL, .agent = agent.id},
        .id = toy.kernel,
        .name = "saxpy"};
    if (!error)
        error = prof_source_describe(&kernel.header);
    toy.agent = agent.id;
    toy.kernel = kernel.id;
    return error;
}

static int start(const prof_source_value *values, void *user)
{
    (void)user;
    toy.depth = values[0].number;
    toy.count = toy.forgotten = 0; /* in the child of a fork, these are the parent's */
    if (toy.depth == 0)
        return PROF_SOURCE_DECLINE;
    int error = describe();
    if (!error && !(toy.finished = calloc(toy.depth, sizeof *toy.finished)))
        error = -ENOMEM;
    return error;
}

static void flush(uint64_t timeout_ns, void *user)
{
    (void)timeout_ns, (void)user;
    for (uint64_t i = 0; i < toy.count; i++)
        prof_source_emit(&toy.finished[i].header);
    if (toy.forgotten) {
        prof_loss loss = {.header = {.size = sizeof loss, .kind = PROF_KIND_LOSS},
                          .time_ns = prof_now(),
                          .count = toy.forgotten,
                          .cause = PROF_LOSS_FULL,
                          .lost_kind = PROF_KIND_DISPATCH,
                          .detail = "the device's queue was full; raise toy-depth"};
        prof_source_emit(&loss.header);
        prof_source_set_state("toy", PROF_SOURCE_DEGRADED, "the device forgot some launches",
                              "raise toy-depth");
    }
    toy.count = toy.forgotten = 0;
}

static void stop(uint64_t timeout_ns, void *user)
{
    flush(timeout_ns, user);
    free(toy.finished);
    toy.finished = NULL;
}

/* What the accelerator's runtime would do around each launch. */
static void launch(void)
{
    if (!toy.finished)
        return;
    if (toy.count == toy.depth) {
        toy.forgotten++;
        return;
    }
    prof_source_context context = {.size = sizeof context};
    prof_source_get_context(&context);
    uint64_t now_ns = prof_now();
    toy.finished[toy.count++] = (prof_dispatch){
        .header = {sizeof(prof_dispatch), PROF_KIND_DISPATCH, 0, context.thread, toy.agent},
        .launch_ns = now_ns,
        .start_ns = now_ns,
        .end_ns = now_ns + 100,
        .id = ++toy.launches,
        .kernel = toy.kernel,
        .region = context.region,
        .correlation = context.correlation};
}

int main(int argc, char **argv)
{
    const prof_source_setting depth = {"toy-depth", PROF_SETTING_NUMBER, 8};
    const prof_source_spec source = {.size = sizeof source,
                                     .name = "toy",
                                     .settings = &depth,
                                     .setting_count = 1,
                                     .start = start,
                                     .flush = flush,
                                     .stop = stop};
    prof_session_opts opts = {.size = sizeof opts, .store = argv[1]};
    prof_session *session = NULL;
    if (prof_source_register(&source) ||
        (argc > 1 && (prof_session_create(&opts, &session) || prof_session_start(session)))) {
        fprintf(stderr, "%s\n", prof_last_error());
        return 1;
    }
    for (int step = 0; step < 3; step++) {
        PROF_BEGIN("step");
        for (int i = 0; i < 10; i++)
            launch();
        PROF_END();
        if (step < 2)
            prof_flush_all();
    }
    return prof_session_destroy(session) != 0;
}
