/* A session's settings, from its options, its settings text and the environment. */
#ifndef PROF_SESSION_SETTINGS_SETTINGS_H
#define PROF_SESSION_SETTINGS_SETTINGS_H

#include "session/settings/setting.h"

#include <prof/session.h>

struct prof_settings {
    size_t count; /* of the settings that there were when these were resolved */
    struct prof_setting_value {
        uint64_t number;
        char *text; /* as it was given; NULL if it was not, or as a field */
        bool is_from_program;
    } values[PROF_MAX_SETTINGS];
    const char *store; /* the program's own string, so only for a source's `create`; or NULL */
};

/* The program's own mistakes fail, with a message. The environment's are only warned of, since a
 * typo in a job script should not change what the program does. Free them either way. */
int prof_settings_resolve(const prof_session_opts *opts, struct prof_settings *settings);
/* The same with the environment of another process. */
int prof_settings_resolve_in(char *const *environment, const prof_session_opts *opts,
                             struct prof_settings *settings);
/* From the variables alone. Warns only of those for the indices from `first` to before `end`. */
void prof_settings_read_variables(struct prof_settings *settings, size_t first, size_t end);
void prof_settings_free(struct prof_settings *settings);

/* Keeps what the program has set, for the second. */
void prof_settings_remember(const struct prof_settings *settings);
int prof_local_source_get_setting(const char *name, uint64_t *number);

static inline uint64_t prof_own_setting(const struct prof_settings *settings,
                                        enum prof_own_setting index)
{
    return settings->values[index].number;
}

/* The list of the ranks that are to record, or NULL for all. */
static inline const char *prof_settings_ranks(const struct prof_settings *settings)
{
    const struct prof_setting_value *value = &settings->values[PROF_SETTING_RANKS];
    return value->number ? value->text : NULL;
}

/* Whether `rank` is one that is not among those. -1 is no rank. */
bool prof_settings_leave_out_rank(const struct prof_settings *settings, int32_t rank);

/* 0 and NULL for a name that this build does not have. The text lives as long as the session. */
const struct prof_setting_value *prof_setting_named(const struct prof_settings *settings,
                                                    const char *name);
uint64_t prof_setting_number(const struct prof_settings *settings, const char *name);
const char *prof_setting_text(const struct prof_settings *settings, const char *name);

/* Whether the program itself set any of `list`. */
bool prof_settings_come_from_program(const struct prof_settings *settings,
                                     const struct prof_setting *list);

#endif
