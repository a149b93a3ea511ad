#include "base/text.h"
#include "cli/command.h"
#include "cli/spelling.h"
#include "export/cleanup.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

extern const struct prof_command prof_report_command, prof_info_command, prof_check_command,
    prof_stacks_command, prof_top_command, prof_run_command, prof_doctor_command,
    prof_causal_command, prof_counters_command, prof_export_command, prof_diff_command,
    prof_symbols_command;

static const struct prof_command *const commands[] = {
    &prof_run_command,
    &prof_report_command,
    &prof_diff_command,
    &prof_export_command,
    &prof_info_command,
    &prof_check_command,
    &prof_symbols_command,
    &prof_stacks_command,
    &prof_top_command,
    &prof_causal_command,
    &prof_counters_command,
    &prof_doctor_command,
    NULL,
};

/* NULL, after saying so, if there is none. */
static const struct prof_command *find_command(const char *name)
{
    struct prof_spelling spelling = {.typed = name + strspn(name, "-")};
    for (const struct prof_command *const *command = commands; *command; command++) {
        if (strcasecmp(name, (*command)->name) == 0)
            return *command;
        prof_spelling_offer(&spelling, (*command)->name);
    }
    prof_spelling_offer(&spelling, "help");
    prof_spelling_offer(&spelling, "--version");
    struct stat status;
    if (stat(name, &status) == 0 && S_ISDIR(status.st_mode) && strpbrk(name, "./"))
        prof_misuse("a command must come first, as in: prof report %s; see prof help", name);
    else
        prof_misuse("there is no command '%s'%s; see prof help", name,
                    prof_spelling_hint(&spelling, "").text);
    return NULL;
}

static int show_help(const char *topic)
{
    if (!topic || prof_same_word(topic, "help") || strcmp(topic, "-h") == 0) {
        prof_help_overview(commands);
        return PROF_EXIT_DONE;
    }
    const struct prof_command *command = find_command(topic);
    if (!command)
        return PROF_EXIT_USAGE;
    prof_help_command(command);
    return PROF_EXIT_DONE;
}

static int run(char *const *words)
{
    if (prof_same_word(words[0], "help") || strcmp(words[0], "-h") == 0) {
        if (!words[1] || !prof_same_word(words[1], "man"))
            return show_help(words[1]);
        prof_help_manual(commands);
        return PROF_EXIT_DONE;
    }
    if (prof_same_word(words[0], "version") || strcmp(words[0], "-V") == 0) {
        prof_print("prof %d.%d.%d\n", PROF_VERSION_MAJOR, PROF_VERSION_MINOR, PROF_VERSION_PATCH);
        return PROF_EXIT_DONE;
    }

    const struct prof_command *command = find_command(words[0]);
    if (command && command->run_words)
        return command->run_words(words + 1);
    struct prof_arguments arguments;
    if (!command || prof_arguments_parse(command, words + 1, &arguments))
        return PROF_EXIT_USAGE;
    return arguments.wants_help ? show_help(command->name) : command->run(&arguments);
}

int main(int argc, char **argv)
{
    prof_output_begin();
    prof_cleanup_on_signals();
    if (argc < 2)
        return prof_misuse("a command is needed, as in: prof report run.prof; see prof help");
    return prof_output_end(run(argv + 1));
}
