#include "symbols/symbols.h"
#include "analysis/findings/phrases.h"
#include "analysis/run/scan.h"
#include "cli/common_options.h"
#include "report/notes.h"
#include "report/text/escape.h"

#include <errno.h>
#include <string.h>

static int resolve_sample(struct prof_scan *scan, const prof_record *record, void *stack)
{
    if (record->kind != PROF_KIND_CPU_SAMPLE)
        return 0;
    return prof_stack_resolve(stack, scan->run->symbols, scan->index,
                              (const prof_cpu_sample *)record);
}

static int resolve_part(struct prof_scan *scan, void *stack)
{
    const prof_query query = {.kinds = PROF_KIND_BIT(PROF_KIND_MODULE) |
                                       PROF_KIND_BIT(PROF_KIND_CPU_SAMPLE)};
    return prof_scan_records(scan, query, resolve_sample, stack);
}

static int save_run(const char *store, const char *name)
{
    struct prof_run run = {0};
    int status = prof_open_run(store, name, &run.reader);
    if (status)
        return status;
    struct prof_symbols *symbols = run.symbols = prof_symbols_create();
    struct prof_stack stack = {0};
    status =
        prof_exit_status_of(symbols ? prof_scan_parts(&run, NULL, resolve_part, &stack) : -ENOMEM);
    const int64_t saved = status ? 0 : prof_symbols_save(symbols);
    if (saved < 0)
        status = prof_fail("cannot save the names in %s: %s", store, strerror((int)-saved));
    if (!status) {
        for (size_t i = 0; prof_symbols_problem(symbols, i); i++)
            prof_note(PROF_NOTES_ON_STDERR, "%s", prof_symbols_problem(symbols, i));
        prof_print("Run ");
        prof_put_text(name, SIZE_MAX);
        prof_print(" carries the names of %s.\n", prof_say_amount((uint64_t)saved, "frame").text);
    }
    prof_stack_free(&stack);
    prof_run_free(&run);
    prof_reader_close(run.reader);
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
