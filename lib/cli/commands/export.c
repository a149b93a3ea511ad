#include "export/export.h"
#include "base/text.h"
#include "cli/common_options.h"
#include "cli/values.h"
#include "report/notes.h"

#include <errno.h>
#include <string.h>

enum {
    MOST_FORMATS = 16
};

static const struct prof_option format_option = {
    "to", 0, "FORMAT", "perfetto, chrome, otf2, rocpd, folded, csv or att. Required."};
static const struct prof_option output_option = {
    "output", 'o', "FILE",
    "Where to write: a file, for otf2 and att a folder, or - for standard output. Required."};

static int read_format(const struct prof_arguments *arguments, size_t *index)
{
    const char *given = prof_argument(arguments, &format_option);
    uint64_t ns = 0;
    if (!given)
        return prof_misuse("export needs a format, as in --to perfetto; see prof export --help");
    if (prof_parse_duration(given, &ns))
        return prof_misuse("here --to names the format; the window ends at --until %s", given);
    if (prof_same_word(given, "html"))
        return prof_misuse("the HTML page is a report: prof report -o report.html %s",
                           arguments->operands[0]);

    const char *names[MOST_FORMATS + 1] = {0};
    for (size_t i = 0; i < MOST_FORMATS && prof_export_formats[i]; i++)
        names[i] = prof_export_formats[i]->name;
    return prof_value_word(arguments, &format_option, names, index);
}

static int check_output(const struct prof_export_format *format, const char *output)
{
    if (!output)
        return prof_misuse("export needs -o FILE; see prof export --help");
    bool to_standard_output = strcmp(output, "-") == 0;
    if (to_standard_output && format->output.type != PROF_DESTINATION_STREAM)
        return prof_misuse("%s cannot go to standard output; give -o a path", format->name);
    if (to_standard_output && format->is_binary && prof_output_is_terminal())
        return prof_misuse("%s is not text; give -o a file, or redirect the output", format->name);
    return PROF_EXIT_DONE;
}

static int export_run(prof_analysis *analysis, const char *format, const char *output)
{
    const int err = prof_analysis_export(analysis, format, output);
    for (uint32_t i = 0; !err && prof_analysis_note_at(analysis, i); i++)
        prof_note(PROF_NOTES_ON_STDERR, "%s", prof_analysis_note_at(analysis, i));
    return !err || err == -EPIPE ? PROF_EXIT_DONE : prof_fail("%s", prof_last_error());
}

static int run_export(const struct prof_arguments *arguments)
{
    const char *output = prof_argument(arguments, &output_option);
    size_t format = 0;
    prof_analysis *analysis = NULL;
    int status = read_format(arguments, &format);
    if (!status)
        status = check_output(prof_export_formats[format], output);
    if (!status)
        status = prof_option_open_analysis(arguments, &analysis);
    if (!status)
        status = export_run(analysis, prof_export_formats[format]->name, output);
    prof_analysis_close(analysis);
    return status;
}

const struct prof_command prof_export_command = {
    .name = "export",
    .summary = "Write a run in another tool's format",
    .description =
        "perfetto is for ui.perfetto.dev, chrome is Trace Event JSON, otf2 is for Vampir and its "
        "kin, rocpd is AMD's SQLite schema, folded is for flame graphs, csv has a row for each "
        "record, and att has the thread traces for ROCprof Compute Viewer. The output appears "
        "whole or not at all.",
    .examples = {"prof export --to perfetto -o run.pftrace run.prof",
                 "prof export --to chrome --rank 0-3 --from 10s --until 11s -o run.json run.prof",
                 "prof export --to folded -o - run.prof | flamegraph.pl >run.svg"},
    .operands = {"STORE"},
    .options = {&format_option, &output_option, &prof_rank_option, &prof_thread_option,
                &prof_category_option, &prof_from_option, &prof_to_option, &prof_run_option},
    .run = run_export,
};
