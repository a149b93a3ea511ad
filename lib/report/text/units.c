#include "report/text/units.h"

#include "report/text/output.h"

#include <math.h>
#include <prof/prof.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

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
    return state < PROF_LENGTH_OF(words) && words[state] ? words[state] : "unknown";
}

const char *prof_say_layout(uint32_t layout)
{
    static const char *const words[] = {[PROF_LAYOUT_LMDB] = "lmdb", [PROF_LAYOUT_LOG] = "log"};
    return layout < PROF_LENGTH_OF(words) && words[layout] ? words[layout] : "unknown";
}
