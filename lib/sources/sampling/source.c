/* The source "sampling", and its settings. */
#include "base/error.h"
#include "base/text.h"
#include "sources/sampling/sampler.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define HIGHEST_FREQUENCY 20000
/* A perf_event record has 16 bits for its size. */
#define MOST_STACK_BYTES (UINT64_C(63) << 10)

struct state {
    struct prof_sample_request request;
    char store[]; /* absolute, since the program may change its directory; empty without one */
};

/* "1000", "99 Hz", "2.5kHz", "1k" or "off". */
static bool parse_frequency(const char *text, uint64_t *value)
{
    *value = 0;
    if (prof_parse_choice(text, (const char *const[]){"off", "no", "none", "false", NULL}) >= 0)
        return true;
    /* In thousandths, by hand, since strtod() follows the host's locale. */
    uint64_t number = 0;
    const char *at = text;
    for (; *at >= '0' && *at <= '9' && number <= HIGHEST_FREQUENCY * 1000; at++)
        number = number * 10 + (uint64_t)(*at - '0') * 1000;
    bool has_digits = at > text;
    at += *at == '.';
    for (uint64_t weight = 100; weight && *at >= '0' && *at <= '9'; weight /= 10)
        number += (uint64_t)(*at++ - '0') * weight;
    int unit = prof_parse_choice(at, (const char *const[]){"", "hz", "k", "khz", NULL});
    if (!has_digits || unit < 0 || (unit < 2 && number % 1000))
        return false;
    *value = unit < 2 ? number / 1000 : number;
    return *value <= HIGHEST_FREQUENCY;
}

static bool parse_method(const char *text, uint64_t *value)
{
    int index = prof_parse_choice(text, (const char *const[]){"auto", "perf", "timer", NULL});
    *value = (uint64_t)index;
    return index >= 0;
}

static bool parse_stack_size(const char *text, uint64_t *value)
{
    return prof_parse_size(text, value) && *value <= MOST_STACK_BYTES;
}

static const struct prof_setting_type frequency_type = {
    parse_frequency, "a rate from 1 Hz to 20 kHz, such as 1000, or off", "HZ"};
static const struct prof_setting_type method_type = {parse_method, "auto, perf or timer", "METHOD"};
static const struct prof_setting_type stack_size_type = {
    parse_stack_size, "a size of at most 63KiB, such as 32KiB", "SIZE"};

static const struct prof_setting settings[] = {
    {"cpu-sample", &frequency_type, 0,
     "take this many call stacks per second of a thread's CPU time", false},
    {"cpu-sample-method", &method_type, PROF_SAMPLE_AUTO,
     "perf, timer, or auto: timers only where perf is refused", false},
    {"cpu-stack-size", &stack_size_type, PROF_DEFAULT_STACK_BYTES,
     "how much of the stack to search for callers; 0 for none (16KiB)", false},
    {0},
};

static void probe(struct prof_source_status *status)
{
    struct prof_sample_request request = {
        .plan = {.period_ns = PROF_SECOND, .stack_bytes = PROF_DEFAULT_STACK_BYTES}};
    prof_sample_method_choose(&request, status);
}

bool prof_sample_request_read(const struct prof_settings *given,
                              struct prof_sample_request *request)
{
    uint64_t frequency = prof_setting_number(given, "cpu-sample");
    *request = (struct prof_sample_request){
        .method = (enum prof_sample_method)prof_setting_number(given, "cpu-sample-method"),
        .plan = {.period_ns = frequency ? PROF_SECOND / frequency : 0,
                 .stack_bytes =
                     (uint32_t)(prof_setting_number(given, "cpu-stack-size") + 7) / 8 * 8}};
    return frequency != 0;
}

static int create(const struct prof_settings *given, void **result)
{
    struct prof_sample_request request;
    if (!prof_sample_request_read(given, &request))
        return 0;
    const char *store = given->store ? given->store : "";
    char folder[PATH_MAX];
    if (!*store || *store == '/' || !getcwd(folder, sizeof folder))
        *folder = '\0';
    const size_t size = strlen(folder) + 1 + strlen(store) + 1;
    struct state *state = *result = calloc(1, sizeof *state + size);
    if (!state)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot sample");
    state->request = request;
    snprintf(state->store, size, "%s%s%s", folder, *folder ? "/" : "", store);
    return 0;
}

static bool start(void *argument, struct prof_source_status *status)
{
    const struct state *state = argument;
    return prof_cpu_sampler_join(&state->request, status);
}

static void flush(void *state, uint64_t timeout_ns)
{
    (void)state;
    prof_cpu_sampler_flush(timeout_ns);
}

static void stop(void *argument, uint64_t timeout_ns)
{
    const struct state *state = argument;
    prof_cpu_sampler_leave(*state->store ? state->store : NULL, timeout_ns);
}

const struct prof_source prof_sampling_source = {
    .name = "sampling",
    .settings = settings,
    .probe = probe,
    .create = create,
    .start = start,
    .flush = flush,
    .stop = stop,
    .destroy = free,
    .forget = prof_cpu_sampler_forget,
};
