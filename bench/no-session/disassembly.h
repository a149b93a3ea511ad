/* Counts what a function of this program executes on its shortest way to a return. */
#ifndef BENCH_DISASSEMBLY_H
#define BENCH_DISASSEMBLY_H

typedef struct bench_path_cost {
    unsigned instructions; /* without the return and padding */
    unsigned loads;
    unsigned branches; /* conditional or not */
} bench_path_cost;

/* NULL if bench_shortest_path works here, else the reason. */
const char *bench_disassembly_unavailable(void);

/* Ways that call or jump to other code do not count; it fails if there is no other. */
bench_path_cost bench_shortest_path(const char *function);

#endif
