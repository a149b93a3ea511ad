#include "analysis/findings/phrases.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

struct unit {
    const char *name;
    double size;
};

/* Three digits, in the first unit where that is enough. The first unit is not divided. */
static struct prof_phrase say_in_units(uint64_t amount, const struct unit *units, size_t count)
{
    size_t chosen = 0;
    while (chosen + 1 < count && (double)amount / units[chosen].size >= 999.5)
        chosen++;
    double scaled = (double)amount / units[chosen].size;
    int decimals = chosen ? (scaled < 99.95) + (scaled < 9.995) : 0;
    struct prof_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.*f %s", decimals, scaled, units[chosen].name);
    return phrase;
}

struct prof_phrase prof_say_duration(uint64_t ns)
{
    static const struct unit units[] = {{"ns", 1},  {"us", 1e3},   {"ms", 1e6},
                                        {"s", 1e9}, {"min", 60e9}, {"h", 3600e9}};
    return say_in_units(ns, units, sizeof units / sizeof *units);
}

struct prof_phrase prof_say_bytes(uint64_t bytes)
{
    static const struct unit units[] = {{"B", 1},        {"KiB", 0x1p10}, {"MiB", 0x1p20},
                                        {"GiB", 0x1p30}, {"TiB", 0x1p40}, {"PiB", 0x1p50}};
    return say_in_units(bytes, units, sizeof units / sizeof *units);
}

struct prof_phrase prof_say_count(uint64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct prof_phrase phrase = {{0}};
    char *next = phrase.text;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    return phrase;
}

struct prof_phrase prof_say_share(double share)
{
    double percent = 100 * share;
    /* Rounding must not make all or nothing of a part. */
    bool needs_decimal = fabs(percent) < 9.95 || (percent >= 99.5 && percent < 100);
    struct prof_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.*f%%", needs_decimal,
             percent > 99.9 && percent < 100 ? 99.9 : percent);
    return phrase;
}

struct prof_phrase prof_say_amount(uint64_t count, const char *noun)
{
    struct prof_phrase phrase = prof_say_count(count);
    const char *plural = noun[strlen(noun) - 1] == 's' ? "es" : "s";
    size_t used = strlen(phrase.text);
    snprintf(phrase.text + used, sizeof phrase.text - used, " %s%s", noun,
             count == 1 ? "" : plural);
    return phrase;
}

struct prof_phrase prof_say_in_parts(uint32_t some, uint32_t all)
{
    struct prof_phrase phrase = {""};
    if (all > 1)
        snprintf(phrase.text, sizeof phrase.text, " in %.16s of %.24s", prof_say_count(some).text,
                 prof_say_amount(all, "part").text);
    return phrase;
}
