#include "training.h"

#include "support/check.h"
#include "support/options.h"
#include "support/process.h"
#include "support/targets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A round starts PyTorch three times. */
#define MOST_ROUNDS 3

static double time_step(const char *const argv[])
{
    static const char key[] = "step_ms ";
    char *output = bench_process_output(argv);
    const char *line = strstr(output, key);
    if (!line)
        bench_fail("%s printed no time", BENCH_TRAINING_SCRIPT);
    double ms = strtod(line + strlen(key), NULL);
    free(output);
    return ms;
}

static bool has_torch(void)
{
    if (!bench_program_exists("python3"))
        return false;
    char *output = bench_process_output((const char *[]){
        "python3", "-c", "import importlib.util as u; print(bool(u.find_spec('torch')))", NULL});
    bool is_found = output[0] == 'T';
    free(output);
    return is_found;
}

static void add_row(bench_table *table, const char *name, bench_series ms, bench_series untraced)
{
    bench_table_text(table, "%s", name);
    bench_table_series(table, ms);
    bench_table_series(table, bench_series_ratio(ms, untraced));
}

void bench_training(bench_table *targets)
{
    if (!has_torch()) {
        puts("\nSkipped: the training loop needs python3 with PyTorch.");
        return;
    }
    const char *script = BENCH_TRAINING_SCRIPT;
    bench_path store = bench_path_join(bench_scratch(), "training.prof");
    bench_series untraced = {0};
    bench_series torch = {0};
    bench_series prof = {0};
    for (unsigned round = 0; round < bench_options_get()->rounds && round < MOST_ROUNDS; round++) {
        bench_series_add(&untraced, time_step((const char *[]){"python3", script, NULL}));
        bench_series_add(&torch,
                         time_step((const char *[]){"python3", script, "--torch-profiler", NULL}));
        bench_series_add(&prof,
                         time_step((const char *[]){PROF_COMMAND, "run", "-o", store.text, "--gpu",
                                                    "--", "python3", script, NULL}));
    }

    bench_table table = bench_table_create("Tracer|ms a training step|Times none");
    add_row(&table, "none", untraced, untraced);
    add_row(&table, "torch.profiler, CUDA activity only", torch, untraced);
    add_row(&table, "prof run --gpu", prof, untraced);
    bench_table_finish(&table);
    bench_target_at_most(targets, "training step, prof / torch.profiler",
                         bench_series_ratio(prof, torch), 1.0, NULL);
}
