#include "session/sources.h"

#include "base/error.h"
#include "base/text.h"
#include "capture/client.h"
#include "session/engine/catalogue.h"
#include "session/engine/feeds.h"
#include "session/engine/workers.h"
#include "session/registered.h"
#include "session/settings/adapters.h"
#include "store/job.h"

#include <stdio.h>

static _Atomic(const struct prof_sample_questions *) current_questions;
static _Atomic(const struct prof_source *const *) built_in;

/* Both are relaxed: the list is constant. */
const struct prof_source *const *prof_sources(void)
{
    return atomic_load_explicit(&built_in, memory_order_relaxed);
}

void prof_sources_set(const struct prof_source *const *list)
{
    atomic_store_explicit(&built_in, list, memory_order_relaxed);
}

void prof_source_status_set(struct prof_source_status *status, uint32_t state, const char *reason,
                            const char *remedy)
{
    status->state = state;
    snprintf(status->reason, sizeof status->reason, "%s", reason ? reason : "");
    snprintf(status->remedy, sizeof status->remedy, "%s", remedy ? remedy : "");
}

static uint32_t built_in_index(const char *name)
{
    uint32_t index = 0;
    while (prof_sources()[index] && !prof_same_word(prof_sources()[index]->name, name))
        index++;
    return index;
}

bool prof_source_is_built_in(const char *name)
{
    return prof_sources()[built_in_index(name)] != NULL;
}

/* The recorder of `prof run` and its client may both report on an adapter, and must give it one id.
 * Any other name, which is that of the preloaded library, gets the id after the adapters'. */
static uint32_t id_of(const char *name)
{
    return 1 + built_in_index(name) +
           (prof_source_is_built_in(name) ? 0 : (uint32_t)prof_adapter_index(name));
}

prof_source_info prof_source_info_of(const char *name, const struct prof_source_status *status)
{
    return (prof_source_info){
        .header = {.size = sizeof(prof_source_info), .kind = PROF_KIND_SOURCE},
        .id = id_of(name),
        .state = status->state,
        .name = name,
        .reason = status->reason[0] ? status->reason : NULL,
        .remedy = status->remedy[0] ? status->remedy : NULL};
}

void prof_source_warn(const char *name, const struct prof_source_status *status)
{
    if (status->state != PROF_SOURCE_AVAILABLE && status->remedy[0])
        prof_warn("%s is %s: %s; %s", name,
                  status->state == PROF_SOURCE_DEGRADED ? "degraded" : "unavailable",
                  status->reason, status->remedy);
}

void prof_sources_announce(const prof_source_info *info)
{
    int saved_errno = errno;
    prof_catalogue_announce(&info->header);
    prof_client_describe(&info->header);
    errno = saved_errno;
}

void prof_source_report(const char *name, const struct prof_source_status *status)
{
    prof_source_info info = prof_source_info_of(name, status);
    prof_engine_lock();
    prof_sources_announce(&info);
    prof_engine_unlock();
    prof_source_warn(name, status);
}

uint32_t prof_source_new_id(uint32_t kind)
{
    static _Atomic uint32_t last_ids[PROF_KIND_LIMIT];
    const struct prof_link *link = prof_client_link();
    uint32_t taken =
        kind == PROF_KIND_MODULE && link && link->is_sampled ? PROF_RECORDER_MODULES : 0;
    return taken + atomic_fetch_add(&last_ids[kind % PROF_KIND_LIMIT], 1) + 1;
}

int prof_source_keep_description(const prof_record *description)
{
    int saved_errno = errno;
    struct prof_bytes scratch = {0};
    union prof_any_record record;
    int error = prof_record_import(description, &prof_process_names, &scratch, &record);
    if (!error && !prof_kind_is_description(record.header.kind))
        error = PROF_FAIL(EINVAL, "kind %u is no description", record.header.kind);
    if (!error && !prof_catalogue_add(&record.header))
        error = PROF_FAIL_SYSTEM(ENOMEM, "cannot keep a description");
    prof_bytes_free(&scratch);
    errno = saved_errno;
    return error;
}

void prof_source_set_questions(const struct prof_sample_questions *questions)
{
    atomic_store(&current_questions, questions);
}

const struct prof_sample_questions *prof_sources_questions(void)
{
    return atomic_load(&current_questions);
}

static struct prof_feed *feed_of(uint32_t thread)
{
    struct prof_feed *feed = prof_engine.feeds;
    while (feed && (!feed->thread || feed->thread->id != thread))
        feed = feed->next;
    return feed;
}

void prof_source_describe_thread(const prof_thread_info *seen)
{
    prof_thread_info info = *seen;
    info.process = PROF_OWN_PROCESS;
    prof_engine_lock();
    struct prof_feed *feed = feed_of(seen->id);
    if (feed) {
        if (seen->name)
            snprintf(feed->system_name, sizeof feed->system_name, "%s", seen->name);
        if (seen->start_ns && seen->start_ns < feed->start_ns)
            feed->start_ns = seen->start_ns;
        info = prof_feed_thread_info(feed);
        info.header.flags = seen->header.flags;
        if (seen->end_ns)
            info.end_ns = seen->end_ns;
    }
    prof_catalogue_announce(&info.header);
    prof_engine_unlock();
}

bool prof_source_request_answers(uint32_t thread)
{
    prof_engine_lock();
    struct prof_feed *feed = feed_of(thread);
    if (feed)
        prof_workers_request(feed);
    prof_engine_unlock();
    return feed != NULL;
}

int prof_sources_create(struct prof_session_sources *sources, const struct prof_settings *settings)
{
    sources->settings = settings;
    for (int i = 0; prof_sources()[i]; i++) {
        const struct prof_source *source = prof_sources()[i];
        int error = source->create ? source->create(settings, &sources->states[i]) : 0;
        if (error && prof_settings_come_from_program(settings, source->settings))
            return error;
        if (error)
            prof_warn("leaving out %s: %s", source->name, prof_local_last_error());
        if (sources->states[i] && source->needs_context && !sources->need_context) {
            sources->need_context = true;
            atomic_fetch_add(&prof_capture.context_users, 1);
        }
    }
    prof_settings_remember(settings);
    return 0;
}

void prof_sources_destroy(struct prof_session_sources *sources)
{
    for (int i = 0; prof_sources()[i]; i++)
        if (sources->states[i] && prof_sources()[i]->destroy)
            prof_sources()[i]->destroy(sources->states[i]);
    if (sources->need_context)
        atomic_fetch_sub(&prof_capture.context_users, 1);
}

static bool is_recorders_job(const struct prof_source *source, const struct prof_link *link)
{
    return strcmp(source->name, "threads") == 0 ||
           (strcmp(source->name, "sampling") == 0 && link->is_sampled);
}

/* Not prof_lock(): sources emit under this one, and may take long. */
void prof_sources_start(struct prof_session_sources *sources, bool has_sinks)
{
    const struct prof_link *link = has_sinks ? NULL : prof_client_link();
    pthread_mutex_lock(&sources->mutex);
    for (int i = 0; prof_sources()[i] && !sources->are_started; i++) {
        const struct prof_source *source = prof_sources()[i];
        sources->is_running[i] = false;
        if (!sources->states[i] || !source->start || (link && is_recorders_job(source, link)))
            continue;
        struct prof_source_status status = {.state = PROF_SOURCE_AVAILABLE};
        sources->is_running[i] = source->start(sources->states[i], &status);
        prof_source_report(source->name, &status);
    }
    if (!sources->are_started)
        prof_registered_session_starts(sources->settings);
    sources->are_started = true;
    pthread_mutex_unlock(&sources->mutex);
}

void prof_sources_flush(struct prof_session_sources *sources, uint64_t timeout_ns)
{
    pthread_mutex_lock(&sources->mutex);
    for (int i = 0; prof_sources()[i] && sources->are_started; i++)
        if (sources->is_running[i] && prof_sources()[i]->flush)
            prof_sources()[i]->flush(sources->states[i], timeout_ns);
    if (sources->are_started)
        prof_registered_flush(timeout_ns);
    pthread_mutex_unlock(&sources->mutex);
}

/* A runtime may load its adapter at any time, so only the end of a session tells. The recorder of
 * `prof run` answers for that command's options. */
static void report_absent_adapters(const struct prof_settings *settings)
{
    for (const struct prof_adapter *adapter = prof_adapters; adapter->settings; adapter++) {
        const char *name = adapter->settings->name;
        const struct prof_setting_value *value = prof_setting_named(settings, name);
        if (!value->number || prof_is_registered(name) ||
            (prof_client_is_expected() && !value->is_from_program))
            continue;
        struct prof_source_status status;
        prof_source_status_set(&status, PROF_SOURCE_UNAVAILABLE, adapter->absence, adapter->remedy);
        prof_source_report(name, &status);
    }
}

void prof_sources_stop(struct prof_session_sources *sources, uint64_t timeout_ns)
{
    pthread_mutex_lock(&sources->mutex);
    if (sources->are_started) {
        prof_registered_session_stops(timeout_ns);
        report_absent_adapters(sources->settings);
    }
    for (int i = PROF_MAX_SOURCES; i-- > 0 && sources->are_started;)
        if (sources->is_running[i] && prof_sources()[i]->stop)
            prof_sources()[i]->stop(sources->states[i], timeout_ns);
    sources->are_started = false;
    pthread_mutex_unlock(&sources->mutex);
}

void prof_sources_forget(void)
{
    atomic_store(&current_questions, NULL);
    atomic_store(&prof_capture.context_users, 0);
    prof_registered_forget();
    for (const struct prof_source *const *source = prof_sources(); *source; source++)
        if ((*source)->forget)
            (*source)->forget();
}

uint32_t prof_source_local_ranks(void)
{
    return prof_job_local_rank_count();
}
