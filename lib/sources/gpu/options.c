#include "sources/gpu/options.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/text.h"

#include <stdlib.h>

/* gpu-pc-sample is 0, a method, or one of these. */
#define ANY_METHOD UINT32_MAX
#define ANY_METHOD_SERIALIZED (ANY_METHOD - 1)

/* gpu-pc-interval is nanoseconds, or cycles with this bit. */
#define IN_CYCLES (UINT64_C(1) << 63)
#define LONGEST_INTERVAL (UINT64_C(1) << 40)

static bool check_filter(bool (*add)(struct prof_gpu_filter *, const char *), const char *text,
                         uint64_t *value)
{
    struct prof_gpu_filter filter = {0};
    bool is_valid = add(&filter, text);
    *value = !prof_gpu_filter_passes_all(&filter);
    prof_gpu_filter_free(&filter);
    return is_valid;
}

static bool parse_names(const char *text, uint64_t *value)
{
    return check_filter(prof_gpu_filter_add_names, text, value);
}

static bool parse_ranges(const char *text, uint64_t *value)
{
    return check_filter(prof_gpu_filter_add_ranges, text, value);
}

static bool parse_method(const char *text, uint64_t *value)
{
    bool on = true;
    if (prof_same_word(text, "host-trap"))
        *value = PROF_PC_HOST_TRAP;
    else if (prof_same_word(text, "stochastic"))
        *value = PROF_PC_STOCHASTIC;
    else if (prof_same_word(text, "serialized") || prof_same_word(text, "serialised"))
        *value = ANY_METHOD_SERIALIZED;
    else if (prof_same_word(text, "auto") || prof_parse_boolean(text, &on))
        *value = on ? ANY_METHOD : 0;
    else
        return false;
    return true;
}

static bool parse_interval(const char *text, uint64_t *value)
{
    if (prof_parse_duration(text, value))
        return *value > 0 && *value <= LONGEST_INTERVAL;
    char *unit;
    uint64_t cycles = strtoull(text, &unit, 10);
    *value = cycles | IN_CYCLES;
    return cycles > 0 && cycles <= LONGEST_INTERVAL &&
           prof_parse_choice(unit, (const char *const[]){"cycles", "cycle", NULL}) >= 0;
}

static const struct prof_setting_type names_type = {
    parse_names, "parts of kernel names, such as gemm,reduce*float,!warmup", "NAMES"};
static const struct prof_setting_type ranges_type = {
    parse_ranges, "numbers from 1 and rising ranges of them, such as 1-10,15,100-", "RANGES"};
static const struct prof_setting_type method_type = {
    parse_method, "on, off, serialized, stochastic or host-trap", NULL};
static const struct prof_setting_type interval_type = {
    parse_interval, "from 1 ns to 15 min with its unit, such as 500us, or such as 65536 cycles",
    "INTERVAL"};

const struct prof_setting prof_gpu_settings[] = {
    {"gpu", &prof_switch_type, 0, "trace GPU kernels, copies and allocations", false},
    {"gpu-api", &prof_switch_type, 0, "also record each call into the GPU runtime", false},
    {"gpu-kernels", &names_type, 0, "only kernels whose names contain one of these", false},
    {"gpu-dispatches", &ranges_type, 0, "only these dispatches of those kernels, from 1", false},
    {"gpu-pc-sample", &method_type, 0,
     "sample the GPUs' program counters; =serialized ties NVIDIA's to regions", false},
    {"gpu-pc-interval", &interval_type, 0, "the time or cycles between those samples", false},
    {"gpu-counters", &prof_text_type, 0, "read these hardware counters for each kernel", false},
    {0},
};

static const char *text_of(const struct prof_settings *settings, const char *name)
{
    return prof_setting_number(settings, name) ? prof_setting_text(settings, name) : NULL;
}

bool prof_gpu_is_asked_for(const struct prof_settings *settings)
{
    return prof_setting_number(settings, "gpu") || prof_setting_number(settings, "gpu-api") ||
           prof_setting_number(settings, "gpu-pc-sample") || text_of(settings, "gpu-counters");
}

int prof_gpu_options_read(const struct prof_settings *settings, struct prof_gpu_options *options)
{
    uint64_t method = prof_setting_number(settings, "gpu-pc-sample");
    uint64_t interval = prof_setting_number(settings, "gpu-pc-interval");
    *options = (struct prof_gpu_options){
        .traces_api = prof_setting_number(settings, "gpu-api"),
        .samples_pcs = method != 0,
        .pc_method = method >= ANY_METHOD_SERIALIZED ? 0 : (uint32_t)method,
        .may_serialize = method == ANY_METHOD_SERIALIZED,
        .pc_interval_ns = interval & IN_CYCLES ? 0 : interval,
        .pc_interval_cycles = interval & IN_CYCLES ? interval & ~IN_CYCLES : 0,
        .counters = text_of(settings, "gpu-counters"),
    };

    const char *names = text_of(settings, "gpu-kernels");
    const char *ranges = text_of(settings, "gpu-dispatches");
    if ((names && !prof_gpu_filter_add_names(&options->filter, names)) ||
        (ranges && !prof_gpu_filter_add_ranges(&options->filter, ranges))) {
        prof_gpu_options_free(options);
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot keep the filter of GPU kernels");
    }
    return 0;
}

void prof_gpu_options_free(struct prof_gpu_options *options)
{
    prof_gpu_filter_free(&options->filter);
}

static uint64_t nearest_power_of_two(uint64_t value, const prof_pc_config *config)
{
    uint64_t below = UINT64_C(1) << (63 - __builtin_clzll(value));
    bool above_fits = below <= config->max_interval / 2;
    bool above_is_better = below < config->min_interval || value - below > below / 2;
    return above_fits && above_is_better ? below * 2 : below;
}

uint64_t prof_gpu_pc_interval(const struct prof_gpu_options *options, const prof_pc_config *config,
                              uint64_t clock_mhz, uint64_t default_ns)
{
    uint64_t mhz = clock_mhz ? clock_mhz : 1000;
    uint64_t ns = options->pc_interval_ns ? options->pc_interval_ns : default_ns;
    uint64_t cycles = options->pc_interval_cycles;
    uint64_t interval;
    if (config->unit == PROF_PC_MICROSECONDS)
        interval = cycles ? cycles / mhz : ns / 1000;
    else
        interval = cycles ? cycles : ns * mhz / 1000;

    interval = prof_greater(prof_lesser(interval, config->max_interval), config->min_interval);
    if (!interval)
        interval = 1;
    return config->flags & PROF_PC_POWER_OF_TWO ? nearest_power_of_two(interval, config) : interval;
}
