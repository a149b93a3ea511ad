#include "sources/counters/series.h"

#include "base/map.h"
#include "session/source.h"
#include "sources/gpu/agents.h"

#include <stdlib.h>
#include <string.h>

struct prof_series {
    struct prof_series *next; /* with the same hash */
    uint32_t id;
    uint32_t agent;
    bool is_in_use;
    char name[];
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct prof_map series_by_hash;

static uint64_t hash_of(const char *name, uint32_t agent)
{
    return prof_key_of_bytes(name, strlen(name)) + agent;
}

static struct prof_series *first_with(uint64_t hash)
{
    return (struct prof_series *)(uintptr_t)prof_map_get(&series_by_hash, hash);
}

static struct prof_series *reuse(const char *name, uint32_t agent)
{
    prof_lock(&mutex);
    struct prof_series *series = first_with(hash_of(name, agent));
    while (series &&
           (series->is_in_use || series->agent != agent || strcmp(series->name, name) != 0))
        series = series->next;
    if (series)
        series->is_in_use = true;
    prof_unlock(&mutex);
    return series;
}

static bool describe(const struct prof_series *series, const prof_counter_spec *spec)
{
    prof_counter_info info = {
        .header = {.size = sizeof info, .kind = PROF_KIND_COUNTER, .agent = series->agent},
        .id = series->id,
        .cumulative = (spec->flags & PROF_COUNTER_CUMULATIVE) != 0,
        .name = spec->name,
        .unit = spec->unit,
        .description = spec->description};
    return prof_source_keep_description(&info.header) == 0;
}

static bool remember(struct prof_series *series)
{
    uint64_t hash = hash_of(series->name, series->agent);
    prof_lock(&mutex);
    series->next = first_with(hash);
    bool is_kept = prof_map_set(&series_by_hash, hash, (uintptr_t)series);
    prof_unlock(&mutex);
    return is_kept;
}

struct prof_series *prof_series_borrow(const prof_counter_spec *spec)
{
    uint32_t agent = spec->agent ? prof_gpu_agent_of_device(spec->agent) : 0;
    if (spec->agent && !agent)
        return NULL;
    struct prof_series *series = reuse(spec->name, agent);
    if (series)
        return series;

    size_t name_size = strlen(spec->name) + 1;
    series = calloc(1, sizeof *series + name_size);
    if (!series)
        return NULL;
    series->id = prof_source_new_id(PROF_KIND_COUNTER);
    series->agent = agent;
    series->is_in_use = true;
    memcpy(series->name, spec->name, name_size);
    if (describe(series, spec) && remember(series))
        return series;
    free(series);
    return NULL;
}

void prof_series_return(struct prof_series *series)
{
    if (!series)
        return;
    prof_lock(&mutex);
    series->is_in_use = false;
    prof_unlock(&mutex);
}

void prof_series_emit(const struct prof_series *series, uint64_t time_ns, double value)
{
    prof_counter_value record = {
        .header = {.size = sizeof record, .kind = PROF_KIND_COUNTER_VALUE, .agent = series->agent},
        .time_ns = time_ns,
        .name = series->name,
        .value = value,
        .counter = series->id};
    prof_capture_emit(&record.header);
}

void prof_series_forget(void)
{
    /* Another thread may have been changing the map, so it cannot be freed. */
    series_by_hash = (struct prof_map){0};
    pthread_mutex_init(&mutex, NULL);
}
