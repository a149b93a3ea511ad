#include "session/settings.h"

#include "base/error.h"
#include "base/sync.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VARIABLE_PREFIX "PROF_"
#define SMALLEST_BUDGET (UINT64_C(1) << 20)

enum {
    LONGEST_SETTINGS = 64 * 1024,
    LONGEST_NAME = 64,
    NEAR_MISS = 2
};

struct type {
    bool (*parse)(const char *text, uint64_t *value);
    const char *expected;
};

static bool means_never(const char *text)
{
    return prof_parse_choice(text, (const char *const[]){"never", "off", "none", NULL}) >= 0;
}

static bool parse_duration(const char *text, uint64_t *value)
{
    *value = PROF_FOREVER;
    return means_never(text) || (prof_parse_duration(text, value) && *value >= PROF_MILLISECOND);
}

static bool parse_budget(const char *text, uint64_t *value)
{
    *value = 0;
    return means_never(text) ||
           (prof_parse_size(text, value) && (!*value || *value >= SMALLEST_BUDGET));
}

static bool parse_switch(const char *text, uint64_t *value)
{
    bool on = false;
    bool parsed = prof_parse_boolean(text, &on);
    *value = on;
    return parsed;
}

static bool parse_choice(const char *text, const char *const *choices, uint64_t *value)
{
    int index = prof_parse_choice(text, choices);
    *value = (uint64_t)index;
    return index >= 0;
}

static bool parse_policy(const char *text, uint64_t *value)
{
    return parse_choice(text, (const char *const[]){"lossless", "drop", NULL}, value);
}

static bool parse_layout(const char *text, uint64_t *value)
{
    return parse_choice(text, (const char *const[]){"auto", "lmdb", "log", NULL}, value);
}

static const struct type duration = {
    parse_duration, "a duration of at least 1 ms with its unit, such as 250ms or 2s, or never"};
static const struct type budget = {parse_budget, "a size of at least 1 MiB, such as 2GiB, or none"};
static const struct type on_or_off = {parse_switch, "on or off"};
static const struct type policy = {parse_policy, "lossless or drop"};
static const struct type layout = {parse_layout, "auto, lmdb or log"};

static const struct setting {
    const char *name;
    const struct type *type;
    size_t offset;
    bool needs_store;
} table[] = {
    {"flush-interval", &duration, offsetof(struct prof_settings, flush_interval_ns), false},
    {"timeout", &duration, offsetof(struct prof_settings, timeout_ns), false},
    {"disk-budget", &budget, offsetof(struct prof_settings, disk_budget), true},
    {"crash-safe", &on_or_off, offsetof(struct prof_settings, crash_safe), true},
    {"summary", &on_or_off, offsetof(struct prof_settings, summary), true},
    {"store-policy", &policy, offsetof(struct prof_settings, store_policy), true},
    {"store-layout", &layout, offsetof(struct prof_settings, store_layout), true},
};

enum {
    SETTING_COUNT = sizeof table / sizeof *table
};

struct draft {
    struct prof_settings values;
    bool is_set[SETTING_COUNT];
};

static uint64_t *value_of(struct prof_settings *settings, const struct setting *setting)
{
    return (uint64_t *)(void *)((char *)settings + setting->offset);
}

static const struct setting *nearest(const char *name, size_t *distance)
{
    const struct setting *best = table;
    *distance = SIZE_MAX;
    for (const struct setting *setting = table; setting < table + SETTING_COUNT; setting++) {
        size_t edits = prof_word_distance(name, setting->name);
        if (edits < *distance) {
            *distance = edits;
            best = setting;
        }
    }
    return best;
}

static int apply_assignment(struct draft *draft, char *assignment)
{
    size_t name_length = strcspn(assignment, "=:");
    /* A bare name turns a switch on. */
    const char *text = assignment[name_length] ? prof_trim(assignment + name_length + 1) : NULL;
    assignment[name_length] = '\0';
    const char *name = prof_trim(assignment);
    size_t distance;
    const struct setting *setting = nearest(name, &distance);
    if (distance)
        return PROF_FAIL(EINVAL, "there is no setting \"%.100s\"; the nearest is \"%s\"", name,
                         setting->name);
    if (!text)
        text = setting->type == &on_or_off ? "on" : "";
    if (!setting->type->parse(text, value_of(&draft->values, setting)))
        return PROF_FAIL(EINVAL, "the setting %s is \"%.100s\", but must be %s", setting->name,
                         text, setting->type->expected);
    draft->is_set[setting - table] = true;
    return 0;
}

static int apply_text(struct draft *draft, const char *text)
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
                error = apply_assignment(draft, assignment);
    }
    free(copy);
    return error;
}

static uint64_t from_milliseconds(uint32_t milliseconds)
{
    return milliseconds == PROF_NEVER ? PROF_FOREVER : milliseconds * PROF_MILLISECOND;
}

static int apply_fields(struct draft *draft, const prof_session_opts *opts)
{
    if (opts->flags & ~(uint32_t)(PROF_SESSION_CRASH_SAFE | PROF_SESSION_SUMMARY) || opts->reserved)
        return PROF_FAIL(EINVAL, "prof_session_opts has unknown flags, or sets `reserved`");
    if (opts->store_policy > PROF_POLICY_DROP)
        return PROF_FAIL(EINVAL, "prof_session_opts.store_policy is no prof_policy");
    if (opts->store_layout > PROF_LAYOUT_LOG)
        return PROF_FAIL(EINVAL, "prof_session_opts.store_layout is no prof_layout");
    if (opts->disk_budget && opts->disk_budget < SMALLEST_BUDGET)
        return PROF_FAIL(EINVAL, "prof_session_opts.disk_budget is less than 1 MiB");
    struct prof_settings fields = {.flush_interval_ns = from_milliseconds(opts->flush_interval_ms),
                                   .timeout_ns = from_milliseconds(opts->timeout_ms),
                                   .disk_budget = opts->disk_budget,
                                   .crash_safe = (opts->flags & PROF_SESSION_CRASH_SAFE) != 0,
                                   .summary = (opts->flags & PROF_SESSION_SUMMARY) != 0,
                                   .store_policy = opts->store_policy,
                                   .store_layout = opts->store_layout};
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        if (!*value_of(&fields, &table[i]))
            continue;
        *value_of(&draft->values, &table[i]) = *value_of(&fields, &table[i]);
        draft->is_set[i] = true;
    }
    return 0;
}

static const char *conflict(const struct prof_settings *settings)
{
    if (settings->summary && settings->crash_safe)
        return "summary and crash-safe exclude each other";
    if (settings->summary && settings->disk_budget)
        return "summary and disk-budget exclude each other";
    return NULL;
}

static void warn_of_misspelling(const char *name, const struct setting *setting)
{
    char proper[LONGEST_NAME];
    snprintf(proper, sizeof proper, "%s", setting->name);
    for (char *at = proper; *at; at++)
        *at = (char)(*at == '-' ? '_' : *at - 'a' + 'A');
    prof_warn("ignoring " VARIABLE_PREFIX "%s; did you mean " VARIABLE_PREFIX "%s?", name, proper);
}

static void apply_variable(struct draft *draft, bool has_store, const char *name, const char *text)
{
    size_t distance;
    const struct setting *setting = nearest(name, &distance);
    /* Other programs have variables that begin like ours, so only a near miss is remarked on. */
    if (distance && distance <= NEAR_MISS)
        warn_of_misspelling(name, setting);
    if (distance || !*text || draft->is_set[setting - table] ||
        (setting->needs_store && !has_store))
        return;
    struct prof_settings changed = draft->values;
    if (!setting->type->parse(text, value_of(&changed, setting)))
        prof_warn("ignoring " VARIABLE_PREFIX "%s=%.100s: it must be %s", name, text,
                  setting->type->expected);
    else if (conflict(&changed))
        prof_warn("ignoring " VARIABLE_PREFIX "%s: %s", name, conflict(&changed));
    else if (changed.store_layout == PROF_LAYOUT_LMDB && !PROF_HAVE_LMDB)
        prof_warn("ignoring " VARIABLE_PREFIX "%s: this prof was built without LMDB", name);
    else
        draft->values = changed;
}

static void apply_environment(struct draft *draft, bool has_store)
{
    for (char **entry = environ; entry && *entry; entry++) {
        if (strncmp(*entry, VARIABLE_PREFIX, strlen(VARIABLE_PREFIX)) != 0)
            continue;
        const char *start = *entry + strlen(VARIABLE_PREFIX);
        size_t length = strcspn(start, "=");
        char name[LONGEST_NAME];
        if (length < sizeof name && start[length]) {
            snprintf(name, sizeof name, "%.*s", (int)length, start);
            apply_variable(draft, has_store, name, start + length + 1);
        }
    }
}

int prof_settings_resolve(const prof_session_opts *opts, struct prof_settings *settings)
{
    struct draft draft = {
        .values = {.flush_interval_ns = 200 * PROF_MILLISECOND, .timeout_ns = 10 * PROF_SECOND}};
    int error = opts->settings ? apply_text(&draft, opts->settings) : 0;
    if (!error)
        error = apply_fields(&draft, opts);
    if (error)
        return error;
    if (conflict(&draft.values))
        return PROF_FAIL(EINVAL, "%s", conflict(&draft.values));
    if (!opts->store &&
        (draft.values.crash_safe || draft.values.summary || draft.values.disk_budget))
        return PROF_FAIL(EINVAL, "crash-safe, summary and disk-budget need a store");
    apply_environment(&draft, opts->store != NULL);
    *settings = draft.values;
    return 0;
}
