/* Writes a store from timestamps of its own, as a converter or simulator would, and reads a time
 * window back. Afterwards: prof report write_read.prof */
#include <inttypes.h>
#include <prof/prof.h>
#include <stdio.h>

#define STORE "write_read.prof"
#define MILLISECOND UINT64_C(1000000)
#define STEP_COUNT 100

/* The writer's caller chooses the ids. Each kind of description has its own. */
enum {
    NODE = 1,
    PROCESS = 1,
    THREAD = 1,
    GPU = 1,
    KERNEL = 1
};

static int put_descriptions(prof_writer *writer)
{
    prof_node_info node = {
        .header = {.size = sizeof node, .kind = PROF_KIND_NODE}, .id = NODE, .hostname = "model"};
    prof_process_info process = {.header = {.size = sizeof process, .kind = PROF_KIND_PROCESS},
                                 .id = PROCESS,
                                 .node = NODE,
                                 .command = "simulation"};
    prof_thread_info thread = {.header = {.size = sizeof thread, .kind = PROF_KIND_THREAD},
                               .id = THREAD,
                               .process = PROCESS,
                               .name = "main"};
    prof_agent_info gpu = {.header = {.size = sizeof gpu, .kind = PROF_KIND_AGENT},
                           .id = GPU,
                           .node = NODE,
                           .type = PROF_AGENT_GPU,
                           .name = "model GPU"};
    prof_kernel_info kernel = {.header = {.size = sizeof kernel, .kind = PROF_KIND_KERNEL},
                               .id = KERNEL,
                               .name = "advect"};

    /* Each comes before whatever refers to it. */
    const prof_record *records[] = {&node.header, &process.header, &thread.header,
                                    &gpu.header,  &kernel.header,  NULL};
    int error = 0;
    for (size_t i = 0; records[i] && !error; i++)
        error = prof_writer_put(writer, records[i]);
    return error;
}

/* A step starts every 10 ms and takes 8, of which its kernel runs for 5. */
static int put_step(prof_writer *writer, uint64_t step)
{
    uint64_t start_ns = step * 10 * MILLISECOND;
    prof_dispatch dispatch = {.header = {.size = sizeof dispatch,
                                         .kind = PROF_KIND_DISPATCH,
                                         .thread = THREAD,
                                         .agent = GPU},
                              .start_ns = start_ns + 2 * MILLISECOND,
                              .end_ns = start_ns + 7 * MILLISECOND,
                              .id = step,
                              .kernel = KERNEL,
                              .region = "step"};
    prof_arg number = {.key = "number", .type = PROF_ARG_UINT, .value.u = step};
    prof_region region = {
        .header = {.size = sizeof region, .kind = PROF_KIND_REGION, .thread = THREAD},
        .start_ns = start_ns,
        .end_ns = start_ns + 8 * MILLISECOND,
        .name = "step",
        .args = &number,
        .arg_count = 1};
    int error = prof_writer_put(writer, &dispatch.header);
    return error ? error : prof_writer_put(writer, &region.header);
}

static int write_store(void)
{
    prof_writer *writer;
    prof_writer_opts opts = {.size = sizeof opts, .store = STORE};
    int error = prof_writer_open(&opts, &writer);
    if (error)
        return error;

    error = put_descriptions(writer);
    for (uint64_t step = 1; step <= STEP_COUNT && !error; step++)
        error = put_step(writer, step);
    int close_error = prof_writer_close(writer);
    return error ? error : close_error;
}

/* A reader gives the batches that a callback gets, so this could be a buffer's callback too. */
static void print_regions(const prof_batch *batch)
{
    PROF_BATCH_FOREACH (record, batch) {
        if (record->kind != PROF_KIND_REGION)
            continue;
        const prof_region *region = (const prof_region *)record;
        printf("%s %" PRIu64 ": %" PRIu64 " to %" PRIu64 " ms\n", region->name,
               region->args[0].value.u, region->start_ns / MILLISECOND,
               region->end_ns / MILLISECOND);
    }
}

static int print_window(uint64_t from_ns, uint64_t to_ns)
{
    prof_reader *reader;
    int error = prof_reader_open(STORE, NULL, &reader);
    if (error)
        return error;

    prof_query query = {.size = sizeof query,
                        .kinds = PROF_KIND_BIT(PROF_KIND_REGION),
                        .from_ns = from_ns,
                        .to_ns = to_ns};
    prof_cursor *cursor;
    error = prof_cursor_open(reader, &query, &cursor);
    if (!error) {
        const prof_batch *batch;
        while ((error = prof_cursor_next(cursor, &batch)) == 0 && batch)
            print_regions(batch);
        prof_cursor_close(cursor);
    }
    prof_reader_close(reader);
    return error;
}

int main(void)
{
    if (write_store() || print_window(505 * MILLISECOND, 525 * MILLISECOND)) {
        fprintf(stderr, "write_read: %s\n", prof_last_error());
        return 1;
    }
    return 0;
}
