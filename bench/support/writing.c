#include "support/writing.h"

prof_writer *bench_writer_open(const char *store)
{
    prof_writer *writer = NULL;
    prof_writer_opts opts = {.size = sizeof opts, .store = store};
    bench_check_prof(prof_writer_open(&opts, &writer), "opening a writer");

    prof_node_info node = {
        .header = {.size = sizeof node, .kind = PROF_KIND_NODE},
        .id = BENCH_ID,
        .hostname = "node",
    };
    prof_process_info process = {
        .header = {.size = sizeof process, .kind = PROF_KIND_PROCESS},
        .id = BENCH_ID,
        .node = BENCH_ID,
        .command = "solver",
    };
    prof_thread_info thread = {
        .header = {.size = sizeof thread, .kind = PROF_KIND_THREAD},
        .id = BENCH_ID,
        .process = BENCH_ID,
        .name = "main",
    };
    bench_writer_put(writer, &node.header);
    bench_writer_put(writer, &process.header);
    bench_writer_put(writer, &thread.header);
    return writer;
}

void bench_writer_close(prof_writer *writer)
{
    bench_check_prof(prof_writer_close(writer), "closing a writer");
}
