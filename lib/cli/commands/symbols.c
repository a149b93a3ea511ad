#include "symbols/symbols.h"
#include "analysis/run/scan.h"
#include "cli/common_options.h"
#include "report/notes.h"
#include "report/text/escape.h"
#include "report/text/units.h"

#include <errno.h>
#include <string.h>

static int resolve_batch(const prof_batch *batch, void *symbols)
{
    PROF_BATCH_FOREACH (record, batch) {
        if (record->kind == PROF_KIND_MODULE &&
            prof_symbols_add_module(symbols, batch->part, (const prof_module_info *)record))
            return -ENOMEM;
        const prof_cpu_sample *sample = (const prof_cpu_sample *)record;
        for (uint64_t i = 0; record->kind == PROF_KIND_CPU_SAMPLE && i < sample->frame_count; i++) {
            const struct prof_location *locations;
            if (prof_symbols_resolve(symbols, batch->part, sample->frames[i], &locations) < 0)
                return -ENOMEM;
        }
    }
    return 0;
}

static int resolve_run(prof_reader *reader, struct prof_symbols *symbols)
{
    const prof_query query = {.kinds = PROF_KIND_BIT(PROF_KIND_MODULE) |
                                       PROF_KIND_BIT(PROF_KIND_CPU_SAMPLE)};
    const uint32_t part_count = prof_scan_selected_run(reader, NULL).part_count;
    int err = 0;
    for (uint32_t i = 0; i < part_count && !err; i++) {
        const prof_part_info info = prof_scan_part_info(reader, i);
        err = prof_symbols_add_part(symbols, i, &info);
        if (!err)
            err = prof_scan_part(reader, i, query, resolve_batch, symbols);
    }
    return err;
}

static int save_run(const char *store, const char *run)
{
    prof_reader *reader = NULL;
    int status = prof_open_run(store, run, &reader);
    if (status)
        return status;
    struct prof_symbols *symbols = prof_symbols_create();
    status = prof_exit_status_of(symbols ? resolve_run(reader, symbols) : -ENOMEM);
    const int64_t saved = status ? 0 : prof_symbols_save(symbols);
    if (saved < 0)
        status = prof_fail("cannot save the names in %s: %s", store, strerror((int)-saved));
    if (!status) {
        for (size_t i = 0; prof_symbols_problem(symbols, i); i++)
            prof_note(PROF_NOTES_ON_STDERR, "%s", prof_symbols_problem(symbols, i));
        prof_print("Run ");
        prof_put_text(run, SIZE_MAX);
        prof_print(" carries the names of %s.\n", prof_say_amount((uint64_t)saved, "frame").text);
    }
    prof_symbols_destroy(symbols);
    prof_reader_close(reader);
    return status;
}

static int run_symbols(const struct prof_arguments *arguments)
{
    prof_reader *reader = NULL;
    int status = prof_option_open_store(arguments, &reader);
    const bool only_selected = prof_argument(arguments, &prof_run_option) != NULL;
    prof_run_info run = {.size = sizeof run};
    for (uint32_t i = 0; !status && prof_reader_run_at(reader, i, &run) == 0; i++)
        if (run.selected || !only_selected)
            status = save_run(arguments->operands[0], run.name);
    prof_reader_close(reader);
    return status;
}

const struct prof_command prof_symbols_command = {
    .name = "symbols",
    .summary = "Make a store carry the names of its sampled functions",
    .description = "Looks up the function, file and line of every sampled address, in every run "
                   "unless --run names one, and saves them in the store. It then reads the same on "
                   "another machine, and after a rebuild. Names that it carries already are kept.",
    .examples = {"prof symbols run.prof"},
    .operands = {"STORE"},
    .options = {&prof_run_option},
    .run = run_symbols,
};
