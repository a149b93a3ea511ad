#include "analysis/findings/phrases.h"
#include "analysis/run/salvage.h"
#include "analysis/run/scan.h"
#include "base/arithmetic.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/common_options.h"
#include "report/text/escape.h"
#include "report/text/progress.h"
#include "store/job.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const struct prof_option output_option = {
    "output", 'o', "NEW", "Write what can be saved to a new store, which must not exist yet."};

struct check {
    const char *store;
    const char *output; /* NULL if nothing is to be saved */
    bool as_json;
    struct prof_json json;
    struct prof_salvage salvage;

    const char *run; /* the one being read */
    const char *path;
    uint64_t part_events;

    uint64_t runs;
    uint64_t parts;
    uint64_t damages;
    uint64_t unfinished;
    uint64_t events;
    uint64_t lost;
    uint64_t saved;
};

static void put_problem(struct check *check, const char *type, const char *cause)
{
    if (check->as_json) {
        prof_json_begin_row(&check->json);
        prof_json_text(&check->json, "type", type);
        prof_json_text(&check->json, "run", check->run);
        prof_json_text(&check->json, "path", check->path);
        prof_json_text(&check->json, "cause", cause);
        prof_json_end_row(&check->json);
        return;
    }
    prof_print("%s: ", type);
    if (!strstr(cause, check->path)) {
        prof_put_text(check->path, SIZE_MAX);
        prof_put(": ");
    }
    prof_put_text(cause, SIZE_MAX);
    prof_put("\n");
}

static void put_damage(struct check *check, const char *cause)
{
    check->damages++;
    put_problem(check, "damaged", cause ? cause : "stored bytes are missing or wrong");
}

static int visit_batch(const prof_batch *batch, void *user)
{
    struct check *check = user;
    PROF_BATCH_FOREACH (record, batch) {
        prof_capped_add(&check->part_events, prof_events_in(record));
        const prof_loss *loss = (const prof_loss *)record;
        if (record->kind == PROF_KIND_LOSS && loss->cause == PROF_LOSS_DAMAGED) {
            prof_capped_add(&check->lost, loss->count);
            put_damage(check, loss->detail);
        }
        int err = check->output ? prof_salvage_put(&check->salvage, record) : 0;
        if (err)
            return err;
    }
    return 0;
}

static void check_state(struct check *check, const prof_part_info *part)
{
    const char *state = prof_say_part_state(part->state);
    if (part->state == PROF_PART_RUNNING)
        put_problem(check, state, "it is still being recorded");
    else if (part->state == PROF_PART_INTERRUPTED)
        put_problem(check, state, "its process ended without stopping its session");
    else if (part->state == PROF_PART_FAILED)
        put_problem(check, state, part->problem ? part->problem : "writing failed");
    else
        return;
    check->unfinished++;
}

static int fail_to_save(const struct check *check, int err)
{
    if (err == -ENOMEM)
        return prof_exit_status_of(err);
    return prof_fail("cannot save to %s: %s", check->output, prof_last_error());
}

/* Readers name a run with a prefix in front of the name that its writers gave. */
static const char *writers_name(const char *run)
{
    return prof_starts_with(run, PROF_RUN_PREFIX) ? run + strlen(PROF_RUN_PREFIX) : run;
}

static int check_part(struct check *check, prof_reader *reader, uint32_t index)
{
    prof_part_info part = prof_scan_part_info(reader, index);
    check->parts++;
    check->path = part.path;
    check->part_events = 0;
    check_state(check, &part);

    int err = 0;
    if (check->output)
        err = prof_salvage_begin(&check->salvage, check->output, writers_name(check->run), &part,
                                 prof_say_part_state(part.state));
    if (!err)
        err = prof_scan_part(reader, index, (prof_query){0}, visit_batch, check);
    int status = err ? fail_to_save(check, err) : PROF_EXIT_DONE;
    prof_capped_add(&check->events, check->part_events);
    if (check->output) {
        err = prof_salvage_end(&check->salvage);
        if (err && !status)
            status = fail_to_save(check, err);
        check->saved += check->part_events - check->salvage.refused;
    }
    return status;
}

static int check_run(struct check *check, prof_reader *store, const prof_run_info *run)
{
    check->runs++;
    check->run = run->name;
    check->path = check->store;
    /* By its own path, since opening the store looks at every run. */
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", check->store, run->name);
    prof_reader *reader = run->selected ? store : NULL;
    int err = reader ? 0 : prof_reader_open(path, NULL, &reader);
    if (err == -ENOMEM)
        return prof_exit_status_of(err);
    if (err) {
        check->damages++;
        put_problem(check, "unreadable", prof_last_error());
        return PROF_EXIT_DONE;
    }

    prof_progress_watch(reader, check->store);
    int status = PROF_EXIT_DONE;
    uint32_t part_count = prof_scan_selected_run(reader, NULL).part_count;
    for (uint32_t i = 0; i < part_count && !status; i++)
        status = check_part(check, reader, i);
    if (!status && part_count && check->output) {
        /* The saved run's folder is named as a writer names it, which a renamed run's was not. */
        char folder[sizeof PROF_RUN_PREFIX + PROF_RUN_KEY_SIZE] = PROF_RUN_PREFIX;
        prof_run_key(writers_name(run->name), folder + strlen(PROF_RUN_PREFIX));
        err = prof_salvage_copy_names(check->output, folder, prof_scan_part_info(reader, 0).path);
    }
    if (err)
        status = prof_fail("cannot save to %s: %s", check->output, strerror(-err));
    if (reader != store)
        prof_reader_close(reader);
    return status;
}

static void put_text_verdict(const struct check *check)
{
    char line[4096];
    char scope[256];
    snprintf(scope, sizeof scope, "%s in %s of %s", prof_say_amount(check->events, "event").text,
             prof_say_amount(check->parts, "part").text, prof_say_amount(check->runs, "run").text);
    if (!check->damages)
        snprintf(line, sizeof line, "%s: no damage; all %s can be read.%s", check->store, scope,
                 check->unfinished ? " The recording is incomplete." : "");
    else
        snprintf(line, sizeof line, "%s: damaged in %s. %s can be saved%s", check->store,
                 prof_say_amount(check->damages, "place").text, scope,
                 check->output || !check->events ? "." : ": prof check -o NEW writes them to NEW.");
    prof_put_paragraph(line, 0);
    if (check->lost)
        prof_print("Lost: at least %s.\n", prof_say_amount(check->lost, "event").text);
    if (check->output) {
        snprintf(line, sizeof line, "Saved %s to %s.", prof_say_amount(check->saved, "event").text,
                 check->output);
        prof_put_paragraph(line, 0);
    }
}

static void put_json_verdict(struct check *check)
{
    struct prof_json *json = &check->json;
    prof_json_end_array(json);
    prof_json_bool(json, "damaged", check->damages > 0);
    prof_json_bool(json, "complete", !check->damages && !check->unfinished);
    prof_json_count(json, "runs", check->runs);
    prof_json_count(json, "parts", check->parts);
    prof_json_count(json, "records", check->events);
    prof_json_count(json, "lost", check->lost);
    prof_json_count_if(json, "saved", check->output != NULL, check->saved);
    prof_json_end_object(json);
}

static int check_store(struct check *check, prof_reader *reader, bool only_selected)
{
    if (check->as_json) {
        prof_json_begin_object(&check->json, NULL);
        prof_json_begin_array(&check->json, "problems");
    }
    prof_run_info run = {.size = sizeof run};
    for (uint32_t i = 0; prof_reader_run_at(reader, i, &run) == 0; i++) {
        if ((run.selected || !only_selected) && check_run(check, reader, &run))
            return PROF_EXIT_FAILED;
    }
    if (check->as_json)
        put_json_verdict(check);
    else
        put_text_verdict(check);
    return check->damages ? PROF_EXIT_FAILED : PROF_EXIT_DONE;
}

static int run_check(const struct prof_arguments *arguments)
{
    struct check check = {
        .store = arguments->operands[0],
        .output = prof_argument(arguments, &output_option),
        .json = prof_output_json(),
    };
    int status = prof_option_wants_json(arguments, &check.as_json);
    struct stat existing;
    if (!status && check.output && lstat(check.output, &existing) == 0)
        status = prof_fail("%s exists already; -o needs a new path", check.output);

    prof_reader *reader = NULL;
    if (!status)
        status = prof_option_open_store(arguments, &reader);
    if (!status)
        status = check_store(&check, reader, prof_argument(arguments, &prof_run_option) != NULL);
    prof_reader_close(reader);
    return status;
}

const struct prof_command prof_check_command = {
    .name = "check",
    .summary = "Find damage in a store, and save what can be saved",
    .description = "Reads all of a store, every run unless --run names one, and names each problem "
                   "with its file and cause. The exit status is 1 if there is damage, with or "
                   "without -o. A run that was cut short is incomplete, but not damaged.",
    .examples = {"prof check run.prof", "prof check run.prof -o saved.prof"},
    .operands = {"STORE"},
    .options = {&output_option, &prof_text_or_json_option, &prof_run_option},
    .run = run_check,
};
