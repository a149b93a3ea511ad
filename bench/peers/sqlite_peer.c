/* SQLite as a recorder: one row for each region, timed by the cycle counter. */
#include "peers/peers.h"
#include "support/clock.h"
#include "support/scratch.h"
#include "support/sqlite_table.h"

bench_sample bench_run_sqlite(const bench_case *self)
{
    bench_path path = bench_path_join(bench_scratch(), "trace.db");
    bench_sample totals = {0};

    uint64_t cpu_start = bench_cpu_ns();
    bench_sqlite table = bench_sqlite_create(path.text);
    uint64_t wall_start = bench_wall_ns();
    for (uint64_t left = self->events; left > 0; left--) {
        uint64_t start = bench_ticks();
        bench_sqlite_insert(table, 1, start, bench_ticks());
    }
    totals.wall_ns = (double)(bench_wall_ns() - wall_start);
    bench_sqlite_close(table);
    totals.cpu_ns = (double)(bench_cpu_ns() - cpu_start);

    bench_sqlite_expect(path.text, self->events);
    totals.bytes = (double)bench_bytes_under(bench_scratch());
    return bench_per_region(totals, self->events);
}
