#include "support/rounds.h"

#include "support/check.h"
#include "support/machine.h"
#include "support/options.h"
#include "support/scratch.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static volatile sig_atomic_t interrupted;

static void note_interruption(int signal_number)
{
    (void)signal_number;
    interrupted = 1;
}

/* The first signal lets the current case end, so that its files are removed; a second one kills. */
static void catch_interruptions(void)
{
    struct sigaction action = {.sa_handler = note_interruption,
                               .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

void bench_start(int argc, char **argv, const char *title, unsigned default_rounds)
{
    bench_options_parse(argc, argv, title, default_rounds);
    const bench_options *options = bench_options_get();
    bench_scratch_create(options->scratch);
    catch_interruptions();

    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("## %s: %s\n\n", program_invocation_short_name, title);
    bench_machine_print(bench_scratch());
    printf("Rounds: %u, interleaved, at scale %g. Figures are median (least-greatest).\n",
           options->rounds, options->scale);
}

static bool matches_only(const bench_case *candidate)
{
    const char *only = bench_options_get()->only;
    return !only || strcasestr(candidate->name, only);
}

static void add_if_measured(bench_series *series, double value)
{
    if (value > 0)
        bench_series_add(series, value);
}

static void run_case(bench_case *current)
{
    bench_sample sample = current->run(current);
    add_if_measured(&current->wall_ns, sample.wall_ns);
    add_if_measured(&current->cpu_ns, sample.cpu_ns);
    add_if_measured(&current->bytes, sample.bytes);
    bench_scratch_clear();
    if (interrupted)
        bench_fail("interrupted");
}

void bench_run_rounds(bench_case *cases, size_t count)
{
    size_t matching = 0;
    for (size_t i = 0; i < count; i++) {
        matching += matches_only(&cases[i]);
        if (cases[i].skipped)
            printf("Skipped: %s: %s\n", cases[i].name, cases[i].skipped);
    }
    if (matching == 0)
        printf("Skipped: no case has '%s' in its name\n", bench_options_get()->only);

    for (unsigned round = 0; round < bench_options_get()->rounds; round++) {
        /* Back and forth: neighbours stay close in time, and none always follows the same one. */
        for (size_t step = 0; step < count; step++) {
            bench_case *current = &cases[round % 2 ? count - 1 - step : step];
            if (!current->skipped && (current->is_reference || matches_only(current)))
                run_case(current);
        }
    }
}
