/* The library that NVTX_INJECTION64_PATH names. Each copy of NVTX in a program loads it, and lets
 * it fill in a table of functions. That interface is frozen, so no header of NVIDIA's is needed. */
#include "events.h"

#include <prof/source.h>

enum {
    EXPORTED_CALLBACKS = 1,
    MODULE_CORE = 1,
    MODULE_DOMAINS = 5
};

typedef void any_function(void);

struct exported_callbacks {
    size_t size;
    /* `last` is the highest index. */
    int (*get_table)(int module, any_function ****table, unsigned *last);
};

/* NVTX's calls without a domain, for a message of each type. */

static void mark_event(const struct prof_nvtx_event *event)
{
    prof_nvtx_mark(NULL, event);
}

static void mark_text(const char *text)
{
    mark_event(&PROF_NVTX_TEXT(text));
}

static void mark_wide(const wchar_t *text)
{
    mark_event(&PROF_NVTX_WIDE(text));
}

static uint64_t start_event(const struct prof_nvtx_event *event)
{
    return prof_nvtx_start(NULL, event);
}

static uint64_t start_text(const char *text)
{
    return start_event(&PROF_NVTX_TEXT(text));
}

static uint64_t start_wide(const wchar_t *text)
{
    return start_event(&PROF_NVTX_WIDE(text));
}

static void end_range(uint64_t range)
{
    prof_nvtx_end(NULL, range);
}

static int push_event(const struct prof_nvtx_event *event)
{
    return prof_nvtx_push(NULL, event);
}

static int push_text(const char *text)
{
    return push_event(&PROF_NVTX_TEXT(text));
}

static int push_wide(const wchar_t *text)
{
    return push_event(&PROF_NVTX_WIDE(text));
}

static int pop(void)
{
    return prof_nvtx_pop(NULL);
}

static const char *register_text(const char *domain, const char *text)
{
    (void)domain;
    return prof_nvtx_keep(text);
}

static const char *register_wide(const char *domain, const wchar_t *text)
{
    (void)domain;
    return prof_nvtx_keep_wide(text);
}

/* By NVTX's callback ids. What is left out does nothing. */
static any_function *const core_functions[] = {
    [1] = (any_function *)mark_event, [2] = (any_function *)mark_text,
    [3] = (any_function *)mark_wide,  [4] = (any_function *)start_event,
    [5] = (any_function *)start_text, [6] = (any_function *)start_wide,
    [7] = (any_function *)end_range,  [8] = (any_function *)push_event,
    [9] = (any_function *)push_text,  [10] = (any_function *)push_wide,
    [11] = (any_function *)pop,       [14] = (any_function *)prof_nvtx_name_thread,
};

static any_function *const domain_functions[] = {
    [1] = (any_function *)prof_nvtx_mark,       [2] = (any_function *)prof_nvtx_start,
    [3] = (any_function *)prof_nvtx_end,        [4] = (any_function *)prof_nvtx_push,
    [5] = (any_function *)prof_nvtx_pop,        [10] = (any_function *)register_text,
    [11] = (any_function *)register_wide,       [12] = (any_function *)prof_nvtx_keep,
    [13] = (any_function *)prof_nvtx_keep_wide,
};

static int install(const struct exported_callbacks *callbacks, int module,
                   any_function *const *functions, size_t count)
{
    any_function ***table = NULL;
    unsigned last = 0;
    if (!callbacks->get_table(module, &table, &last) || !table)
        return 0;
    for (size_t i = 0; i < count && i <= last; i++)
        if (functions[i] && table[i])
            *table[i] = functions[i];
    return 1;
}

/* Returns 0 on failure. */
__attribute__((visibility("default"))) int
InitializeInjectionNvtx2(const void *(*get_export)(uint32_t))
{
    const struct exported_callbacks *callbacks = get_export(EXPORTED_CALLBACKS);
    /* For all but the first copy of NVTX, the name is taken already. */
    prof_source_register(&(prof_source_spec){.size = sizeof(prof_source_spec), .name = "nvtx"});
    if (!callbacks || callbacks->size < sizeof *callbacks) {
        prof_source_set_state("nvtx", PROF_SOURCE_DEGRADED,
                              "a copy of NVTX in the program offers no table of callbacks", NULL);
        return 0;
    }
    install(callbacks, MODULE_DOMAINS, domain_functions,
            sizeof domain_functions / sizeof *domain_functions);
    return install(callbacks, MODULE_CORE, core_functions,
                   sizeof core_functions / sizeof *core_functions);
}
