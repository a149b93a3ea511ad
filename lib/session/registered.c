#include "session/registered.h"

#include "base/error.h"
#include "base/module.h"
#include "base/sanitizers.h"
#include "base/sized.h"
#include "base/text.h"
#include "capture/client.h"
#include "session/engine/background.h"
#include "session/engine/engine.h"
#include "session/process.h"
#include "session/settings/adapters.h"
#include "session/sinks/callback_thread.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_SOURCES = 64,
    MOST_SETTINGS = 16,
    NAME_SIZE = 48,
    /* Above the ids of the built-in sources and the adapters. */
    FIRST_ID = 64
};

struct source {
    prof_source_spec spec; /* without its name and settings */
    char name[NAME_SIZE];
    uint32_t id; /* 0 for one of prof's own adapters, whose ids go by their names */
    struct {
        struct prof_setting setting;
        char name[NAME_SIZE];
        size_t index; /* in the table of all settings */
    } declared[MOST_SETTINGS];
    /* The indices of those that it has added to that table. */
    size_t first_index;
    size_t end_index;

    /* Under the engine's lock. */
    struct prof_source_status status;
    bool explains_failed_start; /* and so ends with the next start that succeeds */

    /* Over the calls of its functions, and the rest. Not prof_lock(): those emit. */
    pthread_mutex_t mutex;
    atomic_bool is_running;
    bool retains_background;
    /* Of the settings that it was started with. */
    uint64_t values_key;
    _Atomic uint64_t timeout_ns;
};

/* It only grows, under the engine's lock, and ends with NULL. All the atomics of this file are
 * sequentially consistent. A change of `sessions` comes before the changing thread takes each
 * source's mutex, and it is read under that mutex. */
static _Atomic(struct source *) sources[MOST_SOURCES + 1];
static _Atomic unsigned sessions;
static atomic_bool has_ended;
static PROF_THREAD_LOCAL bool is_in_source;

#define CALL_SOURCE(statement)     \
    do {                           \
        is_in_source = true;       \
        PROF_CALL_HOST(statement); \
        is_in_source = false;      \
    } while (0)

bool prof_is_in_source(void)
{
    return is_in_source;
}

int prof_refuse_in_source(const char *action)
{
    return is_in_source ? PROF_FAIL(EDEADLK, "a source's function cannot %s", action) : 0;
}

static struct source *find(const char *name)
{
    for (size_t i = 0; sources[i]; i++)
        if (prof_same_word(sources[i]->name, name))
            return sources[i];
    return NULL;
}

bool prof_is_registered(const char *name)
{
    return find(name) != NULL;
}

bool prof_registered_have_work(void)
{
    for (size_t i = 0; sources[i]; i++)
        if (sources[i]->is_running && (sources[i]->spec.flush || sources[i]->spec.stop))
            return true;
    return false;
}

/* ---- States ---- */

/* Under the engine's lock. */
static void announce(const struct source *source, const struct prof_source_status *status)
{
    prof_source_info info = prof_source_info_of(source->name, status);
    info.id = source->id ? source->id : info.id;
    prof_sources_announce(&info);
}

/* `result` is that of its `start`. A source that has said why it failed keeps its own words. */
static void announce_start(struct source *source, int result)
{
    struct prof_source_status failure = {0};
    if (result) {
        prof_set_error(result < 0 ? -result : EINVAL, true, "it failed to start");
        prof_source_status_set(&failure, PROF_SOURCE_UNAVAILABLE, prof_local_last_error(), NULL);
    }
    prof_engine_lock();
    bool is_unexplained = result && source->status.state != PROF_SOURCE_UNAVAILABLE;
    if (!result && source->explains_failed_start)
        source->status = (struct prof_source_status){.state = PROF_SOURCE_AVAILABLE};
    source->explains_failed_start = result && !is_unexplained;
    announce(source, is_unexplained ? &failure : &source->status);
    prof_engine_unlock();
    if (is_unexplained)
        prof_warn("%s is unavailable: %s", source->name, failure.reason);
}

int prof_local_source_set_state(const char *name, uint32_t state, const char *reason,
                                const char *remedy)
{
    struct source *source = name ? find(name) : NULL;
    if (!source)
        return PROF_FAIL(ENOENT, "no source named %.100s is registered", name ? name : "(null)");
    if (state < PROF_SOURCE_AVAILABLE || state > PROF_SOURCE_UNAVAILABLE)
        return PROF_FAIL(EINVAL, "%u is no prof_source_state", state);
    if (prof_holds_lock())
        return PROF_FAIL(EDEADLK, "a state cannot be given from within prof");
    struct prof_source_status status = {0};
    prof_source_status_set(&status, state, reason, remedy);
    prof_engine_lock();
    bool is_new = memcmp(&status, &source->status, sizeof status) != 0;
    source->status = status;
    source->explains_failed_start = false;
    if (is_new)
        announce(source, &status);
    prof_engine_unlock();
    if (is_new)
        prof_source_warn(source->name, &status);
    return 0;
}

/* ---- Starting and stopping. The static functions need the source's mutex. ---- */

static void flush(struct source *source, uint64_t timeout_ns)
{
    if (source->is_running && source->spec.flush && !has_ended)
        CALL_SOURCE(source->spec.flush(timeout_ns, source->spec.user));
}

static void stop(struct source *source, uint64_t timeout_ns)
{
    if (!atomic_exchange(&source->is_running, false))
        return;
    if (source->spec.stop)
        CALL_SOURCE(source->spec.stop(timeout_ns, source->spec.user));
    if (source->spec.start)
        atomic_fetch_sub(&prof_capture.context_users, 1);
}

static void start(struct source *source, const prof_source_value *values)
{
    int result = 0;
    if (source->spec.start) {
        atomic_fetch_add(&prof_capture.context_users, 1);
        CALL_SOURCE(result = source->spec.start(values, source->spec.user));
        if (result)
            atomic_fetch_sub(&prof_capture.context_users, 1);
    }
    source->is_running = !result;
    if (result != PROF_SOURCE_DECLINE)
        announce_start(source, result);
    if (result || !(source->spec.flush || source->spec.stop))
        return;
    prof_process_renew_exit_watch();
    /* Under `prof run` there may be no session, and exit needs prof's threads to learn whether the
     * allocator is locked. */
    if (source->spec.stop && prof_client_link() && !source->retains_background)
        source->retains_background = prof_background_retain() == 0;
}

static void start_with(struct source *source, const struct prof_settings *settings)
{
    prof_source_value values[MOST_SETTINGS] = {0};
    uint64_t key = 0;
    bool is_from_program = false;
    for (size_t i = 0; i < source->spec.setting_count; i++) {
        const struct prof_setting_value *value = &settings->values[source->declared[i].index];
        values[i] = (prof_source_value){value->number, value->text};
        prof_sanitizer_publish_text(value->text);
        bool is_text = source->declared[i].setting.type == &prof_text_type && value->text;
        key = prof_mix(key + 1) ^
              (is_text ? prof_key_of_bytes(value->text, strlen(value->text)) : value->number);
        is_from_program |= value->is_from_program;
    }
    prof_sanitizer_publish(values, sizeof values);

    /* The program's own settings win over those of `prof run`, but not over another session's. */
    bool differs =
        source->is_running && source->spec.start && is_from_program && key != source->values_key;
    if (differs && sessions == 1)
        stop(source, source->timeout_ns);
    else if (differs)
        prof_warn("%s keeps the settings of the session that started it", source->name);
    if (source->is_running) {
        announce_start(source, 0);
        return;
    }
    source->values_key = key;
    source->timeout_ns = prof_own_setting(settings, PROF_SETTING_TIMEOUT);
    start(source, values);
}

/* Takes the mutex itself. A source goes by the variables if `settings` is NULL, or older than it.
 */
static void offer_start(struct source *source, const struct prof_settings *settings)
{
    struct prof_settings variables;
    bool uses_variables = !settings || settings->count < source->end_index;
    if (uses_variables)
        prof_settings_read_variables(&variables, source->first_index, source->end_index);
    pthread_mutex_lock(&source->mutex);
    if (!has_ended && (sessions || prof_client_link()))
        start_with(source, uses_variables ? &variables : settings);
    pthread_mutex_unlock(&source->mutex);
    if (uses_variables)
        prof_settings_free(&variables);
}

void prof_registered_session_starts(const struct prof_settings *settings)
{
    sessions++;
    for (size_t i = 0; sources[i]; i++)
        offer_start(sources[i], settings);
}

void prof_registered_recorder_connects(void)
{
    for (size_t i = 0; sources[i]; i++)
        offer_start(sources[i], NULL);
}

void prof_registered_flush(uint64_t timeout_ns)
{
    for (size_t i = 0; sources[i] && !has_ended; i++) {
        pthread_mutex_lock(&sources[i]->mutex);
        flush(sources[i], timeout_ns ? timeout_ns : sources[i]->timeout_ns);
        pthread_mutex_unlock(&sources[i]->mutex);
    }
}

void prof_registered_session_stops(uint64_t timeout_ns)
{
    sessions--;
    for (size_t i = MOST_SOURCES; i-- > 0 && !has_ended;) {
        struct source *source = sources[i];
        if (!source)
            continue;
        pthread_mutex_lock(&source->mutex);
        if (sessions || prof_client_link())
            flush(source, timeout_ns);
        else
            stop(source, timeout_ns);
        pthread_mutex_unlock(&source->mutex);
    }
}

void prof_registered_stop_for_good(void)
{
    if (atomic_exchange(&has_ended, true) || is_in_source)
        return;
    for (size_t i = MOST_SOURCES; i-- > 0;) {
        struct source *source = sources[i];
        if (!source || !source->is_running)
            continue;
        /* Another thread may be stuck in one of its functions. */
        struct timespec end =
            prof_timespec_of(prof_capped_sum(prof_unix_now(), source->timeout_ns));
        if (pthread_mutex_timedlock(&source->mutex, &end) == 0) {
            stop(source, source->timeout_ns);
            pthread_mutex_unlock(&source->mutex);
        }
    }
}

void prof_registered_abandon(void)
{
    has_ended = true;
}

void prof_registered_forget(void)
{
    sessions = 0;
    has_ended = false;
    for (size_t i = 0; sources[i]; i++) {
        pthread_mutex_init(&sources[i]->mutex, NULL);
        sources[i]->is_running = false;
        sources[i]->retains_background = false;
    }
}

/* ---- Registering ---- */

static int copy_name(char copy[NAME_SIZE], const char *name, const char *of)
{
    static const char allowed[] =
        "-_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    if (!name || name[strspn(name, allowed)] || !name[strspn(name, "-_")] ||
        snprintf(copy, NAME_SIZE, "%s", name) >= NAME_SIZE)
        return PROF_FAIL(EINVAL,
                         "the name of a %s is \"%.100s\", but must be 1 to %d letters, digits, "
                         "hyphens and underscores",
                         of, name ? name : "(null)", NAME_SIZE - 1);
    return 0;
}

static int copy_setting(struct source *source, size_t i, const prof_source_setting *given)
{
    static const struct prof_setting_type *const types[] = {
        [PROF_SETTING_SWITCH] = &prof_switch_type,
        [PROF_SETTING_NUMBER] = &prof_number_type,
        [PROF_SETTING_DURATION] = &prof_duration_type,
        [PROF_SETTING_SIZE] = &prof_size_type,
        [PROF_SETTING_TEXT] = &prof_text_type};
    char *name = source->declared[i].name;
    int error = copy_name(name, given->name, "setting");
    if (error)
        return error;
    if (given->type < PROF_SETTING_SWITCH || given->type > PROF_SETTING_TEXT)
        return PROF_FAIL(EINVAL, "the type of the setting %s is no prof_source_setting_type", name);
    for (size_t earlier = 0; earlier < i; earlier++)
        if (prof_same_word(source->declared[earlier].name, name))
            return PROF_FAIL(EEXIST, "the setting %s is declared twice", name);
    source->declared[i].setting = (struct prof_setting){
        .name = name, .type = types[given->type], .fallback = given->default_number};
    return 0;
}

static int copy_source(struct source *source, const prof_source_spec *given)
{
    prof_source_spec *spec = &source->spec;
    int error = prof_sized_read(spec, sizeof *spec, given, "prof_source_spec");
    if (!error)
        error = copy_name(source->name, spec->name, "source");
    if (!error && spec->setting_count > MOST_SETTINGS)
        error = PROF_FAIL(E2BIG, "a source may have %d settings at most", MOST_SETTINGS);
    if (!error && spec->setting_count && !spec->settings)
        error = PROF_FAIL(EINVAL, "prof_source_spec.settings is NULL, but its count is not 0");
    for (size_t i = 0; !error && i < spec->setting_count; i++)
        error = copy_setting(source, i, &spec->settings[i]);
    spec->name = NULL;
    spec->settings = NULL;
    source->status.state = PROF_SOURCE_AVAILABLE;
    return error;
}

/* One of prof's own adapters may declare the settings that are kept for it. */
static bool is_kept_for(const struct prof_adapter *adapter, const struct prof_setting *setting)
{
    const struct prof_setting *kept = adapter->settings;
    while (kept && kept->name && kept != setting)
        kept++;
    return kept == setting;
}

/* Under the engine's lock. It adds all or nothing. */
static int add(struct source *source)
{
    if (find(source->name) || prof_source_is_built_in(source->name))
        return PROF_FAIL(EEXIST, "there is already a source named %s", source->name);
    const struct prof_adapter *adapter = &prof_adapters[prof_adapter_index(source->name)];
    size_t setting_count = source->spec.setting_count;
    for (size_t i = 0; i < setting_count; i++) {
        size_t distance;
        const struct prof_setting *nearest =
            prof_setting_at(prof_setting_nearest(source->declared[i].name, &distance));
        if (!distance && !is_kept_for(adapter, nearest))
            return PROF_FAIL(EEXIST, "there is already a setting named %s", nearest->name);
    }
    uint32_t count = 0;
    while (sources[count])
        count++;
    source->first_index = prof_setting_count();
    if (count == MOST_SOURCES || source->first_index + setting_count > PROF_MAX_SETTINGS)
        return PROF_FAIL(ENOSPC, "there is room for %d sources and %d settings", MOST_SOURCES,
                         PROF_MAX_SETTINGS);
    for (size_t i = 0; i < setting_count; i++)
        source->declared[i].index = prof_setting_add(&source->declared[i].setting);
    source->end_index = prof_setting_count();
    source->id = adapter->settings ? 0 : FIRST_ID + count;
    sources[count] = source;
    return 0;
}

static void pin(void (*function)(void))
{
    void *address;
    memcpy(&address, &function, sizeof address);
    if (address)
        prof_pin_module(address);
}

int prof_local_source_register(const prof_source_spec *given)
{
    if (is_in_source || prof_is_in_callback() || prof_holds_lock())
        return PROF_FAIL(EDEADLK, "a source cannot be registered from a callback");
    struct source *source = calloc(1, sizeof *source);
    if (!source)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot register a source");
    int error = copy_source(source, given);
    if (!error) {
        pthread_mutex_init(&source->mutex, NULL);
        prof_process_prepare();
        prof_outside_connect();
        prof_engine_lock();
        error = add(source);
        prof_engine_unlock();
    }
    if (error) {
        free(source);
        return error;
    }
    pin((void (*)(void))source->spec.start);
    pin((void (*)(void))source->spec.flush);
    pin((void (*)(void))source->spec.stop);
    if (sessions || prof_client_link())
        offer_start(source, NULL);
    return 0;
}
