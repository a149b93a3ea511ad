#include "cli/values.h"

#include "analysis/filter.h"
#include "cli/spelling.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *skip_spaces(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

static bool is_word(const char *text, const char *word)
{
    text = skip_spaces(text);
    return strncasecmp(text, word, strlen(word)) == 0 && !*skip_spaces(text + strlen(word));
}

/* Moves *text past a whole number and the spaces around it. */
static bool take_number(const char **text, uint64_t *number)
{
    const char *start = skip_spaces(*text);
    if (!isdigit((unsigned char)*start))
        return false;
    char *end = NULL;
    errno = 0;
    *number = strtoull(start, &end, 10);
    *text = skip_spaces(end);
    return errno == 0;
}

int prof_value_word(const struct prof_arguments *arguments, const struct prof_option *option,
                    const char *const *words, size_t *index)
{
    const char *text = prof_argument(arguments, option);
    if (!text)
        return PROF_EXIT_DONE;

    struct prof_spelling spelling = {.typed = skip_spaces(text)};
    char all[256] = "";
    for (size_t i = 0; words[i]; i++) {
        if (is_word(text, words[i])) {
            *index = i;
            return PROF_EXIT_DONE;
        }
        prof_spelling_offer(&spelling, words[i]);
        size_t used = strlen(all);
        snprintf(all + used, sizeof all - used, "%s%s", i ? ", " : "", words[i]);
    }
    return prof_misuse("--%s cannot be '%s'%s; it is one of: %s", option->name, text,
                       prof_spelling_hint(&spelling, "").text, all);
}

int prof_value_limit(const struct prof_arguments *arguments, const struct prof_option *option,
                     uint64_t *limit)
{
    const char *text = prof_argument(arguments, option);
    const char *rest = text;
    if (text && is_word(text, "all"))
        *limit = 0;
    else if (text && (!take_number(&rest, limit) || *rest))
        return prof_misuse("--%s cannot be '%s'; it is a whole number, or all", option->name, text);
    return PROF_EXIT_DONE;
}

/* 0 if it is no unit. */
static uint64_t ns_in_unit(const char *text)
{
    static const struct {
        const char *names[6];
        uint64_t ns;
    } units[] = {
        {{"ns", "nsec", "nanosecond", "nanoseconds"}, 1},
        {{"us", "usec", "\u00b5s", "\u03bcs", "microsecond", "microseconds"}, 1000},
        {{"ms", "msec", "millisecond", "milliseconds"}, 1000000},
        {{"", "s", "sec", "second", "seconds"}, 1000000000},
        {{"m", "min", "minute", "minutes"}, UINT64_C(60000000000)},
        {{"h", "hr", "hour", "hours"}, UINT64_C(3600000000000)},
        {{"d", "day", "days"}, UINT64_C(86400000000000)},
    };
    for (size_t i = 0; i < PROF_LENGTH_OF(units); i++) {
        for (size_t j = 0; j < PROF_LENGTH_OF(units[i].names) && units[i].names[j]; j++) {
            if (is_word(text, units[i].names[j]))
                return units[i].ns;
        }
    }
    return 0;
}

int prof_value_duration(const struct prof_arguments *arguments, const struct prof_option *option,
                        uint64_t *ns)
{
    const char *text = prof_argument(arguments, option);
    if (!text)
        return PROF_EXIT_DONE;
    char *unit = NULL;
    long double amount = strtold(text, &unit);
    uint64_t unit_ns = unit == text ? 0 : ns_in_unit(unit);
    long double rounded = amount * (long double)unit_ns + 0.5L;
    bool in_range = amount >= 0 && rounded < 0x1p63L; /* and so not NaN */
    if (!unit_ns || !in_range)
        return prof_misuse("--%s cannot be '%s'; it is a time such as 250ms, in ns, us, ms, s, "
                           "min, h or d",
                           option->name, text);
    *ns = (uint64_t)rounded;
    return PROF_EXIT_DONE;
}

static bool read_numbers(const char *text, struct prof_choice *choice)
{
    uint64_t low = 0;
    if (!take_number(&text, &low))
        return false;
    uint64_t high = low;
    if (*text == '-') {
        text++;
        if (!take_number(&text, &high))
            return false;
    }
    choice->low = (uint32_t)low;
    choice->high = (uint32_t)high;
    return !*text && low <= high && high <= UINT32_MAX;
}

/* 0, -EINVAL or -ENOMEM. */
static int add_choice(const char *start, const char *end, unsigned forms, struct prof_list *choices)
{
    start = skip_spaces(start);
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    struct prof_choice *choice = prof_list_append(choices, sizeof *choice);
    if (!choice)
        return -ENOMEM;
    choice->name = strndup(start, (size_t)(end - start));
    if (!choice->name)
        return -ENOMEM;

    if ((forms & PROF_CHOICE_NUMBERS) && read_numbers(choice->name, choice)) {
        free(choice->name);
        choice->name = NULL;
        return 0;
    }
    return (forms & PROF_CHOICE_NAMES) && end > start ? 0 : -EINVAL;
}

int prof_value_choices(const struct prof_arguments *arguments, const struct prof_option *option,
                       unsigned forms, struct prof_list *choices)
{
    const char *text = prof_argument(arguments, option);
    for (const char *item = text; item;) {
        const char *end = strchrnul(item, ',');
        int err = add_choice(item, end, forms, choices);
        if (err == -EINVAL)
            return prof_misuse("--%s cannot be '%s'; it is a list such as %s", option->name, text,
                               forms & PROF_CHOICE_NUMBERS ? "1,4-7" : "io,mpi");
        if (err)
            return prof_exit_status_of(err);
        item = *end ? end + 1 : NULL;
    }
    return PROF_EXIT_DONE;
}
