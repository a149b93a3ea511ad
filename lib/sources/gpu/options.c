#include "sources/gpu/options.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/text.h"

#include <stdlib.h>
#include <unistd.h>

/* gpu-pc-sample is 0, a method, or one of these. */
#define ANY_METHOD UINT32_MAX
#define ANY_METHOD_SERIALIZED (ANY_METHOD - 1)

/* gpu-pc-interval is nanoseconds, or cycles with this bit. */
#define IN_CYCLES (UINT64_C(1) << 63)
#define LONGEST_INTERVAL (UINT64_C(1) << 40)

/* As many as the hardware's mask has bits. */
#define ALL_ENGINES 32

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

/* The names depend on the GPU, so they are checked once that is known. */
static bool parse_counters(const char *text, uint64_t *value)
{
    bool on = true;
    *value = *text && (!prof_parse_boolean(text, &on) || on);
    return true;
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
static const struct prof_setting_type counters_type = {parse_counters, "names of counters, or off",
                                                       "NAMES"};
static const struct prof_setting_type method_type = {
    parse_method, "on, off, serialized, stochastic or host-trap", NULL};
static const struct prof_setting_type interval_type = {
    parse_interval, "from 1 ns to 15 min with its unit, such as 500us, or such as 65536 cycles",
    "INTERVAL"};

static bool parse_within(const char *text, uint64_t *value, uint64_t least, uint64_t most)
{
    return prof_take_number(&text, value) && !*text && *value >= least && *value <= most;
}

static bool parse_engines(const char *text, uint64_t *value)
{
    *value = ALL_ENGINES;
    return prof_same_word(text, "all") || parse_within(text, value, 1, ALL_ENGINES);
}

static bool parse_unit(const char *text, uint64_t *value)
{
    return parse_within(text, value, 0, 15);
}

static bool parse_buffer(const char *text, uint64_t *value)
{
    return prof_parse_size(text, value) && *value >= UINT64_C(1) << 20 && *value <= UINT32_MAX;
}

static bool parse_stream_interval(const char *text, uint64_t *value)
{
    return prof_parse_duration(text, value) && *value >= 1000 && *value <= PROF_SECOND;
}

static const struct prof_setting_type engines_type = {parse_engines, "all, or from 1 to 32", "N"};
static const struct prof_setting_type unit_type = {parse_unit, "from 0 to 15", "N"};
static const struct prof_setting_type buffer_type = {parse_buffer, "from 1 MiB to below 4 GiB",
                                                     "SIZE"};
static const struct prof_setting_type stream_interval_type = {
    parse_stream_interval, "from 1 us to 1 s with its unit, such as 100us", "INTERVAL"};

const struct prof_setting prof_gpu_settings[] = {
    {"gpu", &prof_switch_type, 0, "trace GPU kernels, copies and allocations", false},
    {"gpu-api", &prof_switch_type, 0, "also record each call into the GPU runtime", false},
    {"gpu-kernels", &names_type, 0, "only kernels whose names contain one of these", false},
    {"gpu-dispatches", &ranges_type, 0, "only these dispatches of those kernels, from 1", false},
    {"gpu-pc-sample", &method_type, 0,
     "sample the GPUs' program counters; =serialized ties NVIDIA's to regions", false},
    {"gpu-pc-interval", &interval_type, 0, "the time or cycles between those samples", false},
    {"gpu-counters", &counters_type, 0, "read these hardware counters for each kernel", false},
    {"gpu-spm", &counters_type, 0, "stream these counters of AMD GPUs, for each engine", false},
    {"gpu-spm-interval", &stream_interval_type, 100000, "the time between their values", false},
    {"gpu-thread-trace", &prof_switch_type, 0, "trace the instructions of AMD GPUs' kernels",
     false},
    {"gpu-trace-engines", &engines_type, ALL_ENGINES, "in this many shader engines", false},
    {"gpu-trace-unit", &unit_type, 1, "on this compute unit of each", false},
    {"gpu-trace-buffer", &buffer_type, 384 << 20, "into this much of a GPU's memory", false},
    {0},
};

static const char *text_of(const struct prof_settings *settings, const char *name)
{
    return prof_setting_number(settings, name) ? prof_setting_text(settings, name) : NULL;
}

/* The others only say how. */
static const char *const asking_settings[] = {"gpu",          "gpu-api", "gpu-pc-sample",
                                              "gpu-counters", "gpu-spm", "gpu-thread-trace"};

bool prof_gpu_is_asked_for(const struct prof_settings *settings)
{
    bool is_asked = false;
    for (size_t i = 0; i < PROF_LENGTH_OF(asking_settings); i++)
        is_asked |= prof_setting_number(settings, asking_settings[i]) != 0;
    return is_asked;
}

bool prof_gpu_environment_asks(void)
{
    for (size_t i = 0; i < PROF_LENGTH_OF(asking_settings); i++) {
        char variable[PROF_LONGEST_SETTING];
        prof_setting_variable(&(struct prof_setting){.name = asking_settings[i]}, variable);
        const char *value = prof_variable_in(environ, variable);
        bool is_on = true;
        if (value && (!prof_parse_boolean(value, &is_on) || is_on))
            return true;
    }
    return false;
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
        .streamed_counters = text_of(settings, "gpu-spm"),
        .stream_interval_ns = prof_setting_number(settings, "gpu-spm-interval"),
        .traces_threads = prof_setting_number(settings, "gpu-thread-trace"),
        .trace_engines = (uint32_t)prof_setting_number(settings, "gpu-trace-engines"),
        .trace_unit = (uint32_t)prof_setting_number(settings, "gpu-trace-unit"),
        .trace_bytes = (uint32_t)prof_setting_number(settings, "gpu-trace-buffer"),
        .has_ranges = text_of(settings, "gpu-dispatches") != NULL,
        .timeout_ns = prof_own_setting(settings, PROF_SETTING_TIMEOUT),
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

bool prof_gpu_options_copy(const struct prof_gpu_options *options, struct prof_gpu_options *copy)
{
    *copy = *options;
    copy->filter = (struct prof_gpu_filter){0};
    copy->counters = strdup(options->counters ? options->counters : "");
    copy->streamed_counters = strdup(options->streamed_counters ? options->streamed_counters : "");
    if (copy->counters && copy->streamed_counters)
        return true;
    prof_gpu_options_free_copy(copy);
    return false;
}

void prof_gpu_options_free_copy(struct prof_gpu_options *copy)
{
    free((void *)copy->counters);
    free((void *)copy->streamed_counters);
    *copy = (struct prof_gpu_options){0};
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
