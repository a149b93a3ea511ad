/* Options that several commands take. Calls give an exit status, after saying what is wrong. */
#ifndef PROF_CLI_COMMON_OPTIONS_H
#define PROF_CLI_COMMON_OPTIONS_H

#include "api/analysis/analysis.h"
#include "cli/command.h"

extern const struct prof_option prof_run_option, prof_text_or_json_option, prof_rank_option,
    prof_thread_option, prof_category_option, prof_from_option, prof_to_option, prof_output_option;

/** Opens a run, or the newest for NULL, and shows the progress of reading it. */
int prof_open_run(const char *store, const char *run, prof_reader **reader);

/** Opens the run that --run names, of the store that the first operand names. */
int prof_option_open_store(const struct prof_arguments *arguments, prof_reader **reader);

/** The same, with what the filter options select. */
int prof_option_open_analysis(const struct prof_arguments *arguments, prof_analysis **analysis);

/** Sends standard output to the file that --output names, if it is given. */
int prof_option_redirect(const struct prof_arguments *arguments);

/** Whether the output is for a terminal, even before prof_option_redirect(). */
bool prof_option_writes_to_terminal(const struct prof_arguments *arguments);

/** The one of `formats`, which end with NULL, that the option names. Without the option, the one
 *  that --output has as its extension; else `index` is left alone. */
int prof_option_format(const struct prof_arguments *arguments, const struct prof_option *option,
                       const char *const *formats, size_t *index);

int prof_option_wants_json(const struct prof_arguments *arguments, bool *json);

/** From those of the filter options that the command has. Free the filter either way. */
int prof_option_filter(const struct prof_arguments *arguments, struct prof_filter *filter);

#endif
