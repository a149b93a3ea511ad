#include "sources/counters/bank.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/proc.h"
#include "base/sanitizers.h"
#include "sources/counters/catalog/registry.h"
#include "sources/counters/meter.h"
#include "sources/counters/problems.h"
#include "sources/counters/providers/built_in.h"
#include "sources/counters/series.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SLOW_READ (250 * PROF_MILLISECOND)

/* A counter that can be read. */
struct channel {
    const prof_counter_spec *spec;
    struct prof_series *series;
    struct prof_meter meter;
    uint64_t values;
    uint64_t gaps;
};

/* The channels of one provider. */
struct group {
    const prof_counter_provider *provider;
    struct channel *channels;
    prof_counter_reading *readings;
    size_t count;
    prof_counter_set set; /* the provider may write to it, so nothing is taken back from it */
    bool is_open;
    bool is_slow;
};

struct prof_bank {
    struct prof_remote_process *remote; /* with one, there are no series */
    struct prof_counter_catalog chosen;
    struct channel *channels;
    prof_counter_reading *readings;
    size_t channel_count;
    struct group *groups;
    size_t group_count;
    struct prof_series *missed_series;
    uint64_t missed_ticks;
    uint64_t first_sample_ns;
};

static const prof_counter_spec missed_ticks_spec = {
    .name = PROF_SAMPLER_NAME ".missed_ticks",
    .unit = "ticks",
    .description = "Times at which the counters were due, but the sampler was late",
    .flags = PROF_COUNTER_CUMULATIVE};

static bool add_channel(struct prof_bank *bank, const struct prof_listed_counter *counter)
{
    size_t index = bank->channel_count++;
    if (!bank->group_count || bank->groups[bank->group_count - 1].provider != counter->provider)
        bank->groups[bank->group_count++] = (struct group){.provider = counter->provider,
                                                           .channels = &bank->channels[index],
                                                           .readings = &bank->readings[index]};
    bank->groups[bank->group_count - 1].count++;
    bank->channels[index].spec = &counter->spec;
    if (bank->remote)
        return true;
    bank->channels[index].series = prof_series_borrow(&counter->spec);
    return bank->channels[index].series != NULL;
}

static bool add_channels(struct prof_bank *bank)
{
    size_t most = bank->chosen.counters.count ? bank->chosen.counters.count : 1;
    bank->channels = calloc(most, sizeof *bank->channels);
    bank->readings = calloc(most, sizeof *bank->readings);
    bank->groups = calloc(most, sizeof *bank->groups);
    if (!bank->channels || !bank->readings || !bank->groups)
        return false;
    for (size_t i = 0; i < bank->chosen.counters.count; i++)
        if (!prof_listed_at(&bank->chosen, i)->spec.reason &&
            !add_channel(bank, prof_listed_at(&bank->chosen, i)))
            return false;
    return true;
}

int prof_bank_create(const struct prof_counter_request *request, struct prof_remote_process *remote,
                     struct prof_bank **bank)
{
    *bank = calloc(1, sizeof **bank);
    if (!*bank)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot choose the counters");
    (*bank)->remote = remote;
    int error = prof_counters_choose(request, &(*bank)->chosen);
    if (!error && !add_channels(*bank))
        error = PROF_FAIL_SYSTEM(ENOMEM, "cannot choose the counters");
    if (error) {
        prof_bank_destroy(*bank);
        *bank = NULL;
    }
    return error;
}

void prof_bank_destroy(struct prof_bank *bank)
{
    if (!bank)
        return;
    for (size_t i = 0; i < bank->channel_count; i++)
        prof_series_return(bank->channels[i].series);
    prof_series_return(bank->missed_series);
    prof_counter_catalog_free(&bank->chosen);
    free(bank->channels);
    free(bank->readings);
    free(bank->groups);
    free(bank);
}

bool prof_banks_have_same_counters(const struct prof_bank *left, const struct prof_bank *right)
{
    if (left->remote != right->remote ||
        left->chosen.counters.count != right->chosen.counters.count)
        return false;
    for (size_t i = 0; i < left->chosen.counters.count; i++) {
        const prof_counter_spec *a = &prof_listed_at(&left->chosen, i)->spec;
        const prof_counter_spec *b = &prof_listed_at(&right->chosen, i)->spec;
        if (a->key != b->key || strcmp(a->name, b->name) != 0)
            return false;
    }
    return true;
}

bool prof_bank_is_empty(const struct prof_bank *bank)
{
    return !bank->chosen.counters.count;
}

bool prof_bank_reads(const struct prof_bank *bank, const char *name)
{
    for (size_t i = 0; i < bank->channel_count; i++)
        if (strcmp(bank->channels[i].spec->name, name) == 0)
            return true;
    return false;
}

void prof_bank_report(const struct prof_bank *bank, const struct prof_source_status *status)
{
    if (bank->remote)
        bank->remote->report(bank->remote, status);
    else
        prof_source_report("counters", status);
}

static void emit(const struct prof_bank *bank, const prof_counter_spec *spec,
                 const struct prof_series *series, uint64_t time_ns, double value)
{
    if (bank->remote)
        bank->remote->emit(bank->remote, spec, time_ns, value);
    else if (series)
        prof_series_emit(series, time_ns, value);
}

/* A process that has ended cannot be read, which is not reported as a problem. */
static bool is_of_ended_process(const struct prof_bank *bank, const struct group *group)
{
    struct prof_proc_stat stat;
    return bank->remote && prof_provider_is_of_process(group->provider) &&
           (prof_proc_read_stat(bank->remote->pid, 0, &stat) != 0 || stat.has_exited);
}

static void clear_readings(struct group *group)
{
    for (size_t i = 0; i < group->count; i++)
        group->readings[i] = (prof_counter_reading){.key = group->channels[i].spec->key};
}

static void open_group(const struct prof_bank *bank, struct group *group,
                       struct prof_source_status *status)
{
    for (size_t i = 0; i < group->count; i++) {
        prof_meter_pause(&group->channels[i].meter);
        group->channels[i].values = group->channels[i].gaps = 0;
    }
    clear_readings(group);
    group->set = (prof_counter_set){.size = sizeof group->set,
                                    .readings = group->readings,
                                    .count = group->count,
                                    .user = group->provider->user};
    if (prof_provider_is_of_process(group->provider))
        group->set.user = bank->remote;
    prof_sanitizer_publish(&group->set, sizeof group->set);
    int error = 0;
    if (group->provider->open)
        PROF_CALL_PROVIDER(group->provider, error = group->provider->open(&group->set));
    group->set.reason[sizeof group->set.reason - 1] = '\0';
    group->is_open = !error;
    group->is_slow = false;
    if (!error)
        return;
    if (is_of_ended_process(bank, group)) {
        prof_counter_problem(status, group->provider->name, PROF_ENDED_TOO_SOON, NULL);
        return;
    }
    prof_set_error(abs(error), true, "cannot open its counters");
    prof_counter_problem(status, group->provider->name,
                         group->set.reason[0] ? group->set.reason : prof_local_last_error(),
                         PROF_SEE_COUNTERS);
}

bool prof_bank_open(struct prof_bank *bank, struct prof_source_status *status)
{
    for (size_t i = 0; i < bank->chosen.counters.count; i++)
        if (prof_listed_at(&bank->chosen, i)->spec.reason)
            prof_counter_is_unavailable(status, &prof_listed_at(&bank->chosen, i)->spec);
    bool is_any_open = false;
    for (size_t i = 0; i < bank->group_count; i++) {
        open_group(bank, &bank->groups[i], status);
        is_any_open |= bank->groups[i].is_open;
    }
    return is_any_open;
}

static void sample_group(const struct prof_bank *bank, struct group *group)
{
    clear_readings(group);
    uint64_t before_ns = prof_local_now();
    PROF_CALL_PROVIDER(group->provider, group->provider->read(&group->set));
    uint64_t taken_ns = prof_local_now() - before_ns;
    group->set.reason[sizeof group->set.reason - 1] = '\0';
    group->is_slow = taken_ns > SLOW_READ;

    for (size_t i = 0; i < group->count; i++) {
        struct channel *channel = &group->channels[i];
        double value;
        if (prof_meter_take(&channel->meter, channel->spec, group->readings[i], &value)) {
            emit(bank, channel->spec, channel->series, before_ns + taken_ns / 2, value);
            channel->values++;
        } else if (!is_of_ended_process(bank, group)) {
            channel->gaps++;
        }
    }
}

void prof_bank_sample(struct prof_bank *bank, bool is_in_a_hurry)
{
    if (!bank->first_sample_ns)
        bank->first_sample_ns = prof_local_now();
    for (size_t i = 0; i < bank->group_count; i++)
        if (bank->groups[i].is_open && !(is_in_a_hurry && bank->groups[i].is_slow))
            sample_group(bank, &bank->groups[i]);
}

void prof_bank_count_missed_ticks(struct prof_bank *bank, uint64_t count)
{
    if (!count)
        return;
    if (!bank->missed_ticks) {
        bank->missed_series = bank->remote ? NULL : prof_series_borrow(&missed_ticks_spec);
        /* Like every cumulative counter it starts at 0, or its growth would come out too small. */
        emit(bank, &missed_ticks_spec, bank->missed_series, bank->first_sample_ns, 0);
    }
    bank->missed_ticks += count;
    emit(bank, &missed_ticks_spec, bank->missed_series, prof_local_now(),
         (double)bank->missed_ticks);
}

void prof_bank_close(struct prof_bank *bank)
{
    for (size_t i = 0; i < bank->group_count; i++) {
        struct group *group = &bank->groups[i];
        if (group->is_open && group->provider->close)
            PROF_CALL_PROVIDER(group->provider, group->provider->close(&group->set));
        group->is_open = false;
    }
}

static void review_channel(const struct group *group, const struct channel *channel,
                           struct prof_source_status *status)
{
    char cause[sizeof status->reason];
    snprintf(cause, sizeof cause, "%s%s%.200s",
             channel->values ? "some readings are missing" : "it gave no reading",
             group->set.reason[0] ? ": " : "", group->set.reason);
    prof_counter_problem_of(status, channel->spec, cause,
                            channel->values ? NULL : PROF_SEE_COUNTERS);
}

bool prof_bank_review(const struct prof_bank *bank, struct prof_source_status *status)
{
    bool has_gaps = false;
    for (const struct group *group = bank->groups; group < bank->groups + bank->group_count;
         group++) {
        for (size_t i = 0; i < group->count; i++) {
            if (group->channels[i].gaps) {
                review_channel(group, &group->channels[i], status);
                has_gaps = true;
            }
        }
    }
    return has_gaps;
}
