#include "writer/workload.h"

#include "support/scratch.h"
#include "support/team.h"

#include <stdio.h>

typedef struct assignment {
    const bench_case *of_case;
    bench_store_kind kind;
} assignment;

static bench_path store_of(unsigned thread_index)
{
    char name[32];
    snprintf(name, sizeof name, "store-%u", thread_index);
    return bench_path_join(bench_scratch(), name);
}

static void write_own_store(unsigned thread_index, const void *context)
{
    const assignment *work = context;
    bench_path store = store_of(thread_index);
    work->kind.write(store.text, work->of_case->variant, work->of_case->events);
}

bench_sample bench_write_in_parallel(const bench_case *self, bench_store_kind kind)
{
    assignment work = {.of_case = self, .kind = kind};
    bench_team_times times = bench_team_run(self->threads, write_own_store, &work);
    for (unsigned i = 0; i < self->threads; i++) {
        bench_path store = store_of(i);
        kind.expect(store.text, self->events);
    }
    return (bench_sample){.wall_ns = times.span_ns,
                          .bytes = (double)bench_bytes_under(bench_scratch()) / self->threads};
}
