/* A plug-in that names CPU samples while the program runs, and needs no store:
 *
 *   PROF_TOOLS=./hot_functions.so ./program
 */
#include <inttypes.h>
#include <prof/analysis.h>
#include <prof/prof.h>
#include <stdio.h>

enum {
    MOST_FUNCTIONS = 256
};

static prof_symbolizer *symbolizer;
static struct function {
    const char *name;
    uint64_t ns;
} functions[MOST_FUNCTIONS];

/* Equal names have one address. */
static void count(const char *name, uint64_t ns)
{
    for (struct function *function = functions; function < functions + MOST_FUNCTIONS; function++) {
        if (!function->name || function->name == name) {
            *function = (struct function){name, function->ns + ns};
            return;
        }
    }
}

static void on_batch(const prof_batch *batch, void *user)
{
    (void)user;
    if (prof_symbolizer_add_batch(symbolizer, batch))
        return;
    PROF_BATCH_FOREACH (record, batch) {
        const prof_cpu_sample *sample = (const prof_cpu_sample *)record;
        const prof_stack_frame *frames;
        size_t frame_count;
        if (record->kind == PROF_KIND_CPU_SAMPLE &&
            prof_symbolizer_resolve(symbolizer, sample, &frames, &frame_count) == 0)
            count(frames[0].function, sample->period_ns);
    }
}

static int initialize(uint32_t version, void *user)
{
    (void)version;
    (void)user;
    const prof_session_opts opts = {.size = sizeof opts, .settings = "cpu-sample = 1000"};
    const prof_buffer_opts buffer = {.size = sizeof buffer,
                                     .callback = on_batch,
                                     .kinds = PROF_KIND_BIT(PROF_KIND_CPU_SAMPLE) |
                                              PROF_KIND_BIT(PROF_KIND_MODULE)};
    prof_session *session;
    int error = prof_symbolizer_create(&symbolizer);
    if (!error)
        error = prof_session_create(&opts, &session);
    if (!error)
        error = prof_buffer_create(session, &buffer, NULL);
    if (!error)
        error = prof_session_start(session);
    return error;
}

static void finalize(void *user)
{
    (void)user;
    for (size_t i = 0; i < MOST_FUNCTIONS && functions[i].name; i++)
        printf("hot-functions: %" PRIu64 " ms in %s\n", functions[i].ns / 1000000,
               functions[i].name);
    prof_symbolizer_destroy(symbolizer);
}

const prof_tool *prof_tool_plugin(void)
{
    static const prof_tool tool = {.size = sizeof tool,
                                   .name = "hot-functions",
                                   .version = PROF_VERSION,
                                   .initialize = initialize,
                                   .finalize = finalize};
    return &tool;
}
