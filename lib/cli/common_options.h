/* Options that several commands take. Calls give an exit status, after saying what is wrong. */
#ifndef PROF_CLI_COMMON_OPTIONS_H
#define PROF_CLI_COMMON_OPTIONS_H

#include "analysis/filter.h"
#include "cli/command.h"

extern const struct prof_option prof_run_option, prof_text_or_json_option, prof_rank_option,
    prof_thread_option, prof_category_option, prof_from_option, prof_to_option;

/** Opens the run that --run names, of the store that the first operand names. */
int prof_option_open_store(const struct prof_arguments *arguments, prof_reader **reader);

int prof_option_wants_json(const struct prof_arguments *arguments, bool *json);

/** From those of the filter options that the command has. Free the filter either way. */
int prof_option_filter(const struct prof_arguments *arguments, struct prof_filter *filter);

#endif
