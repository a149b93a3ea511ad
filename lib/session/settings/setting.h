/* A setting, and the types of its value. One table of these serves prof_session_opts.settings,
 * PROF_* variables and the options of `prof run`. */
#ifndef PROF_SESSION_SETTINGS_SETTING_H
#define PROF_SESSION_SETTINGS_SETTING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct prof_setting_type {
    bool (*parse)(const char *text, uint64_t *value);
    const char *expected;    /* completes "it must be ..." */
    const char *placeholder; /* for a usage line; NULL for a switch, which needs no value */
};

extern const struct prof_setting_type prof_switch_type;   /* 0 or 1 */
extern const struct prof_setting_type prof_period_type;   /* ns, at least 1 ms, or PROF_FOREVER */
extern const struct prof_setting_type prof_duration_type; /* ns, or PROF_FOREVER */
extern const struct prof_setting_type prof_text_type;     /* 1 unless empty; see the text */
extern const struct prof_setting_type prof_number_type;
extern const struct prof_setting_type prof_size_type; /* bytes */

#define PROF_SMALLEST_BUDGET (UINT64_C(1) << 20)

struct prof_setting {
    const char *name; /* in lower case, with hyphens */
    const struct prof_setting_type *type;
    uint64_t fallback;
    const char *help;
    bool needs_store;
};

/* The session's own settings and then the sources', each once, from 0. NULL past the last. */
const struct prof_setting *prof_setting_at(size_t index);
size_t prof_setting_count(void);

/* Returns its index, or that of the one that has its name already. There must be room, by
 * prof_setting_count(). For one thread at a time. */
size_t prof_setting_add(const struct prof_setting *setting);

/* The index of the one whose name is fewest edits away. */
size_t prof_setting_nearest(const char *name, size_t *distance);

/* Its variable, as in PROF_FLUSH_INTERVAL. */
#define PROF_SETTING_PREFIX "PROF_"
#define PROF_LONGEST_SETTING 64
void prof_setting_variable(const struct prof_setting *setting, char name[PROF_LONGEST_SETTING]);

/* The indices of the session's own. */
enum prof_own_setting {
    PROF_SETTING_FLUSH_INTERVAL,
    PROF_SETTING_TIMEOUT,
    PROF_SETTING_DISK_BUDGET,
    PROF_SETTING_CRASH_SAFE,
    PROF_SETTING_SUMMARY,
    PROF_SETTING_STORE_POLICY,
    PROF_SETTING_STORE_LAYOUT,
    PROF_SETTING_RANKS,
    PROF_SETTING_ARGUMENTS,
    PROF_OWN_SETTINGS
};

#define PROF_MAX_SETTINGS 128

#endif
