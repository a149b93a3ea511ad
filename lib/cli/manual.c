/* The manual page, in the macros of man(7), from the tables that --help is made of. */
#include "cli/command.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    /* Of the page's source. The formatter fills lines anew. */
    LINE_WIDTH = 60
};

/* A hyphen within a word is typography; any other is typed, and must survive copying. */
static void put_escaped(const char *text, size_t length, bool is_code)
{
    is_code = is_code || *text == '-';
    for (const char *end = text + length; text < end; text++) {
        if (*text == '\\')
            prof_put("\\e");
        else if (*text == '\'')
            prof_put("\\(aq");
        else if (*text == '-' && is_code)
            prof_put("\\-");
        else
            prof_put_bytes(text, 1);
    }
}

static void put_code(const char *text)
{
    put_escaped(text, strlen(text), true);
}

/* Each sentence starts a line, as roff expects. */
static void put_prose(const char *text)
{
    size_t column = 0;
    for (text += strspn(text, " \n"); *text; text += strspn(text, " \n")) {
        size_t length = strcspn(text, " \n");
        if (column && column + length > LINE_WIDTH) {
            prof_put("\n");
            column = 0;
        }
        /* A line that began with a full stop would be a request. */
        prof_put(column ? " " : *text == '.' ? "\\&" : "");
        put_escaped(text, length, false);
        column = text[length - 1] == '.' ? LINE_WIDTH : column + length + 1;
        text += length;
    }
    prof_put("\n");
}

static void put_term(const char *term, const char *meaning)
{
    prof_put(".TP\n\\fB");
    put_code(term);
    prof_put("\\fR\n");
    put_prose(meaning);
}

static void put_option(const struct prof_option *option)
{
    prof_put(".TP\n");
    if (option->letter)
        prof_print("\\fB\\-%c\\fR, ", option->letter);
    prof_put("\\fB\\-\\-");
    put_code(option->name);
    if (option->value) {
        prof_put(" \\fI");
        put_code(option->value);
    }
    prof_put("\\fR\n");
    put_prose(option->help);
}

static void put_command(const struct prof_command *command)
{
    command = command->with_options ? command->with_options() : command;
    prof_print(".SS prof %s\n\\fBprof %s\\fR [\\fIOPTIONS\\fR]", command->name, command->name);
    for (size_t i = 0; i < PROF_MAX_OPERANDS && command->operands[i]; i++) {
        prof_put(" \\fI");
        put_code(command->operands[i]);
        prof_put("\\fR");
    }
    prof_put("\n.PP\n");
    put_prose(command->description);
    for (size_t i = 0; command->options[i]; i++)
        put_option(command->options[i]);

    prof_put(".PP\nExamples:\n.PP\n.RS 4\n.nf\n");
    for (size_t i = 0; i < PROF_LENGTH_OF(command->examples) && command->examples[i]; i++) {
        put_code(command->examples[i]);
        prof_put("\n");
    }
    prof_put(".fi\n.RE\n");
}

/* The variable is how a packager asks for a reproducible build. */
static void put_title(void)
{
    const char *fixed = getenv("SOURCE_DATE_EPOCH");
    time_t seconds = fixed ? (time_t)strtoll(fixed, NULL, 10) : time(NULL);
    struct tm parts;
    char date[32] = "";
    if (gmtime_r(&seconds, &parts))
        strftime(date, sizeof date, "%Y-%m-%d", &parts);
    prof_print(".TH PROF 1 %s \"prof %d.%d.%d\" \"User Commands\"\n", date, PROF_VERSION_MAJOR,
               PROF_VERSION_MINOR, PROF_VERSION_PATCH);
}

void prof_help_manual(const struct prof_command *const *commands)
{
    put_title();
    prof_put(".nh\n.ad l\n"
             ".SH NAME\nprof \\- profile a program, and read what has been recorded\n"
             ".SH SYNOPSIS\n\\fBprof\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR] [\\fIARGUMENTS\\fR]\n"
             ".br\n\\fBprof help\\fR [\\fICOMMAND\\fR]\n.br\n\\fBprof \\-\\-version\\fR\n"
             ".SH DESCRIPTION\n");
    put_prose("A program that links libprof, or that prof run starts, records to a store, which is "
              "a directory. A store holds one run for each job that wrote to it, and a run has one "
              "part for each process. Commands read the newest run, also while it is being "
              "written, and --run picks another.");
    prof_put(".PP\n");
    put_prose("Options are written --name value or --name=value, and -- ends them. Times are "
              "written like 250ms, 1.5s or 2min. Every command takes --help.");
    for (size_t i = 0; commands[i]; i++)
        put_term(commands[i]->name, commands[i]->summary);
    prof_put(".SH COMMANDS\n");
    for (size_t i = 0; commands[i]; i++)
        put_command(commands[i]);

    prof_put(".SH ENVIRONMENT\n");
    put_term("PROF_OPTION", "Each setting among the options of prof run is also a variable, as in "
                            "PROF_CPU_SAMPLE=1000, for any program that records.");
    put_term("PROF_SYMBOL_PATH", "Folders in which to look for the files that were sampled.");
    put_term("COLUMNS", "The width of text. Default: that of the terminal, or 120.");
    put_term("TMPDIR", "Where to keep what is sorted, when it does not fit in memory.");
    prof_put(".SH EXIT STATUS\n");
    put_term("0", "Done, also for an incomplete run, or when the reader of a pipe has gone.");
    put_term("1", "Failed, or prof check found damage, or prof diff --fail-above did not pass.");
    put_term("2", "Wrong usage.");
    prof_put(".PP\n");
    put_prose("prof run ends as its command did.");
    prof_put(".SH SEE ALSO\n");
    put_prose("The folder docs of the source explains the columns, the JSON keys and the library.");
}
