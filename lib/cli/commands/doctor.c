/* prof doctor: what each source can do on this machine. */
#include "cli/command.h"
#include "cli/common_options.h"
#include "cli/run/run.h"
#include "report/text/escape.h"
#include "report/text/json.h"
#include "session/source.h"

#include <stdlib.h>

enum {
    STATE_COLUMN = 12,
    TEXT_COLUMN = 25
};

static const char *state_name(uint32_t state)
{
    if (state == PROF_SOURCE_AVAILABLE)
        return "available";
    return state == PROF_SOURCE_DEGRADED ? "degraded" : "unavailable";
}

static void put_json(struct prof_json *json, const char *name,
                     const struct prof_source_status *status)
{
    prof_json_begin_row(json);
    prof_json_text(json, "name", name);
    prof_json_text(json, "state", state_name(status->state));
    prof_json_text(json, "reason", status->reason[0] ? status->reason : NULL);
    prof_json_text(json, "remedy", status->remedy[0] ? status->remedy : NULL);
    prof_json_end_row(json);
}

static void put_text(const char *name, const struct prof_source_status *status)
{
    prof_print("%-*s", STATE_COLUMN, name);
    if (status->reason[0]) {
        prof_print("%-*s", TEXT_COLUMN - STATE_COLUMN, state_name(status->state));
        prof_put_paragraph(status->reason, TEXT_COLUMN);
    } else {
        prof_print("%s\n", state_name(status->state));
    }
    if (status->remedy[0]) {
        prof_print("%-*s%-*s", STATE_COLUMN, "", TEXT_COLUMN - STATE_COLUMN, "remedy:");
        prof_put_paragraph(status->remedy, TEXT_COLUMN);
    }
}

/* As text without `json`. */
static void examine(struct prof_json *json, const char *name,
                    void (*probe)(struct prof_source_status *))
{
    struct prof_source_status status = {.state = PROF_SOURCE_AVAILABLE};
    if (probe)
        probe(&status);
    if (json)
        put_json(json, name, &status);
    else
        put_text(name, &status);
}

static void probe_preload(struct prof_source_status *status)
{
    char *path = prof_run_find_preload();
    if (!path)
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE,
                               "the library that prof run needs is missing", "install prof again");
    free(path);
}

static int run(const struct prof_arguments *arguments)
{
    bool wants_json;
    int status = prof_option_wants_json(arguments, &wants_json);
    if (status)
        return status;
    struct prof_json *json = wants_json ? &(struct prof_json){0} : NULL;
    if (json) {
        prof_json_begin_object(json, NULL);
        prof_json_begin_array(json, "sources");
    }
    for (const struct prof_source *const *source = prof_sources(); *source; source++)
        examine(json, (*source)->name, (*source)->probe);
    examine(json, "preload", probe_preload);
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
