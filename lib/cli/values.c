#include "cli/values.h"

#include "base/text.h"
#include "cli/spelling.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int prof_value_word(const struct prof_arguments *arguments, const struct prof_option *option,
                    const char *const *words, size_t *index)
{
    const char *text = prof_argument(arguments, option);
    if (!text)
        return PROF_EXIT_DONE;

    struct prof_spelling spelling = {.typed = prof_skip_spaces(text)};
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
    else if (text && (!prof_take_number(&rest, limit) || *rest))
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
    text = prof_skip_spaces(text);
    text += *text == '+';
    const char *rest = text + strspn(text, "0123456789.");
    char *end = NULL;
    *percent = strtod(text, &end);
    if (end == text || end != rest || !isfinite(*percent))
        return false;
    rest = prof_skip_spaces(rest);
    *has_unit = *rest == '%';
    return !*prof_skip_spaces(rest + *has_unit);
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
