#include "session/settings/settings.h"

#include "base/error.h"
#include "base/rank_list.h"
#include "base/sync.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LONGEST_SETTINGS = 64 * 1024,
    NEAR_MISS = 2
};

void prof_settings_free(struct prof_settings *settings)
{
    for (size_t i = 0; i < PROF_MAX_SETTINGS; i++)
        free(settings->values[i].text);
}

/* Fails with a message that starts with `label`. */
static int parse_value(const struct prof_setting *setting, const char *label, const char *text,
                       struct prof_setting_value *value)
{
    *value = (struct prof_setting_value){.text = strdup(text)};
    if (!value->text)
        return PROF_FAIL_SYSTEM(ENOMEM, "%s cannot be read", label);
    const char *trimmed = prof_trim(value->text);
    memmove(value->text, trimmed, strlen(trimmed) + 1);
    if (setting->type->parse(value->text, &value->number))
        return 0;
    free(value->text);
    return PROF_FAIL(EINVAL, "%s is \"%.100s\", but must be %s", label, text,
                     setting->type->expected);
}

static void replace(struct prof_settings *settings, size_t index, struct prof_setting_value value)
{
    free(settings->values[index].text);
    settings->values[index] = value;
}

/* False, with a message, if there is none of that name. */
static bool find(const char *name, size_t *index)
{
    size_t distance;
    *index = prof_setting_nearest(name, &distance);
    if (distance)
        prof_set_error(EINVAL, false, "there is no setting \"%.100s\"; the nearest is \"%s\"", name,
                       prof_setting_at(*index)->name);
    return !distance;
}

static int apply_assignment(struct prof_settings *settings, char *assignment)
{
    size_t name_length = strcspn(assignment, "=:");
    const char *text = assignment[name_length] ? prof_trim(assignment + name_length + 1) : NULL;
    assignment[name_length] = '\0';
    const char *name = prof_trim(assignment);
    size_t index;
    if (!find(name, &index))
        return -EINVAL;
    const struct prof_setting *setting = prof_setting_at(index);
    /* A bare name turns a switch on. */
    if (!text)
        text = setting->type->placeholder ? "" : "on";
    struct prof_setting_value value;
    int error = parse_value(setting, setting->name, text, &value);
    value.is_from_program = true;
    if (!error)
        replace(settings, index, value);
    return error;
}

static int apply_text(struct prof_settings *settings, const char *text)
{
    if (strnlen(text, LONGEST_SETTINGS + 1) > LONGEST_SETTINGS)
        return PROF_FAIL(E2BIG, "the settings are longer than %d bytes", LONGEST_SETTINGS);
    const char byte_order_mark[] = "\xef\xbb\xbf";
    if (strncmp(text, byte_order_mark, sizeof byte_order_mark - 1) == 0)
        text += sizeof byte_order_mark - 1;
    char *copy = strdup(text);
    if (!copy)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot read the settings");
    int error = 0;
    char *lines = copy;
    for (char *line; !error && (line = strsep(&lines, "\r\n"));) {
        line[strcspn(line, "#")] = '\0';
        for (char *assignment; !error && (assignment = strsep(&line, ";"));)
            if (assignment[strspn(assignment, " \t")])
                error = apply_assignment(settings, assignment);
    }
    free(copy);
    return error;
}

static uint64_t from_milliseconds(uint32_t milliseconds)
{
    return milliseconds == PROF_NEVER ? PROF_FOREVER : milliseconds * PROF_MILLISECOND;
}

static int apply_fields(struct prof_settings *settings, const prof_session_opts *opts)
{
    if (opts->flags & ~(uint32_t)(PROF_SESSION_CRASH_SAFE | PROF_SESSION_SUMMARY) || opts->reserved)
        return PROF_FAIL(EINVAL, "prof_session_opts has unknown flags, or sets `reserved`");
    if (opts->store_policy > PROF_POLICY_DROP)
        return PROF_FAIL(EINVAL, "prof_session_opts.store_policy is no prof_policy");
    if (opts->store_layout > PROF_LAYOUT_LOG)
        return PROF_FAIL(EINVAL, "prof_session_opts.store_layout is no prof_layout");
    if (opts->disk_budget && opts->disk_budget < PROF_SMALLEST_BUDGET)
        return PROF_FAIL(EINVAL, "prof_session_opts.disk_budget is less than 1 MiB");
    const uint64_t fields[PROF_OWN_SETTINGS] = {
        [PROF_SETTING_FLUSH_INTERVAL] = from_milliseconds(opts->flush_interval_ms),
        [PROF_SETTING_TIMEOUT] = from_milliseconds(opts->timeout_ms),
        [PROF_SETTING_DISK_BUDGET] = opts->disk_budget,
        [PROF_SETTING_CRASH_SAFE] = (opts->flags & PROF_SESSION_CRASH_SAFE) != 0,
        [PROF_SETTING_SUMMARY] = (opts->flags & PROF_SESSION_SUMMARY) != 0,
        [PROF_SETTING_STORE_POLICY] = opts->store_policy,
        [PROF_SETTING_STORE_LAYOUT] = opts->store_layout};
    for (size_t i = 0; i < PROF_OWN_SETTINGS; i++)
        if (fields[i])
            replace(settings, i, (struct prof_setting_value){fields[i], NULL, true});
    return 0;
}

static const char *conflict(const struct prof_settings *settings, bool has_store)
{
    bool summary = prof_own_setting(settings, PROF_SETTING_SUMMARY);
    bool crash_safe = prof_own_setting(settings, PROF_SETTING_CRASH_SAFE);
    bool has_budget = prof_own_setting(settings, PROF_SETTING_DISK_BUDGET);
    if (summary && crash_safe)
        return "summary and crash-safe exclude each other";
    if (summary && has_budget)
        return "summary and disk-budget exclude each other";
    if (!has_store && (summary || crash_safe || has_budget))
        return "crash-safe, summary and disk-budget need a store";
    return NULL;
}

/* The indices of the settings whose bad variables are warned of. */
struct warned {
    size_t first;
    size_t end;
};

static void apply_variable(struct prof_settings *settings, bool has_store, struct warned warned,
                           const char *variable, const char *text)
{
    size_t distance;
    size_t index = prof_setting_nearest(variable + strlen(PROF_SETTING_PREFIX), &distance);
    const struct prof_setting *setting = prof_setting_at(index);
    bool warns = index >= warned.first && index < warned.end;
    /* Other programs have variables that begin like ours, so only a near miss is remarked on. */
    if (warns && distance && distance <= NEAR_MISS && distance * 3 <= strlen(setting->name)) {
        char proper[PROF_LONGEST_SETTING];
        prof_setting_variable(setting, proper);
        prof_warn("ignoring %s; did you mean %s?", variable, proper);
    }
    if (distance || !*text || settings->values[index].is_from_program ||
        (setting->needs_store && !has_store))
        return;
    struct prof_setting_value value;
    if (parse_value(setting, variable, text, &value)) {
        if (warns)
            prof_warn("%s; ignoring it", prof_local_last_error());
        return;
    }
    uint64_t before = settings->values[index].number;
    replace(settings, index, value);
    const char *problem = conflict(settings, has_store);
    if (index == PROF_SETTING_STORE_LAYOUT && value.number == PROF_LAYOUT_LMDB && !PROF_HAVE_LMDB)
        problem = "this prof was built without LMDB";
    if (problem) {
        if (warns)
            prof_warn("ignoring %s: %s", variable, problem);
        replace(settings, index, (struct prof_setting_value){.number = before});
    }
}

static void apply_environment(char *const *environment, struct prof_settings *settings,
                              bool has_store, struct warned warned)
{
    for (char *const *entry = environment; entry && *entry; entry++) {
        size_t length = strcspn(*entry, "=");
        char variable[PROF_LONGEST_SETTING];
        if (strncmp(*entry, PROF_SETTING_PREFIX, strlen(PROF_SETTING_PREFIX)) != 0 ||
            length >= sizeof variable || !(*entry)[length])
            continue;
        snprintf(variable, sizeof variable, "%.*s", (int)length, *entry);
        apply_variable(settings, has_store, warned, variable, *entry + length + 1);
    }
}

static void set_defaults(struct prof_settings *settings)
{
    *settings = (struct prof_settings){.count = prof_setting_count()};
    for (size_t i = 0; i < settings->count; i++)
        settings->values[i].number = prof_setting_at(i)->fallback;
}

void prof_settings_read_variables(struct prof_settings *settings, size_t first, size_t end)
{
    set_defaults(settings);
    apply_environment(environ, settings, false, (struct warned){first, end});
}

int prof_settings_resolve_in(char *const *environment, const prof_session_opts *opts,
                             struct prof_settings *settings)
{
    set_defaults(settings);
    int error = opts->settings ? apply_text(settings, opts->settings) : 0;
    if (!error)
        error = apply_fields(settings, opts);
    settings->store = opts->store;
    const char *problem = conflict(settings, opts->store != NULL);
    if (!error && problem)
        error = PROF_FAIL(EINVAL, "%s", problem);
    if (!error)
        apply_environment(environment, settings, opts->store != NULL,
                          (struct warned){0, PROF_MAX_SETTINGS});
    return error;
}

int prof_settings_resolve(const prof_session_opts *opts, struct prof_settings *settings)
{
    return prof_settings_resolve_in(environ, opts, settings);
}

bool prof_settings_leave_out_rank(const struct prof_settings *settings, int32_t rank)
{
    return rank >= 0 && !prof_rank_list_has(prof_settings_ranks(settings), (uint32_t)rank);
}

const struct prof_setting_value *prof_setting_named(const struct prof_settings *settings,
                                                    const char *name)
{
    for (size_t i = 0; prof_setting_at(i); i++)
        if (strcmp(prof_setting_at(i)->name, name) == 0)
            return &settings->values[i];
    static const struct prof_setting_value none;
    return &none;
}

uint64_t prof_setting_number(const struct prof_settings *settings, const char *name)
{
    return prof_setting_named(settings, name)->number;
}

const char *prof_setting_text(const struct prof_settings *settings, const char *name)
{
    return prof_setting_named(settings, name)->text;
}

bool prof_settings_come_from_program(const struct prof_settings *settings,
                                     const struct prof_setting *list)
{
    for (; list && list->name; list++)
        if (prof_setting_named(settings, list->name)->is_from_program)
            return true;
    return false;
}

/* What the program last gave a session. The store to `is_set` follows that to `number`, and both
 * are sequentially consistent with the loads in prof_local_source_get_setting(). */
static struct {
    _Atomic uint64_t number;
    atomic_bool is_set;
} remembered[PROF_MAX_SETTINGS];

void prof_settings_remember(const struct prof_settings *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        if (settings->values[i].is_from_program) {
            remembered[i].number = settings->values[i].number;
            remembered[i].is_set = true;
        }
    }
}

int prof_local_source_get_setting(const char *name, uint64_t *number)
{
    if (!name || !number)
        return PROF_FAIL(EINVAL,
                         "prof_source_get_setting needs a name, and a place for the number");
    size_t index;
    if (!find(name, &index))
        return -ENOENT;
    struct prof_settings variables;
    prof_settings_read_variables(&variables, 0, 0);
    *number = remembered[index].is_set ? remembered[index].number : variables.values[index].number;
    prof_settings_free(&variables);
    return 0;
}
