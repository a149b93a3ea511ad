#include "support/options.h"

#include "support/series.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define QUICK_SCALE 0.01
#define MIN_SCALE 0.0001
#define MAX_SCALE 1000

static bench_options options;

static void print_help(const char *title, unsigned default_rounds)
{
    printf("Usage: %s [OPTION]...\n"
           "%s\n\n"
           "  --rounds N     interleaved rounds, 1 to %d (default %u)\n"
           "  --scale X      multiply the number of events by X; below 1, no target is judged\n"
           "  --scratch DIR  where to write (default $TMPDIR, else /var/tmp)\n"
           "  --only TEXT    run the cases whose name contains TEXT, and the floor\n"
           "  --quick        a smoke test: one round at scale %g\n\n"
           "Exit status: 0 measured (targets met or not), 1 failed, 2 wrong usage.\n",
           program_invocation_short_name, title, BENCH_MAX_ROUNDS, default_rounds, QUICK_SCALE);
}

static _Noreturn void refuse(const char *expectation, const char *text)
{
    fprintf(stderr, "%s: %s, not '%s'\n", program_invocation_short_name, expectation, text);
    exit(2);
}

static bool parse_number(const char *text, double min, double max, double *number)
{
    char *end = NULL;
    *number = strtod(text, &end);
    return end[strspn(end, " \t\r\n")] == '\0' && *number >= min && *number <= max;
}

static unsigned parse_rounds(const char *text)
{
    double rounds = 0;
    if (!parse_number(text, 1, BENCH_MAX_ROUNDS, &rounds) || rounds != (unsigned)rounds)
        refuse("--rounds takes a whole number from 1 to 101", text);
    return (unsigned)rounds;
}

static double parse_scale(const char *text)
{
    double scale = 0;
    if (!parse_number(text, MIN_SCALE, MAX_SCALE, &scale))
        refuse("--scale takes a number from 0.0001 to 1000", text);
    return scale;
}

/* Not /tmp, which is often in memory, where durability costs nothing. */
static const char *default_scratch(void)
{
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : "/var/tmp";
}

void bench_options_parse(int argc, char **argv, const char *title, unsigned default_rounds)
{
    static const struct option known[] = {
        {"rounds", required_argument, NULL, 'r'},
        {"scale", required_argument, NULL, 's'},
        {"scratch", required_argument, NULL, 'd'},
        {"only", required_argument, NULL, 'o'},
        {"quick", no_argument, NULL, 'q'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    bool quick = false;
    int option = 0;

    options.scratch = default_scratch();
    while ((option = getopt_long(argc, argv, "h", known, NULL)) != -1) {
        switch (option) {
        case 'r':
            options.rounds = parse_rounds(optarg);
            break;
        case 's':
            options.scale = parse_scale(optarg);
            break;
        case 'd':
            options.scratch = optarg;
            break;
        case 'o':
            options.only = optarg;
            break;
        case 'q':
            quick = true;
            break;
        case 'h':
            print_help(title, default_rounds);
            exit(0);
        default:
            fprintf(stderr, "Try '%s --help'.\n", program_invocation_short_name);
            exit(2);
        }
    }
    if (optind < argc)
        refuse("expected an option", argv[optind]);

    if (options.rounds == 0)
        options.rounds = quick ? 1 : default_rounds;
    if (options.scale == 0)
        options.scale = quick ? QUICK_SCALE : 1;
}

const bench_options *bench_options_get(void)
{
    return &options;
}

uint64_t bench_scaled(uint64_t count)
{
    double scaled = (double)count * options.scale;
    return scaled < 1 ? 1 : (uint64_t)llround(scaled);
}
