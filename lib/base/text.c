#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_WORD = 64
};

struct unit {
    const char *spellings[7];
    double factor;
};

/* Not <ctype.h> or strtod: the host's locale must not change what a setting means. */
static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

char *prof_trim(char *text)
{
    while (is_space(*text))
        text++;
    size_t length = strlen(text);
    while (length && is_space(text[length - 1]))
        length--;
    if (length >= 2 && is_quote(text[0]) && text[length - 1] == text[0]) {
        text++;
        length -= 2;
    }
    text[length] = '\0';
    return text;
}

/* Returns the length, or LONGEST_WORD if it does not fit. */
static size_t fold(const char *text, char word[LONGEST_WORD])
{
    size_t length = 0;
    for (; *text && length < LONGEST_WORD; text++)
        if (!is_space(*text) && !is_quote(*text) && *text != '-' && *text != '_')
            word[length++] = (char)(*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text);
    return length;
}

size_t prof_word_distance(const char *left, const char *right)
{
    char a[LONGEST_WORD];
    char b[LONGEST_WORD];
    size_t a_length = fold(left, a);
    size_t b_length = fold(right, b);
    if (a_length == LONGEST_WORD || b_length == LONGEST_WORD)
        return LONGEST_WORD;

    size_t row[LONGEST_WORD];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            size_t replaced = diagonal + (a[i] != b[j]);
            diagonal = row[j + 1];
            size_t shifted = (row[j] < diagonal ? row[j] : diagonal) + 1;
            row[j + 1] = replaced < shifted ? replaced : shifted;
        }
    }
    return row[b_length];
}

bool prof_same_word(const char *left, const char *right)
{
    return prof_word_distance(left, right) == 0;
}

int prof_parse_choice(const char *text, const char *const *choices)
{
    for (int i = 0; choices[i]; i++)
        if (prof_same_word(text, choices[i]))
            return i;
    return -1;
}

bool prof_parse_boolean(const char *text, bool *value)
{
    static const char *const words[] = {"0",  "1",     "no",   "yes",      "n",       "y", "off",
                                        "on", "false", "true", "disabled", "enabled", NULL};
    int index = prof_parse_choice(text, words);
    if (index >= 0)
        *value = index % 2;
    return index >= 0;
}

/* Returns what follows the number, or NULL if there is none. */
static const char *parse_number(const char *text, double *value)
{
    while (is_space(*text) || is_quote(*text) || *text == '+')
        text++;
    bool any_digit = false;
    for (*value = 0; is_digit(*text); text++, any_digit = true)
        *value = *value * 10 + (*text - '0');
    if (*text == '.') {
        double weight = 1;
        for (text++; is_digit(*text); text++, any_digit = true) {
            weight /= 10;
            *value += weight * (*text - '0');
        }
    }
    return any_digit ? text : NULL;
}

static bool parse_quantity(const char *text, const struct unit *units, uint64_t *result)
{
    double value;
    const char *suffix = parse_number(text, &value);
    if (!suffix)
        return false;
    if (value == 0 && prof_same_word(suffix, "")) {
        *result = 0;
        return true;
    }
    for (; units->factor > 0; units++) {
        if (prof_parse_choice(suffix, units->spellings) < 0)
            continue;
        double rounded = value * units->factor + 0.5;
        if (rounded >= 0x1p63)
            return false;
        *result = (uint64_t)rounded;
        return true;
    }
    return false;
}

bool prof_parse_duration(const char *text, uint64_t *ns)
{
    static const struct unit units[] = {
        {{"ns", "nsec", "nanosecond", "nanoseconds"}, 1},
        {{"us", "\xc2\xb5s", "usec", "microsecond", "microseconds"}, 1e3},
        {{"ms", "msec", "millisecond", "milliseconds"}, 1e6},
        {{"s", "sec", "secs", "second", "seconds"}, 1e9},
        {{"m", "min", "mins", "minute", "minutes"}, 60e9},
        {{"h", "hr", "hour", "hours"}, 3600e9},
        {{NULL}, 0},
    };
    return parse_quantity(text, units, ns);
}

bool prof_parse_size(const char *text, uint64_t *bytes)
{
    static const struct unit units[] = {
        {{"", "b", "byte", "bytes"}, 1},
        {{"k", "ki", "kib"}, 0x1p10},
        {{"m", "mi", "mib"}, 0x1p20},
        {{"g", "gi", "gib"}, 0x1p30},
        {{"t", "ti", "tib"}, 0x1p40},
        {{"kb"}, 1e3},
        {{"mb"}, 1e6},
        {{"gb"}, 1e9},
        {{"tb"}, 1e12},
        {{NULL}, 0},
    };
    return parse_quantity(text, units, bytes);
}

const char *prof_variable_in(char *const *environment, const char *name)
{
    size_t length = strlen(name);
    for (; environment && *environment; environment++)
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
            return (*environment)[length + 1] ? *environment + length + 1 : NULL;
    return NULL;
}

const char *prof_skip_spaces(const char *text)
{
    while (is_space(*text))
        text++;
    return text;
}

bool prof_take_number(const char **text, uint64_t *number)
{
    const char *start = prof_skip_spaces(*text);
    if (!is_digit(*start))
        return false;
    char *end = NULL;
    errno = 0;
    *number = strtoull(start, &end, 10);
    *text = prof_skip_spaces(end);
    return errno == 0;
}
