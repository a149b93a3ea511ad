#include "session/outside.h"

#include "base/sized.h"
#include "capture/client.h"
#include "session/engine/catalogue.h"
#include "session/inside.h"
#include "session/process.h"
#include "session/registered.h"
#include "session/session.h"

#include <stdlib.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
/* Under `prof run --crash-safe`: rings must be files to outlive the recorder too, so a session
 * inside the process writes its part. */
static _Atomic(prof_session *) crash_safe_session;
static PROF_THREAD_LOCAL bool is_creating_crash_safe;

static void start_crash_safe_session(void)
{
    prof_session_opts opts = {
        .size = sizeof opts, .store = prof_client_link()->store, .flags = PROF_SESSION_CRASH_SAFE};
    prof_session *session;
    is_creating_crash_safe = true;
    if (prof_local_session_create(&opts, &session) == 0 && prof_local_session_start(session) == 0)
        crash_safe_session = session;
    is_creating_crash_safe = false;
}

static bool connect(void)
{
    if (!prof_client_connect())
        return false;
    prof_catalogue_send_to_recorder();
    prof_inside_on_connect();
    prof_capture_enable(PROF_ENABLED_FOR_RECORDER, true);
    return true;
}

void prof_outside_connect(void)
{
    if (!prof_capture_is_enabled(PROF_ENABLED_TO_CONNECT))
        return;
    if (!prof_client_is_expected()) {
        prof_capture_enable(PROF_ENABLED_TO_CONNECT, false);
        return;
    }
    if (!prof_client_may_connect())
        return;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    prof_process_prepare();
    prof_capture_claim_process();
    prof_lock(&mutex);
    bool is_connected = prof_capture_is_enabled(PROF_ENABLED_TO_CONNECT) && connect();
    prof_capture_enable(PROF_ENABLED_TO_CONNECT, false);
    prof_unlock(&mutex);
    const struct prof_link *link = is_connected ? prof_client_link() : NULL;
    if (link && link->is_crash_safe)
        start_crash_safe_session();
    if (link)
        prof_registered_recorder_connects();
    pthread_setcancelstate(cancel_state, NULL);
}

/* Whether the program has given a setting of the store or the sampler another value than the
 * recorder's, which comes from the variables. Two settings do not count: the recorder can follow a
 * flush interval, and a timeout concerns only the session. */
static bool has_own_ways(const char *store, const struct prof_settings *settings)
{
    struct prof_settings recorders;
    prof_settings_resolve(&(prof_session_opts){.store = store}, &recorders);
    bool differs = false;
    for (size_t i = 0; prof_setting_at(i); i++) {
        const struct prof_setting *setting = prof_setting_at(i);
        bool is_of_sampler =
            prof_client_link()->is_sampled && strncmp(setting->name, "cpu-", 4) == 0;
        differs |= (setting->needs_store || is_of_sampler) && settings->values[i].is_from_program &&
                   settings->values[i].number != recorders.values[i].number;
    }
    prof_settings_free(&recorders);
    return differs;
}

enum prof_store_role prof_outside_role(const char *store, const struct prof_settings *settings)
{
    const struct prof_link *link = prof_client_link();
    char path[PATH_MAX];
    if (!link || !store || !realpath(store, path) || strcmp(path, link->store) != 0)
        return PROF_STORE_IS_SEPARATE;
    return is_creating_crash_safe || has_own_ways(store, settings) ? PROF_STORE_TAKES_OVER
                                                                   : PROF_STORE_IS_BORROWED;
}

void prof_outside_make_way(const prof_session *session, enum prof_store_role role,
                           const struct prof_settings *settings)
{
    const struct prof_setting_value *interval = &settings->values[PROF_SETTING_FLUSH_INTERVAL];
    if (role == PROF_STORE_IS_BORROWED && interval->is_from_program)
        prof_client_ask(
            &(struct prof_mail){.type = PROF_MAIL_FLUSH_INTERVAL, .numbers = {interval->number}});
    if (role != PROF_STORE_TAKES_OVER && !prof_own_setting(settings, PROF_SETTING_CRASH_SAFE))
        return;
    /* Only one session can be crash-safe, and the program's own comes first. */
    if (crash_safe_session != session)
        prof_local_session_destroy(atomic_exchange(&crash_safe_session, NULL));
    /* The recorder knows of one window at a time, so it must be done with the last. */
    const struct prof_link *link = prof_client_link();
    if (role == PROF_STORE_TAKES_OVER && link && link->own_part_from_ns)
        prof_client_ask(&(struct prof_mail){.type = PROF_MAIL_FLUSH});
}

void prof_outside_leave_out(uint64_t from_ns, uint64_t until_ns)
{
    struct prof_link *link = prof_client_link();
    if (link) {
        link->own_part_from_ns = from_ns;
        link->own_part_until_ns = until_ns;
    }
}

int prof_outside_flush(void)
{
    prof_session *own = crash_safe_session;
    return own ? prof_local_session_flush(own)
               : prof_client_ask(&(struct prof_mail){.type = PROF_MAIL_FLUSH});
}

int prof_outside_pin(uint64_t from_ns, uint64_t to_ns)
{
    prof_session *own = crash_safe_session;
    return own ? prof_local_session_pin(own, from_ns, to_ns)
               : prof_client_ask(
                     &(struct prof_mail){.type = PROF_MAIL_PIN, .numbers = {from_ns, to_ns}});
}

int prof_outside_stats(prof_stats *stats)
{
    prof_session *own = crash_safe_session;
    if (own)
        return prof_local_session_stats(own, stats);
    struct prof_mail mail = {.type = PROF_MAIL_STATS};
    int error = prof_client_ask(&mail);
    return error ? error : prof_sized_write(stats, &mail.stats, sizeof mail.stats, "prof_stats");
}

void prof_outside_lock(void)
{
    prof_lock(&mutex);
}

void prof_outside_unlock(bool in_child)
{
    if (in_child)
        crash_safe_session = NULL;
    prof_unlock(&mutex);
}
