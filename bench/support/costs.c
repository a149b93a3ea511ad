#include "support/costs.h"

#include "support/table.h"

#include <inttypes.h>

void bench_costs_print(const bench_case *cases, size_t count)
{
    const bench_case *floor_case = &cases[0];
    bench_table table =
        bench_table_create("One region|Regions|ns on the thread|x floor|CPU ns|x floor|Bytes");
    for (const bench_case *row = cases; row < cases + count; row++) {
        bench_table_text(&table, "%s", row->name);
        if (row->wall_ns.count == 0)
            bench_table_text(&table, "skipped");
        else
            bench_table_text(&table, "%" PRIu64, row->events);
        bench_table_series(&table, row->wall_ns);
        bench_table_series(&table, bench_series_ratio(row->wall_ns, floor_case->wall_ns));
        bench_table_series(&table, row->cpu_ns);
        bench_table_series(&table, bench_series_ratio(row->cpu_ns, floor_case->cpu_ns));
        bench_table_series(&table, row->bytes);
    }
    bench_table_finish(&table);
}
