#include "cli/common_options.h"

#include "cli/values.h"
#include "report/text/progress.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

const struct prof_option prof_run_option = {
    "run", 0, "RUN", "The run to read, by name or number (see prof info). Default: the newest."};
const struct prof_option prof_text_or_json_option = {"format", 'f', "FORMAT",
                                                     "text (the default) or json."};
const struct prof_option prof_rank_option = {"rank", 0, "LIST",
                                             "Only these ranks, as in 0,4-7 or 0-:64."};
const struct prof_option prof_thread_option = {
    "thread", 0, "LIST", "Only these threads, by id or name (see prof info --threads)."};
const struct prof_option prof_category_option = {"category", 0, "LIST",
                                                 "Only events of these categories."};
const struct prof_option prof_from_option = {
    "from", 0, "TIME", "Only what happened from this long after the first event, as in 1.5s."};
const struct prof_option prof_to_option = {
    "until", 0, "TIME", "Only what happened until then. Events are cut to the window."};
const struct prof_option prof_output_option = {
    "output", 'o', "FILE",
    "Write to this file, which appears only once it is whole. Without --format, an extension such "
    "as .json chooses the format."};

/* A shell completes a path down to a run's folder as readily as to its store. */
static int refuse_store(const char *path, int err)
{
    const char *run_folder = NULL;
    for (const char *at = strstr(path, "/run-"); at; at = strstr(at + 1, "/run-"))
        run_folder = at;
    char reason[PATH_MAX];
    snprintf(reason, sizeof reason, "%s", prof_last_error());
    if (err != -EINVAL || !run_folder)
        return prof_fail("%s", reason);

    char store[PATH_MAX];
    snprintf(store, sizeof store, "%.*s", (int)(run_folder - path), path);
    prof_reader *reader = NULL;
    if (prof_reader_open(store, NULL, &reader))
        return prof_fail("%s", reason);
    prof_reader_close(reader);
    return prof_fail("%s is inside a store; name %s, and select with --run or --rank", path, store);
}

int prof_open_run(const char *store, const char *run, prof_reader **reader)
{
    const prof_reader_opts opts = {.size = sizeof opts, .run = run};
    int err = prof_reader_open(store, &opts, reader);
    if (err)
        return refuse_store(store, err);
    prof_progress_watch(*reader, store);
    return PROF_EXIT_DONE;
}

int prof_option_open_store(const struct prof_arguments *arguments, prof_reader **reader)
{
    return prof_open_run(arguments->operands[0], prof_argument(arguments, &prof_run_option),
                         reader);
}

/* NULL for standard output. */
static const char *output_file(const struct prof_arguments *arguments)
{
    const char *path = prof_argument(arguments, &prof_output_option);
    return path && strcmp(path, "-") != 0 ? path : NULL;
}

int prof_option_redirect(const struct prof_arguments *arguments)
{
    const char *path = output_file(arguments);
    const char *const stores[] = {arguments->operands[0], arguments->operands[1], NULL};
    return path ? prof_output_redirect(path, stores) : PROF_EXIT_DONE;
}

bool prof_option_writes_to_terminal(const struct prof_arguments *arguments)
{
    return !output_file(arguments) && prof_output_is_terminal();
}

int prof_option_format(const struct prof_arguments *arguments, const struct prof_option *option,
                       const char *const *formats, size_t *index)
{
    const char *path = output_file(arguments);
    const char *dot = path ? strrchr(path, '.') : NULL;
    if (dot && strcasecmp(dot, ".htm") == 0)
        dot = ".html";
    bool is_named = false;
    for (size_t i = 0; dot && formats[i]; i++) {
        if (strcasecmp(dot + 1, formats[i]) == 0) {
            *index = i;
            is_named = true;
        }
    }
    if (!is_named && dot && strcasecmp(dot, ".html") == 0 && !prof_argument(arguments, option))
        return prof_misuse("prof %s writes no HTML; for another format in %s, give --format",
                           arguments->command->name, path);
    return prof_value_word(arguments, option, formats, index);
}

int prof_option_wants_json(const struct prof_arguments *arguments, bool *json)
{
    static const char *const formats[] = {"text", "json", NULL};
    size_t format = 0;
    int status = prof_value_word(arguments, &prof_text_or_json_option, formats, &format);
    *json = format == 1;
    return status;
}

static int read_choices(const struct prof_arguments *arguments, const struct prof_option *option,
                        unsigned forms, struct prof_list *choices)
{
    const int err =
        prof_parse_choices(option->name, prof_argument(arguments, option), forms, choices);
    return err == -EINVAL ? prof_misuse("--%s", prof_last_error()) : prof_exit_status_of(err);
}

int prof_option_filter(const struct prof_arguments *arguments, struct prof_filter *filter)
{
    *filter = (struct prof_filter){0};
    int status = read_choices(arguments, &prof_rank_option, PROF_CHOICE_NUMBERS, &filter->ranks);
    if (!status)
        status = read_choices(arguments, &prof_thread_option,
                              PROF_CHOICE_NUMBERS | PROF_CHOICE_NAMES, &filter->threads);
    if (!status)
        status =
            read_choices(arguments, &prof_category_option, PROF_CHOICE_NAMES, &filter->categories);
    if (!status)
        status = prof_value_duration(arguments, &prof_from_option, &filter->from_ns);
    if (!status)
        status = prof_value_duration(arguments, &prof_to_option, &filter->to_ns);
    if (!status && prof_argument(arguments, &prof_to_option) && filter->to_ns <= filter->from_ns)
        return prof_misuse("the window is empty: --until must be later than --from");
    return status;
}

int prof_option_open_analysis(const struct prof_arguments *arguments, prof_analysis **analysis)
{
    /* The library would refuse a bad selection too, but in the words of its struct. */
    struct prof_filter filter;
    const int status = prof_option_filter(arguments, &filter);
    prof_filter_free(&filter);
    if (status)
        return status;
    const prof_analysis_opts opts = {
        .size = sizeof opts,
        .run = prof_argument(arguments, &prof_run_option),
        .ranks = prof_argument(arguments, &prof_rank_option),
        .threads = prof_argument(arguments, &prof_thread_option),
        .categories = prof_argument(arguments, &prof_category_option),
        .from_ns = filter.from_ns,
        .until_ns = filter.to_ns,
    };
    const char *store = arguments->operands[0];
    const int err = prof_analysis_open(store, &opts, analysis);
    if (err)
        return refuse_store(store, err);
    prof_progress_watch((*analysis)->run.reader, store);
    return PROF_EXIT_DONE;
}
