#include "analysis/findings/phrases.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <prof/reader.h>
#include <prof/session.h>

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

struct prof_phrase prof_say_date(uint64_t unix_ns)
{
    struct prof_phrase phrase = {"an unknown time"};
    time_t seconds = (time_t)(unix_ns / 1000000000);
    struct tm date;
    if (unix_ns && localtime_r(&seconds, &date))
        strftime(phrase.text, sizeof phrase.text, "%Y-%m-%d %H:%M:%S", &date);
    return phrase;
}

struct prof_phrase prof_say_real(double real)
{
    struct prof_phrase phrase;
    if (!(fabs(real) >= 999999.5 && fabs(real) < 999.95e15)) {
        snprintf(phrase.text, sizeof phrase.text, "%.6g", real);
        return phrase;
    }
    const char *prefix = "MGTP";
    for (real /= 1e6; fabs(real) >= 999.95 && prefix[1]; prefix++)
        real /= 1000;
    snprintf(phrase.text, sizeof phrase.text, "%#.4g %c", real, *prefix);
    return phrase;
}

struct prof_phrase prof_say_ratio(double ratio)
{
    struct prof_phrase phrase = {"0.0%"};
    if (ratio >= 10)
        snprintf(phrase.text, sizeof phrase.text, "%.*fx", ratio < 99.95, ratio);
    else if (ratio != 1)
        snprintf(phrase.text, sizeof phrase.text, "%+.1f%%", 100 * (ratio - 1));
    return phrase;
}

const char *prof_say_part_state(uint32_t state)
{
    static const char *const words[] = {
        [PROF_PART_COMPLETE] = "complete",
        [PROF_PART_RUNNING] = "running",
        [PROF_PART_INTERRUPTED] = "interrupted",
        [PROF_PART_FAILED] = "failed",
    };
    return state < sizeof words / sizeof *words && words[state] ? words[state] : "unknown";
}

const char *prof_say_layout(uint32_t layout)
{
    static const char *const words[] = {[PROF_LAYOUT_LMDB] = "lmdb", [PROF_LAYOUT_LOG] = "log"};
    return layout < sizeof words / sizeof *words && words[layout] ? words[layout] : "unknown";
}
