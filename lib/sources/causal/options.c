#include "sources/causal/options.h"

#include "base/error.h"
#include "base/sync.h"
#include "base/text.h"
#include "sources/causal/names.h"
#include "sources/gpu/filter.h"

#include <prof/causal.h>

#include <ctype.h>
#include <stdlib.h>

/* At 100%, a thread could never catch up with one that stays in the target. */
#define LARGEST_SPEEDUP 95
#define LONGEST_DURATION (3600 * PROF_SECOND)

static bool parse_target_type(const char *text, uint64_t *value)
{
    static const char *const words[] = {"region", "regions", "function", "functions",
                                        "line",   "lines",   NULL};
    int index = prof_parse_choice(text, words);
    bool on = false;
    if (index < 0 && !prof_parse_boolean(text, &on))
        return false;
    *value = on ? PROF_CAUSAL_REGION : 0;
    if (index >= 0)
        *value = PROF_CAUSAL_REGION + (uint64_t)index / 2;
    return true;
}

/* The value has one speed-up in each byte, from the lowest. */
static bool parse_speedups(const char *text, uint64_t *value)
{
    static const char separators[] = ", \t\r\n%";
    uint8_t speedups[PROF_CAUSAL_MAX_SPEEDUPS] = {0};
    size_t count = 0;
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        char *end = NULL;
        unsigned long percent = isdigit((unsigned char)*text) ? strtoul(text, &end, 10) : 0;
        if (!percent || percent > LARGEST_SPEEDUP)
            return false;
        if (!memchr(speedups, (int)percent, count)) {
            if (count == PROF_CAUSAL_MAX_SPEEDUPS)
                return false;
            speedups[count++] = (uint8_t)percent;
        }
        text = end;
    }
    memcpy(value, speedups, sizeof speedups);
    return count > 0;
}

static bool parse_duration(const char *text, uint64_t *value)
{
    return prof_parse_duration(text, value) && *value >= PROF_MILLISECOND &&
           *value <= LONGEST_DURATION;
}

static bool parse_patterns(const char *text, uint64_t *value)
{
    struct prof_gpu_filter filter = {0};
    *value = prof_gpu_filter_add_names(&filter, text);
    prof_gpu_filter_free(&filter);
    return *value;
}

static const struct prof_setting_type target_type = {parse_target_type,
                                                     "regions, functions, lines or off", "WHAT"};
static const struct prof_setting_type speedups_type = {
    parse_speedups, "up to 8 whole percentages from 1 to 95, such as 25,50,75", "LIST"};
static const struct prof_setting_type duration_type = {
    parse_duration, "a duration from 1 ms to 1 hour with its unit, such as 250ms", "TIME"};
static const struct prof_setting_type patterns_type = {
    parse_patterns, "parts of names, such as solve,pack*,!setup", "LIST"};

const struct prof_setting prof_causal_settings[] = {
    {"causal", &target_type, 0, "run speed-up experiments on regions, functions or lines", false},
    {"causal-progress", &prof_text_type, 0, "a region whose every end is progress", false},
    {"causal-progress-function", &prof_text_type, 0, "a function whose CPU time is progress",
     false},
    {"causal-only", &patterns_type, 0, "experiment only on names that contain one of these", false},
    {"causal-speedups", &speedups_type, 25 | 50 << 8 | 75 << 16,
     "the percentages of a target's time to take away (25,50,75)", false},
    {"causal-duration", &duration_type, 100 * PROF_MILLISECOND,
     "the least time for one experiment (100ms)", false},
    {NULL, NULL, 0, NULL, false},
};

static bool keep_text(const struct prof_settings *settings, const char *name, const char **kept)
{
    const char *text = prof_setting_text(settings, name);
    bool is_given = text && *text;
    *kept = is_given ? prof_causal_keep_name(text) : NULL;
    return *kept || !is_given;
}

int prof_causal_options_read(const struct prof_settings *settings,
                             struct prof_causal_options *options)
{
    *options = (struct prof_causal_options){
        .target_type = (uint32_t)prof_setting_number(settings, "causal"),
        .duration_ns = prof_setting_number(settings, "causal-duration"),
    };
    if (!options->target_type)
        return 0;
    for (uint64_t packed = prof_setting_number(settings, "causal-speedups"); packed; packed >>= 8)
        options->speedups[options->speedup_count++] = (uint8_t)packed;
    if (!keep_text(settings, "causal-only", &options->only) ||
        !keep_text(settings, "causal-progress", &options->progress_region) ||
        !keep_text(settings, "causal-progress-function", &options->progress_function))
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot keep the causal settings");
    return 0;
}
