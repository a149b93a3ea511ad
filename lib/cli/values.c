#include "cli/values.h"

#include "analysis/run/filter.h"
#include "base/text.h"
#include "cli/spelling.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *skip_spaces(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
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
        if (prof_same_word(text, words[i])) {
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
    if (text && prof_same_word(text, "all"))
        *limit = 0;
    else if (text && (!take_number(&rest, limit) || *rest))
        return prof_misuse("--%s cannot be '%s'; it is a whole number, or all", option->name, text);
    return PROF_EXIT_DONE;
}

int prof_value_duration(const struct prof_arguments *arguments, const struct prof_option *option,
                        uint64_t *ns)
{
    const char *text = prof_argument(arguments, option);
    if (!text)
        return PROF_EXIT_DONE;
    char as_seconds[64];
    snprintf(as_seconds, sizeof as_seconds, "%s s", text);
    if (prof_parse_duration(text, ns) || prof_parse_duration(as_seconds, ns))
        return PROF_EXIT_DONE;
    return prof_misuse("--%s cannot be '%s'; it is a time such as 250ms, 1.5s or 2min",
                       option->name, text);
}

/* Only digits and a point: strtod() would also take signs, hexadecimal and "inf". */
static bool read_percent(const char *text, double *percent, bool *has_unit)
{
    text = skip_spaces(text);
    text += *text == '+';
    const char *rest = text + strspn(text, "0123456789.");
    char *end = NULL;
    *percent = strtod(text, &end);
    if (end == text || end != rest || !isfinite(*percent))
        return false;
    rest = skip_spaces(rest);
    *has_unit = *rest == '%';
    return !*skip_spaces(rest + *has_unit);
}

int prof_value_percent(const struct prof_arguments *arguments, const struct prof_option *option,
                       double *percent)
{
    const char *text = prof_argument(arguments, option);
    bool has_unit = false;
    if (!text)
        return PROF_EXIT_DONE;
    if (!read_percent(text, percent, &has_unit))
        return prof_misuse("--%s cannot be '%s'; it is a percentage such as 5%% or 2.5%%",
                           option->name, text);
    if (!has_unit && *percent > 0 && *percent < 1)
        return prof_misuse("--%s cannot be '%s', which could be %g%% or %g%%; write one of those",
                           option->name, text, *percent, 100 * *percent);
    return PROF_EXIT_DONE;
}

int prof_value_share_or_duration(const struct prof_arguments *arguments,
                                 const struct prof_option *option, double *percent, uint64_t *ns)
{
    const char *text = prof_argument(arguments, option);
    if (!text || prof_parse_duration(text, ns))
        return PROF_EXIT_DONE;
    bool has_unit = false;
    if (read_percent(text, percent, &has_unit) && has_unit && *percent <= 100)
        return PROF_EXIT_DONE;
    return prof_misuse("--%s cannot be '%s'; it is a time such as 10ms, or a share such as 1%%",
                       option->name, text);
}

static bool read_numbers(const char *text, struct prof_choice *choice)
{
    uint64_t low = 0;
    if (!take_number(&text, &low))
        return false;
    uint64_t high = low;
    uint64_t step = 0;
    if (*text == '-') {
        text++;
        if (!*text || *text == ':')
            high = UINT32_MAX;
        else if (!take_number(&text, &high))
            return false;
        if (*text == ':') {
            text++;
            if (!take_number(&text, &step) || !step || step > UINT32_MAX)
                return false;
        }
    }
    choice->low = (uint32_t)low;
    choice->high = (uint32_t)high;
    choice->step = (uint32_t)step;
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
    if (text && !(forms & PROF_CHOICE_NAMES) && prof_same_word(text, "all"))
        return PROF_EXIT_DONE;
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
