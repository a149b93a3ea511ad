/* prof doctor: what each source can do on this machine. */
#include "base/json.h"
#include "base/module.h"
#include "cli/command.h"
#include "cli/common_options.h"
#include "cli/run/run.h"
#include "report/text/escape.h"
#include "report/text/output.h"
#include "session/source.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum {
    STATE_COLUMN = 18,
    TEXT_COLUMN = 31
};

/* As text without `json`. */
static void put(struct prof_json *json, const char *name, const struct prof_source_status *status)
{
    const char *state = prof_word_for(PROF_KIND_SOURCE, "state", status->state);
    if (json) {
        prof_json_begin_row(json);
        prof_json_text(json, "name", name);
        prof_json_text(json, "state", state);
        prof_json_text(json, "reason", status->reason[0] ? status->reason : NULL);
        prof_json_text(json, "remedy", status->remedy[0] ? status->remedy : NULL);
        prof_json_end_row(json);
        return;
    }
    prof_print("%-*s%-*s", STATE_COLUMN, name, status->reason[0] ? TEXT_COLUMN - STATE_COLUMN : 0,
               state);
    prof_put_paragraph(status->reason, TEXT_COLUMN);
    if (status->remedy[0]) {
        prof_print("%-*s%-*s", STATE_COLUMN, "", TEXT_COLUMN - STATE_COLUMN, "remedy:");
        prof_put_paragraph(status->remedy, TEXT_COLUMN);
    }
}

static void examine_source(struct prof_json *json, const struct prof_source *source)
{
    struct prof_source_status status = {.state = PROF_SOURCE_AVAILABLE};
    if (source->probe)
        source->probe(&status);
    put(json, source->name, &status);
}

static bool has_openmp_with_tools(void)
{
    return prof_load_library("libomp.so.5", RTLD_LAZY) ||
           prof_load_library("libomp.so", RTLD_LAZY) || prof_load_library("libiomp5.so", RTLD_LAZY);
}

static void examine_adapter(struct prof_json *json, const struct prof_run_adapter *adapter)
{
    struct prof_source_status status = {.state = PROF_SOURCE_AVAILABLE};
    char path[PATH_MAX];
    if (!prof_run_find_library(adapter->file, path)) {
        prof_source_status_set(&status, PROF_SOURCE_UNAVAILABLE,
                               "prof was built or installed without it", NULL);
        snprintf(status.remedy, sizeof status.remedy, "build prof with -D%s=ON",
                 adapter->build_option);
    } else if (strcmp(adapter->setting, "openmp") == 0 && !has_openmp_with_tools()) {
        prof_source_status_set(&status, PROF_SOURCE_DEGRADED,
                               "neither LLVM's nor Intel's runtime is on the loader's path, and "
                               "GCC's libgomp has no tool interface",
                               "for programs built with GCC, install LLVM's libomp (libomp-dev)");
    }
    put(json, adapter->setting, &status);
}

static void examine_preload(struct prof_json *json)
{
    struct prof_source_status status = {.state = PROF_SOURCE_AVAILABLE};
    char path[PATH_MAX];
    if (!prof_run_find_library(PROF_PRELOAD_NAME, path))
        prof_source_status_set(&status, PROF_SOURCE_UNAVAILABLE,
                               "the library that prof run needs is missing", "install prof again");
    put(json, "preload", &status);
}

static int run(const struct prof_arguments *arguments)
{
    bool wants_json;
    int status = prof_option_wants_json(arguments, &wants_json);
    if (status)
        return status;
    struct prof_json output = prof_output_json();
    struct prof_json *json = wants_json ? &output : NULL;
    if (json) {
        prof_json_begin_object(json, NULL);
        prof_json_begin_array(json, "sources");
    }
    for (const struct prof_source *const *source = prof_sources(); *source; source++)
        examine_source(json, *source);
    for (const struct prof_run_adapter *adapter = prof_run_adapters; adapter->setting; adapter++)
        examine_adapter(json, adapter);
    examine_preload(json);
    if (json) {
        prof_json_end_array(json);
        prof_json_end_object(json);
    }
    return PROF_EXIT_DONE;
}

const struct prof_command prof_doctor_command = {
    .name = "doctor",
    .summary = "Say what can be measured on this machine",
    .description = "Lists each source of this build as available, degraded or unavailable for "
                   "this user, with the reason and the remedy. Run it where the job will run.",
    .examples = {"prof doctor", "srun prof doctor --format json"},
    .options = {&prof_text_or_json_option},
    .run = run,
};
