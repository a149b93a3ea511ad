/* Runs the cases of a benchmark in interleaved rounds. */
#ifndef BENCH_ROUNDS_H
#define BENCH_ROUNDS_H

#include "support/series.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What one run of a case measured, usually for each event. Leave zero what does not apply. */
typedef struct bench_sample {
    double wall_ns;
    double cpu_ns;
    double bytes;
} bench_sample;

typedef struct bench_case bench_case;

/* Does the work once, in an empty bench_scratch(), and checks what it produced. */
typedef bench_sample bench_run(const bench_case *self);

struct bench_case {
    char name[64];
    bench_run *run;
    const void *variant; /* whatever else `run` needs */
    uint64_t events;     /* for each thread */
    unsigned threads;
    bool is_reference;   /* runs whatever --only says */
    const char *skipped; /* the reason not to run it, or NULL */

    /* The samples. A figure that does not apply stays empty. */
    bench_series wall_ns;
    bench_series cpu_ns;
    bench_series bytes;
};

/* Reads the command line, makes the scratch directory, and describes the run and the machine. */
void bench_start(int argc, char **argv, const char *title, unsigned default_rounds);

/* Says which cases are skipped and why, and runs each of the others once in every round. */
void bench_run_rounds(bench_case *cases, size_t count);

#endif
