/* The command line, which is the same for every benchmark. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include <stdint.h>

typedef struct bench_options {
    unsigned rounds;
    double scale;
    const char *scratch;
    const char *only; /* NULL: every case */
} bench_options;

/* Ends the program after --help, and with status 2 on wrong usage. */
void bench_options_parse(int argc, char **argv, const char *title, unsigned default_rounds);

const bench_options *bench_options_get(void);

/* A count of events under --scale; at least 1. */
uint64_t bench_scaled(uint64_t count);

#endif
