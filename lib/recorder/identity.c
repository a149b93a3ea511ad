#include "recorder/identity.h"

#include "base/intern.h"
#include "base/text.h"
#include "store/job.h"

#include <stdlib.h>
#include <unistd.h>

/* Settings are resolved once for each distinct set of PROF_ variables. */
static struct prof_intern variable_sets;
static struct prof_map settings_by_set;
static struct prof_bytes scratch;

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcmp(word, *words) != 0)
        words++;
    return *words != NULL;
}

bool prof_is_launcher(const char *program, const char *argument)
{
    static const char *const names[] = {"mpirun",  "mpiexec", "orterun", "orted", "hydra_pmi_proxy",
                                        "prterun", "prted",   "prte",    "srun",  "jsrun",
                                        "aprun",   NULL};
    /* A simulation may well be called flux too. */
    static const char *const verbs[] = {"run", "submit", "batch", "alloc", "start", "exec", NULL};
    const char *name = basename(program);
    /* As in mpiexec.hydra. */
    return is_among(name, names) || strncmp(name, "mpirun.", 7) == 0 ||
           strncmp(name, "mpiexec.", 8) == 0 ||
           (strcmp(name, "flux") == 0 && argument && is_among(argument, verbs));
}

/* With NULL, the first. NULL after the last. */
static char *next_word(const struct prof_bytes *words, char *word)
{
    size_t offset = word ? (size_t)(word - (char *)words->data) + strlen(word) + 1 : 0;
    return offset < words->size ? (char *)words->data + offset : NULL;
}

static void put_word(struct prof_bytes *words, const char *word)
{
    prof_bytes_put(words, word, strlen(word) + 1);
}

static void keep_variable(struct prof_identity *identity, const char *assignment)
{
    if (prof_starts_with(assignment, PROF_SETTING_PREFIX) ||
        prof_starts_with(assignment, "OMP_TOOL=") || prof_job_is_launcher_variable(assignment))
        put_word(&identity->environment, assignment);
}

char **prof_identity_environment(const struct prof_identity *identity)
{
    struct prof_bytes pointers = {0};
    for (char *assignment = NULL; (assignment = next_word(&identity->environment, assignment));)
        prof_bytes_put(&pointers, &assignment, sizeof assignment);
    prof_bytes_put(&pointers, &(char *){NULL}, sizeof(char *));
    if (pointers.failed)
        prof_bytes_free(&pointers);
    return (char **)(void *)pointers.data;
}

static const struct prof_settings *settings_for(char *const *environment)
{
    prof_bytes_clear(&scratch);
    for (char *const *assignment = environment; *assignment; assignment++)
        if (prof_starts_with(*assignment, PROF_SETTING_PREFIX))
            put_word(&scratch, *assignment);
    const void *set = prof_intern_add(&variable_sets, scratch.data, scratch.size);
    struct prof_settings *settings =
        (void *)(uintptr_t)prof_map_get(&settings_by_set, (uintptr_t)set);
    if (!set || settings || !(settings = malloc(sizeof *settings)))
        return settings;
    prof_session_opts opts = {.size = sizeof opts, .store = prof_tracer.opts.store};
    prof_settings_resolve_in(environment, &opts, settings);
    if (prof_map_set(&settings_by_set, (uintptr_t)set, (uintptr_t)settings))
        return settings;
    prof_settings_free(settings);
    free(settings);
    return NULL;
}

static bool is_prof_run(const struct prof_bytes *command)
{
    char *program = next_word(command, NULL);
    const char *verb = program ? next_word(command, program) : NULL;
    return verb && strcmp(basename(program), "prof") == 0 && strcmp(verb, "run") == 0;
}

/* Works out the rest from the command and the environment. */
static bool judge(struct prof_identity *identity)
{
    char **environment = prof_identity_environment(identity);
    const struct prof_settings *settings = environment ? settings_for(environment) : NULL;
    if (settings && identity->command.size) {
        const char *ours = getenv(PROF_RECORDER_VARIABLE);
        const char *theirs = prof_variable_in(environment, PROF_RECORDER_VARIABLE);
        /* As under a prof run inside this one. */
        bool has_other_recorder = ours && theirs && strcmp(ours, theirs) != 0;
        char *program = next_word(&identity->command, NULL);
        bool is_launcher = prof_is_launcher(program, next_word(&identity->command, program));
        identity->settings = settings;
        identity->rank = prof_job_rank_in(environment);
        identity->is_under_launcher |= is_launcher;
        has_other_recorder |= identity->rank >= 0 && is_prof_run(&identity->command);
        identity->is_left_out = has_other_recorder || is_launcher ||
                                (identity->rank < 0 && identity->is_under_launcher) ||
                                prof_settings_leave_out_rank(settings, identity->rank);
    }
    free(environment);
    return settings && identity->command.size;
}

bool prof_identity_of_root(struct prof_identity *identity)
{
    *identity = (struct prof_identity){0};
    for (char **assignment = environ; *assignment; assignment++)
        keep_variable(identity, *assignment);
    for (char *const *word = prof_tracer.opts.command; word && *word; word++)
        put_word(&identity->command, *word);
    if (!prof_tracer.opts.command)
        put_word(&identity->command, "");
    return judge(identity);
}

bool prof_identity_copy(const struct prof_identity *from, struct prof_identity *to)
{
    *to = *from;
    to->command = to->environment = (struct prof_bytes){0};
    prof_bytes_put(&to->command, from->command.data, from->command.size);
    prof_bytes_put(&to->environment, from->environment.data, from->environment.size);
    return !to->command.failed && !to->environment.failed;
}

/* Leaves the process's environment in `scratch`, and returns its recorder's address or NULL. */
static const char *read_environment(uint32_t pid)
{
    static const char start[] = PROF_RECORDER_VARIABLE "=";
    if (prof_proc_read(pid, "environ", &scratch) == 0)
        for (char *assignment = NULL; (assignment = next_word(&scratch, assignment));)
            if (prof_starts_with(assignment, start))
                return assignment + strlen(start);
    return NULL;
}

bool prof_identity_is_ours(uint32_t pid)
{
    const char *ours = getenv(PROF_RECORDER_VARIABLE);
    const char *theirs = ours ? read_environment(pid) : NULL;
    return theirs && strcmp(ours, theirs) == 0;
}

bool prof_identity_read(uint32_t pid, struct prof_identity *identity)
{
    if (prof_proc_read(pid, "cmdline", &scratch) != 0 || !scratch.size)
        return false;
    /* A program that has renamed itself may leave the last word without its NUL. */
    prof_bytes_clear(&identity->command);
    prof_bytes_put(&identity->command, scratch.data,
                   scratch.size + (scratch.data[scratch.size - 1] != '\0'));
    /* One with an emptied or unreadable environment goes on with its parent's. */
    if (read_environment(pid)) {
        prof_bytes_clear(&identity->environment);
        for (char *assignment = NULL; (assignment = next_word(&scratch, assignment));)
            keep_variable(identity, assignment);
    }
    return judge(identity);
}

void prof_identity_rename(struct prof_identity *identity, const char *name)
{
    prof_bytes_clear(&identity->command);
    put_word(&identity->command, name);
}

void prof_identity_free(struct prof_identity *identity)
{
    prof_bytes_free(&identity->command);
    prof_bytes_free(&identity->environment);
}
