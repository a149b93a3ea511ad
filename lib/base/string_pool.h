/* Keeps one copy of each distinct string, and numbers them from 1. The number 0 stands for NULL. */
#ifndef PROF_BASE_STRING_POOL_H
#define PROF_BASE_STRING_POOL_H

#include "base/list.h"

/** Stands in for a name that is missing. */
#define PROF_UNNAMED "(unnamed)"

/** Starts as all zero. */
struct prof_strings {
    struct prof_keyed_list texts;
};

/** 0 or -ENOMEM. */
int prof_strings_number(struct prof_strings *strings, const char *text, uint32_t *number);

/** Like prof_strings_number(), but gives the copy, which lives as long as `strings`. */
int prof_strings_keep(struct prof_strings *strings, const char *text, const char **copy);

/** The same for a text that is formatted as by printf(). */
__attribute__((format(printf, 3, 4))) int
prof_strings_print(struct prof_strings *strings, const char **copy, const char *format, ...);

/** The copy, or NULL if there is none. */
const char *prof_strings_find(const struct prof_strings *strings, const char *text);

static inline const char *prof_strings_text(const struct prof_strings *strings, uint32_t number)
{
    return number ? ((char *const *)strings->texts.list.items)[number - 1] : NULL;
}

/** The highest number given so far. */
static inline uint32_t prof_strings_count(const struct prof_strings *strings)
{
    return strings->texts.list.count;
}

void prof_strings_free(struct prof_strings *strings);

#endif
