#include "maker.h"

const char *the_store(void)
{
    return scratch_path("run.prof");
}

void put_record(prof_writer *writer, const prof_record *record)
{
    REQUIRE(prof_writer_put(writer, record) == 0);
}

void put_thread(prof_writer *writer, uint32_t id, const char *name)
{
    PUT(writer, prof_thread_info, PROF_KIND_THREAD, 0, .id = id, .process = 1, .tid = 100 + id,
        .name = name);
}

prof_writer *open_part_from(const prof_writer_opts *opts, struct origin origin)
{
    static const char *const names[] = {"main", "worker"};
    prof_writer *writer = NULL;
    REQUIRE(prof_writer_open(opts, &writer) == 0);
    PUT(writer, prof_node_info, PROF_KIND_NODE, 0, .id = 1,
        .hostname = origin.host ? origin.host : "node");
    PUT(writer, prof_process_info, PROF_KIND_PROCESS, 0, .id = 1, .node = 1,
        .pid = origin.pid ? origin.pid : 101, .rank = origin.rank, .rank_count = origin.rank_count);
    for (uint32_t i = 0; i < origin.threads; i++)
        put_thread(writer, i + 1, i < COUNT_OF(names) ? names[i] : NULL);
    return writer;
}

prof_writer *open_writer(const prof_writer_opts *opts, uint32_t threads)
{
    return open_part_from(opts, (struct origin){.threads = threads});
}

prof_writer *open_part_of(const char *run, int rank, enum prof_layout layout)
{
    return open_part_from(WRITER_OPTS(.store = the_store(), .run = run, .store_layout = layout),
                          (struct origin){.rank = rank < 0 ? 0 : (uint32_t)rank,
                                          .rank_count = rank < 0 ? 0 : 4096,
                                          .threads = 2});
}

prof_writer *open_part(void)
{
    return open_part_of("job", -1, PROF_LAYOUT_AUTO);
}

void put_region_with(prof_writer *writer, prof_region region)
{
    region.header.size = sizeof region;
    region.header.kind = PROF_KIND_REGION;
    if (!region.header.thread)
        region.header.thread = 1;
    put_record(writer, &region.header);
}

prof_region make_region(uint32_t thread, const char *name, uint64_t start_ns, uint64_t end_ns)
{
    return (prof_region){.header = {sizeof(prof_region), PROF_KIND_REGION, 0, thread, 0},
                         .start_ns = start_ns,
                         .end_ns = end_ns,
                         .name = name};
}

void put_region_on(prof_writer *writer, uint32_t thread, const char *name, uint64_t start_ns,
                   uint64_t end_ns)
{
    prof_region region = make_region(thread, name, start_ns, end_ns);
    put_record(writer, &region.header);
}

void put_region(prof_writer *writer, const char *name, uint32_t depth, uint64_t start_ns,
                uint64_t end_ns)
{
    put_region_with(
        writer,
        (prof_region){.name = name, .depth = depth, .start_ns = start_ns, .end_ns = end_ns});
}

void put_loss(prof_writer *writer, uint32_t thread, enum prof_loss_cause cause, uint64_t count)
{
    PUT(writer, prof_loss, PROF_KIND_LOSS, thread, .cause = cause, .count = count);
}

void close_part(prof_writer *writer)
{
    REQUIRE(prof_writer_close(writer) == 0);
}

void put_solver(prof_writer *writer)
{
    static const struct {
        uint32_t thread;
        uint32_t depth;
        const char *name;
        const char *category;
        uint64_t start_ns;
        uint64_t end_ns;
    } regions[] = {
        {1, 2, "halo", "mpi", 3000, 4000},  {1, 1, "solve", "cpu", 2000, 6000},
        {2, 0, "solve", "cpu", 3000, 6000}, {1, 2, "halo", "mpi", 8000, 8500},
        {1, 1, "solve", "cpu", 7000, 9000}, {1, 1, "write", "io", 9000, 10000},
        {1, 0, "main", NULL, 1000, 11000},
    };
    for (size_t i = 0; i < COUNT_OF(regions); i++) {
        PUT(writer, prof_region, PROF_KIND_REGION, regions[i].thread, .depth = regions[i].depth,
            .name = regions[i].name, .category = regions[i].category,
            .start_ns = regions[i].start_ns, .end_ns = regions[i].end_ns);
    }
}

void make_solver_store(void)
{
    prof_writer *writer = open_part();
    put_solver(writer);
    close_part(writer);
}

prof_session *start_session(uint32_t flags)
{
    const prof_session_opts opts = {.size = sizeof opts, .store = the_store(), .flags = flags};
    prof_session *session = NULL;
    ASSERT_OK(prof_session_create(&opts, &session));
    ASSERT_OK(prof_session_start(session));
    return session;
}
