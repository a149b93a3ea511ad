#include "support/sqlite_table.h"
#include "writer/workload.h"

/* A dispatch is a row like any other, with a name past those of the regions. */
static void write_table(const char *path, const bench_mix *mix, uint64_t events)
{
    bench_sqlite table = bench_sqlite_create(path);
    bench_span span = BENCH_MIX_ORIGIN;
    for (uint64_t i = 0; i < events; i++) {
        const bench_mix_region event = mix->regions[i];
        span = bench_mix_span_after(span, event);
        unsigned name = event.name;
        if (bench_is_dispatch(i))
            name = BENCH_MIX_NAMES + name % BENCH_KERNELS;
        bench_sqlite_insert(table, name, span.start_ns, span.end_ns);
    }
    bench_sqlite_close(table);
}

bench_sample bench_write_sqlite(const bench_case *self)
{
    return bench_write_in_parallel(self, (bench_store_kind){write_table, bench_sqlite_expect});
}
