/* The options of prof run, which are the table of settings. */
#include "base/text.h"
#include "cli/run/run.h"
#include "report/text/output.h"
#include "session/source.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int keep_value(const char **kept, const char *name, const char *value)
{
    if (!value || !*value)
        return prof_misuse("--%s needs a value; see prof run --help", name);
    if (*kept && strcmp(*kept, value) != 0)
        return prof_misuse("--%s is given twice, as '%s' and as '%s'", name, *kept, value);
    *kept = value;
    return PROF_EXIT_DONE;
}

static int check_value(const struct prof_setting *setting, const char *value)
{
    char *copy = strdup(value);
    if (!copy)
        return prof_fail("out of memory");
    uint64_t number;
    bool is_good = setting->type->parse(prof_trim(copy), &number);
    free(copy);
    return is_good ? PROF_EXIT_DONE
                   : prof_misuse("--%s is '%s', but must be %s", setting->name, value,
                                 setting->type->expected);
}

/* The value after "=", or else the next word. */
static const char *take_value(char *const **words)
{
    const char *equals = strchr(**words, '=');
    if (equals)
        return equals + 1;
    return (*words)[1] && strcmp((*words)[1], "--") != 0 ? *++*words : NULL;
}

static int take_pid(struct prof_run_request *request, const char *value)
{
    char *end = NULL;
    long pid = value ? strtol(value, &end, 10) : 0;
    if (pid <= 0 || pid > INT32_MAX || end[strspn(end, " \t\r\n")])
        return prof_misuse("--pid is '%s', but must be the number of one process",
                           value ? value : "");
    if (request->pid && request->pid != pid)
        return prof_misuse("--pid is given twice, as %u and as %ld", request->pid, pid);
    request->pid = (uint32_t)pid;
    return PROF_EXIT_DONE;
}

/* Leaves *words at the last word that belongs to the option. */
static int take_option(struct prof_run_request *request, char *const **words)
{
    const char *word = **words;
    char name[2 * PROF_LONGEST_SETTING];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    if (strcmp(name, "-h") == 0 || prof_same_word(name, "help")) {
        request->wants_help = true;
        return PROF_EXIT_DONE;
    }
    if (strcmp(name, "-o") == 0 || prof_same_word(name, "output"))
        return keep_value(&request->store, "output", take_value(words));
    if (strcmp(name, "-p") == 0 || prof_same_word(name, "pid"))
        return take_pid(request, take_value(words));

    /* By its letters, this is nearest to --mpi. */
    if (prof_same_word(name, "omp"))
        return prof_misuse("run has no option %s; for OpenMP it is --openmp", name);

    size_t distance;
    size_t index = prof_setting_nearest(name, &distance);
    const struct prof_setting *setting = prof_setting_at(index);
    if (distance)
        return prof_misuse("run has no option %s; the nearest is --%s; see prof run --help", name,
                           prof_word_distance(name, "output") < distance ? "output"
                                                                         : setting->name);
    bool is_bare_switch = !setting->type->placeholder && !strchr(word, '=');
    const char *value = is_bare_switch ? "on" : take_value(words);
    int status = keep_value(&request->values[index], setting->name, value);
    return status || !value ? status : check_value(setting, value);
}

int prof_run_parse(char *const *words, struct prof_run_request *request)
{
    *request = (struct prof_run_request){0};
    for (; *words && **words == '-' && strcmp(*words, "--") != 0; words++) {
        int status = take_option(request, &words);
        if (status || request->wants_help)
            return status;
    }
    request->command = *words && strcmp(*words, "--") == 0 ? words + 1 : words;
    if (!request->store)
        return prof_misuse("run needs a store, as in: prof run -o run.prof -- ./program");
    if (request->pid && *request->command)
        return prof_misuse("run takes --pid or a command, but not both");
    if (!request->pid && !*request->command)
        return prof_misuse("run needs a command, as in: prof run -o run.prof -- ./program");
    return PROF_EXIT_DONE;
}

/* For prof_session_opts.settings, and for free(). That syntax cannot carry every text. */
static char *settings_text(const struct prof_run_request *request, bool has_store)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    for (size_t i = 0; stream && prof_setting_at(i); i++) {
        const struct prof_setting *setting = prof_setting_at(i);
        const char *value = request->values[i];
        if (value && !strpbrk(value, ";#\r\n") && (has_store || !setting->needs_store))
            fprintf(stream, "%s=%s\n", setting->name, value);
    }
    if (stream)
        fclose(stream);
    return text;
}

static int check_together(const struct prof_run_request *request)
{
    char *text = settings_text(request, true);
    prof_session_opts opts = {.size = sizeof opts, .store = request->store, .settings = text};
    struct prof_settings settings;
    int error = prof_settings_resolve(&opts, &settings);
    prof_settings_free(&settings);
    free(text);
    return error ? prof_misuse("%s", prof_last_error()) : PROF_EXIT_DONE;
}

/* In a child, since sources may load runtimes and set variables that the command would inherit. */
static int check_with_sources(const struct prof_run_request *request)
{
    pid_t child = fork();
    if (child == 0) {
        unsetenv(PROF_RECORDER_VARIABLE);
        prof_session_opts opts = {.size = sizeof opts, .settings = settings_text(request, false)};
        prof_session *session;
        bool is_wrong = prof_session_create(&opts, &session) == -EINVAL;
        _exit(is_wrong ? prof_misuse("%s", prof_last_error()) : PROF_EXIT_DONE);
    }
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return WIFEXITED(status) && WEXITSTATUS(status) == PROF_EXIT_USAGE ? PROF_EXIT_USAGE
                                                                       : PROF_EXIT_DONE;
}

/* Names of counters, kernels and the like, which only their source can judge. */
static bool has_list(const struct prof_run_request *request)
{
    for (size_t i = PROF_OWN_SETTINGS; prof_setting_at(i); i++)
        if (request->values[i] && prof_setting_at(i)->type->placeholder &&
            strncmp(prof_setting_at(i)->name, "cpu-", 4) != 0)
            return true;
    return false;
}

void prof_run_stay_silent(const char *message, void *user)
{
    (void)message;
    (void)user;
}

int prof_run_check_settings(const struct prof_run_request *request)
{
    /* The recorder warns of bad variables. */
    prof_set_logger(prof_run_stay_silent, NULL);
    int status = check_together(request);
    /* Plug-ins may add counters, but must run only inside the command. */
    const char *tools = getenv("PROF_TOOLS");
    if (!status && !(tools && *tools) && has_list(request))
        status = check_with_sources(request);
    prof_set_logger(NULL, NULL);
    return status;
}
