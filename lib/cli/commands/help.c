#include "cli/command.h"
#include "report/text/escape.h"

#include <stdio.h>
#include <string.h>

enum {
    OPTION_COLUMN = 24
};

void prof_help_overview(const struct prof_command *const *commands)
{
    prof_put("Usage: prof COMMAND [OPTIONS] [ARGUMENTS]\n\n");
    prof_put_paragraph("Profiles a program, and reads what has been recorded.", 0);
    prof_put("\nCommands:\n");
    for (; *commands; commands++) {
        prof_print("  %-9s", (*commands)->name);
        prof_put_paragraph((*commands)->summary, 11);
    }
    prof_put("\nExample:\n  prof report run.prof\n\n");
    prof_put_paragraph(
        "`prof help COMMAND` explains a command, `prof help --man` writes the manual page, and "
        "`prof --version` gives the version. The exit status is 0 when done, 1 on failure and 2 on "
        "wrong usage.",
        0);
}

static void put_option(const struct prof_option *option)
{
    char letter[8] = "";
    char forms[64];
    if (option->letter)
        snprintf(letter, sizeof letter, "-%c,", option->letter);
    snprintf(forms, sizeof forms, "  %-3s --%s%s%s", letter, option->name, option->value ? " " : "",
             option->value ? option->value : "");
    if (strlen(forms) < OPTION_COLUMN)
        prof_print("%-*s", OPTION_COLUMN, forms);
    else
        prof_print("%s\n%*s", forms, OPTION_COLUMN, "");
    prof_put_paragraph(option->help, OPTION_COLUMN);
}

void prof_help_command(const struct prof_command *command)
{
    command = command->with_options ? command->with_options() : command;
    prof_print("Usage: prof %s [OPTIONS]", command->name);
    for (size_t i = 0; i < PROF_MAX_OPERANDS && command->operands[i]; i++)
        prof_print(" %s", command->operands[i]);
    prof_put("\n\n");
    prof_put_paragraph(command->description, 0);

    prof_put("\nOptions:\n");
    for (size_t i = 0; command->options[i]; i++)
        put_option(command->options[i]);
    put_option(&(struct prof_option){"help", 'h', NULL, "Show this help."});

    prof_put("\nExamples:\n");
    for (size_t i = 0; i < PROF_LENGTH_OF(command->examples) && command->examples[i]; i++)
        prof_print("  %s\n", command->examples[i]);
}
