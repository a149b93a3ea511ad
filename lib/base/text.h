/* Reading values as people type them: in any case, with spaces, quotes and units. */
#ifndef PROF_BASE_TEXT_H
#define PROF_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Cuts white space and one pair of quotes off both ends, in place. */
char *prof_trim(char *text);

/* getenv() for any array that is like `environ`. An empty value counts as none. */
const char *prof_variable_in(char *const *environment, const char *name);

/* Equal but for case, white space, quotes, hyphens and underscores. */
bool prof_same_word(const char *left, const char *right);

/* Edits between two words, by the same rules. Large for very long words. */
size_t prof_word_distance(const char *left, const char *right);

/* The index in a NULL-terminated list, or -1. */
int prof_parse_choice(const char *text, const char *const *choices);

const char *prof_skip_spaces(const char *text);

/* Moves *text past a whole number and the spaces around it. */
bool prof_take_number(const char **text, uint64_t *number);

bool prof_parse_boolean(const char *text, bool *value);

/* "250ms", "1.5 s", "2 min". A bare number is ambiguous, and refused unless it is 0. */
bool prof_parse_duration(const char *text, uint64_t *ns);

/* "4096", "64k", "1.5 GiB", "10 MB". kB and MB are decimal; k, M, KiB and MiB are binary. */
bool prof_parse_size(const char *text, uint64_t *bytes);

static inline bool prof_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* What follows the last slash, or all of a path that has none. */
static inline const char *prof_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

#endif
