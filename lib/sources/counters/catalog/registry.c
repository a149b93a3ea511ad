#include "sources/counters/catalog/registry.h"

#include "base/error.h"
#include "base/module.h"
#include "base/sized.h"
#include "base/sync.h"
#include "base/text.h"
#include "sources/counters/providers/built_in.h"

#include <stdio.h>
#include <string.h>

static const prof_counter_provider *const built_in[] = {
    &prof_process_provider, &prof_perf_provider,  &prof_pcie_provider,
    &prof_amdgpu_provider,  &prof_mi200_provider,
#ifdef PROF_HAVE_NVML_PROVIDER
    &prof_nvml_provider,
#endif
};

enum {
    BUILT_IN_COUNT = sizeof built_in / sizeof(const prof_counter_provider *),
    MAX_REGISTERED = 64
};

static struct {
    prof_counter_provider provider;
    char name[PROF_LONGEST_PROVIDER_NAME + 1];
} registered[MAX_REGISTERED];

static _Atomic size_t registered_count;
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

const prof_counter_provider *prof_counter_provider_at(size_t index)
{
    if (index < BUILT_IN_COUNT)
        return built_in[index];
    index -= BUILT_IN_COUNT;
    /* Acquire pairs with the release in append(): the entries below the count are complete. */
    if (index >= atomic_load_explicit(&registered_count, memory_order_acquire))
        return NULL;
    return &registered[index].provider;
}

bool prof_counter_provider_is_built_in(const prof_counter_provider *provider)
{
    for (size_t i = 0; i < BUILT_IN_COUNT; i++)
        if (built_in[i] == provider)
            return true;
    return false;
}

bool prof_counter_name_is_valid(const char *name, size_t longest, const char *punctuation)
{
    if (!name || !*name || strnlen(name, longest + 1) > longest)
        return false;
    for (; *name; name++) {
        bool is_letter = (*name >= 'a' && *name <= 'z') || (*name >= 'A' && *name <= 'Z');
        if (!is_letter && !(*name >= '0' && *name <= '9') && !strchr(punctuation, *name))
            return false;
    }
    return true;
}

static bool is_taken(const char *name)
{
    for (size_t i = 0; prof_counter_provider_at(i); i++)
        if (prof_same_word(prof_counter_provider_at(i)->name, name))
            return true;
    return prof_parse_choice(name, (const char *const[]){PROF_SAMPLER_NAME, "all", "none", NULL}) >=
           0;
}

static int append(const prof_counter_provider *provider)
{
    size_t count = atomic_load(&registered_count);
    if (is_taken(provider->name))
        return PROF_FAIL(EEXIST, "the counter provider's name \"%s\" is taken", provider->name);
    if (count == MAX_REGISTERED)
        return PROF_FAIL(ENOSPC, "there are %d counter providers already", MAX_REGISTERED);
    snprintf(registered[count].name, sizeof registered[count].name, "%s", provider->name);
    registered[count].provider = *provider;
    registered[count].provider.name = registered[count].name;
    /* Release pairs with the acquire in prof_counter_provider_at(). */
    atomic_store_explicit(&registered_count, count + 1, memory_order_release);
    return 0;
}

int prof_counter_provider_add(const prof_counter_provider *provider)
{
    prof_counter_provider own;
    int error = prof_sized_read(&own, sizeof own, provider, "prof_counter_provider");
    if (error)
        return error;
    if (!prof_counter_name_is_valid(own.name, PROF_LONGEST_PROVIDER_NAME, "_-"))
        return PROF_FAIL(EINVAL, "a counter provider's name needs 1 to %d letters, digits, _ or -",
                         PROF_LONGEST_PROVIDER_NAME);
    if (!own.list || !own.read)
        return PROF_FAIL(EINVAL, "the counter provider %s needs `list` and `read`", own.name);

    prof_pin_module((const void *)(uintptr_t)own.list);
    prof_pin_module((const void *)(uintptr_t)own.read);
    prof_lock(&adding);
    error = append(&own);
    prof_unlock(&adding);
    return error;
}

void prof_counter_registry_after_fork(void)
{
    pthread_mutex_init(&adding, NULL);
}
