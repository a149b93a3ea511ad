/* A command of `prof`: a file that defines one of these, and a row in main.c. */
#ifndef PROF_CLI_COMMAND_H
#define PROF_CLI_COMMAND_H

#include "report/text/output.h"

#include <prof/reader.h>

enum {
    PROF_MAX_OPTIONS = 72,
    PROF_MAX_OPERANDS = 2
};

struct prof_option {
    const char *name;  /**< without the dashes */
    char letter;       /**< its short form, or 0 */
    const char *value; /**< what help calls its value; NULL if it takes none */
    const char *help;
};

struct prof_arguments;

struct prof_command {
    const char *name;
    const char *summary;
    const char *description;
    const char *examples[4];
    const char *operands[PROF_MAX_OPERANDS]; /**< their names; "[NAME]" is optional */
    const struct prof_option *options[PROF_MAX_OPTIONS];
    int (*run)(const struct prof_arguments *arguments); /**< gives the exit status */
    /** In place of `run`, for a command that parses its own words, and so answers --help itself. */
    int (*run_words)(char *const *words);
    /** For such a command: gives a copy of it that has `options`, for help and the manual. */
    const struct prof_command *(*with_options)(void);
};

/** A command line, with the values as they were typed. */
struct prof_arguments {
    const struct prof_command *command;
    const char *operands[PROF_MAX_OPERANDS];
    const char *values[PROF_MAX_OPTIONS];
    bool wants_help;
};

/** Takes the words after the command's name, up to a NULL. Gives an exit status. */
int prof_arguments_parse(const struct prof_command *command, char *const *words,
                         struct prof_arguments *arguments);

/** NULL if the option was not given, and "" for one that takes no value. */
const char *prof_argument(const struct prof_arguments *arguments, const struct prof_option *option);

/* These write to standard output. A list of commands ends with NULL. */
void prof_help_overview(const struct prof_command *const *commands);
void prof_help_command(const struct prof_command *command);
void prof_help_manual(const struct prof_command *const *commands);

#endif
