/* The parts of `prof run`. Calls give an exit status, after saying what is wrong. */
#ifndef PROF_CLI_RUN_H
#define PROF_CLI_RUN_H

#include "recorder/recorder.h"

#include <limits.h>

#define PROF_PRELOAD_NAME "libprof_preload.so"

struct prof_run_request {
    const char *store;
    const char *values[PROF_MAX_SETTINGS]; /**< by the index of the setting, as they were typed */
    char *const *command;
    uint32_t pid; /**< to attach to, in place of a command */
    bool wants_help;
};

int prof_run_parse(char *const *words, struct prof_run_request *request);

/** A logger for reading settings ahead of the recorder, which gives the warnings. */
void prof_run_stay_silent(const char *message, void *user);

/** Whether the settings make sense together, and to their sources. */
int prof_run_check_settings(const struct prof_run_request *request);

/** Whether a library lies beside the preload library. `path` is where it would, or empty if the
 *  preload library is missing. */
bool prof_run_find_library(const char *file, char path[PATH_MAX]);

/** The adapters that an option asks for. The list ends with one that has no setting. */
extern const struct prof_run_adapter {
    const char *setting; /**< also the name of its source */
    const char *file;
    const char *build_option;
    int (*offer)(const char *path); /**< has the command load it */
} prof_run_adapters[];

/** What is started, and for whom. */
struct prof_run_launch {
    const char *program;
    char *const *command;
    char store[PATH_MAX];
    struct prof_hub *hub; /**< NULL if there is no shared memory */
};

/** Makes the store and the hub, and sets the variables that the command and the recorder go by. */
int prof_run_prepare(const struct prof_run_request *request, struct prof_run_launch *launch);

/** The first and the last step of that. */
int prof_run_set_settings(const struct prof_run_request *request);
int prof_run_set_store(const char *store, char absolute[PATH_MAX]);

/** By the variables, the first option that needs a source or an adapter inside the process. NULL if
 *  there is none. */
const char *prof_run_needs_preload(void);

/** Runs the command beside a recorder, and ends as the command does. */
int prof_run_supervise(const struct prof_run_launch *launch);

int prof_run_attach(const struct prof_run_request *request);

/** Closes all descriptors but these and standard error. */
void prof_run_keep_descriptors(const int *kept, size_t count);

/** Changes what `ps` shows, so that a search for the command does not find this process too. That
 *  overwrites the command's words, so it returns a copy. */
char *const *prof_run_retitle(const char *title, char *const *command);

int prof_run_set(const char *name, const char *value, bool replaces);

/** Adds a library, by its absolute path, to those that the command preloads. */
int prof_run_preload(const char *path);

/** Offers the command the libraries that the variables ask for. */
int prof_run_offer_libraries(char *const *command);

/** The command to run: `command`, or else one that also has a launcher pass the variables on to
 * other nodes. NULL if there is no memory. */
char *const *prof_run_reach_other_nodes(char *const *command);

/** The file that execvp() would run. */
bool prof_run_locate(const char *program, char path[PATH_MAX]);

/** Says so if the variables ask for a preload that the loader will not give this program. */
void prof_run_warn_if_unreachable(const char *program);

#endif
