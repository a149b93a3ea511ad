#include "session/settings/setting.h"

#include "base/rank_list.h"
#include "base/text.h"
#include "session/settings/adapters.h"
#include "session/source.h"

#include <stdio.h>
#include <string.h>

static bool means_never(const char *text)
{
    return prof_parse_choice(text, (const char *const[]){"never", "off", "none", NULL}) >= 0;
}

static bool parse_duration(const char *text, uint64_t *value)
{
    *value = PROF_FOREVER;
    return means_never(text) || prof_parse_duration(text, value);
}

static bool parse_period(const char *text, uint64_t *value)
{
    return parse_duration(text, value) && *value >= PROF_MILLISECOND;
}

static bool parse_text(const char *text, uint64_t *value)
{
    *value = *text != '\0';
    return true;
}

static bool parse_number(const char *text, uint64_t *value)
{
    *value = 0;
    for (const char *at = text; *at; at++)
        if (*at < '0' || *at > '9' || __builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, *at - '0', value))
            return false;
    return *text != '\0';
}

static bool parse_budget(const char *text, uint64_t *value)
{
    *value = 0;
    return means_never(text) ||
           (prof_parse_size(text, value) && (!*value || *value >= PROF_SMALLEST_BUDGET));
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

static bool parse_ranks(const char *text, uint64_t *value)
{
    *value = !prof_same_word(text, "all");
    return prof_rank_list_is_valid(text);
}

const struct prof_setting_type prof_switch_type = {parse_switch, "on or off", NULL};
const struct prof_setting_type prof_period_type = {
    parse_period, "a duration of at least 1 ms with its unit, such as 250ms or 2s, or never",
    "TIME"};
const struct prof_setting_type prof_duration_type = {
    parse_duration, "a duration with its unit, such as 250ms or 2s, or never", "TIME"};
static const struct prof_setting_type budget_type = {
    parse_budget, "a size of at least 1 MiB, such as 2GiB, or none", "SIZE"};
static const struct prof_setting_type policy_type = {parse_policy, "lossless or drop", "POLICY"};
static const struct prof_setting_type layout_type = {parse_layout, "auto, lmdb or log", "LAYOUT"};
const struct prof_setting_type prof_text_type = {parse_text, "text", "TEXT"};
const struct prof_setting_type prof_number_type = {parse_number, "a whole number, from 0", "N"};
const struct prof_setting_type prof_size_type = {prof_parse_size, "a size, such as 64KiB", "SIZE"};
static const struct prof_setting_type ranks_type = {
    parse_ranks, "a list of ranks, such as 0,4-7 or 0-:64 for every 64th, or all", "LIST"};

static const struct prof_setting own_settings[PROF_OWN_SETTINGS] = {
    [PROF_SETTING_FLUSH_INTERVAL] = {"flush-interval", &prof_period_type, 200 * PROF_MILLISECOND,
                                     "how old an event may get before it is stored (200ms)", false},
    [PROF_SETTING_TIMEOUT] = {"timeout", &prof_period_type, 10 * PROF_SECOND,
                              "how long to wait for a stuck callback or disk (10s)", false},
    [PROF_SETTING_DISK_BUDGET] = {"disk-budget", &budget_type, 0,
                                  "keep only the newest events that fit, per process", true},
    [PROF_SETTING_CRASH_SAFE] = {"crash-safe", &prof_switch_type, 0,
                                 "lose no finished event to a kill", true},
    [PROF_SETTING_SUMMARY] = {"summary", &prof_switch_type, 0, "store totals in place of events",
                              true},
    [PROF_SETTING_STORE_POLICY] = {"store-policy", &policy_type, 0,
                                   "lossless, or drop when the disk is behind", true},
    [PROF_SETTING_STORE_LAYOUT] = {"store-layout", &layout_type, 0, "auto, lmdb or log", true},
    [PROF_SETTING_RANKS] = {"ranks", &ranks_type, 0, "record only these ranks, as in 0,4-7", false},
    [PROF_SETTING_ARGUMENTS] = {"arguments", &prof_switch_type, 0,
                                "store the command's arguments, which may hold secrets", false},
};

/* It only grows. A store is sequentially consistent with the load in prof_setting_at(). */
static _Atomic(const struct prof_setting *) table[PROF_MAX_SETTINGS];
static pthread_once_t table_once = PTHREAD_ONCE_INIT;

size_t prof_setting_add(const struct prof_setting *setting)
{
    size_t i = 0;
    while (i < PROF_MAX_SETTINGS && table[i] && !prof_same_word(table[i]->name, setting->name))
        i++;
    if (i < PROF_MAX_SETTINGS && !table[i])
        table[i] = setting;
    return i;
}

static void add_list(const struct prof_setting *list)
{
    for (; list && list->name; list++)
        prof_setting_add(list);
}

static void fill_table(void)
{
    for (size_t i = 0; i < PROF_OWN_SETTINGS; i++)
        table[i] = &own_settings[i];
    for (const struct prof_source *const *source = prof_sources(); *source; source++)
        add_list((*source)->settings);
    for (const struct prof_adapter *adapter = prof_adapters; adapter->settings; adapter++)
        add_list(adapter->settings);
}

const struct prof_setting *prof_setting_at(size_t index)
{
    pthread_once(&table_once, fill_table);
    return index < PROF_MAX_SETTINGS ? table[index] : NULL;
}

size_t prof_setting_count(void)
{
    size_t count = 0;
    while (prof_setting_at(count))
        count++;
    return count;
}

size_t prof_setting_nearest(const char *name, size_t *distance)
{
    size_t best = 0;
    *distance = SIZE_MAX;
    for (size_t i = 0; prof_setting_at(i); i++) {
        size_t edits = prof_word_distance(name, table[i]->name);
        if (edits < *distance) {
            *distance = edits;
            best = i;
        }
    }
    return best;
}

void prof_setting_variable(const struct prof_setting *setting, char name[PROF_LONGEST_SETTING])
{
    snprintf(name, PROF_LONGEST_SETTING, PROF_SETTING_PREFIX "%s", setting->name);
    for (char *at = name; *at; at++) {
        if (*at == '-')
            *at = '_';
        else if (*at >= 'a' && *at <= 'z')
            *at = (char)(*at - 'a' + 'A');
    }
}
