#include "recorder/hub.h"

#include "base/error.h"
#include "recorder/discovery.h"
#include "recorder/notices.h"
#include "recorder/segments.h"
#include "recorder/tracee.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>

/* Not an error: a worker answers later. */
#define DEFERRED 1

/* For each mailbox, the number of the last request that has been taken up. */
static uint32_t taken[PROF_MAILBOXES];

int prof_hub_create(struct prof_hub **result, char address[PROF_HUB_ADDRESS_SIZE])
{
    int segment;
    struct prof_hub *hub = prof_segment_create(sizeof *hub, &segment);
    if (!hub)
        return -ENOMEM;
    if (getrandom(&hub->token, sizeof hub->token, 0) != sizeof hub->token)
        return PROF_FAIL_SYSTEM(errno, "the recorder gets no random number");
    hub->version = PROF_PROTOCOL_VERSION;
    pthread_mutexattr_t shared;
    pthread_mutexattr_init(&shared);
    pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&shared, PTHREAD_MUTEX_ROBUST);
    int error = pthread_mutex_init(&hub->liveness, &shared);
    for (int i = 0; i < PROF_MAILBOXES && !error; i++)
        error = pthread_mutex_init(&hub->mailboxes[i].owner, &shared);
    if (error)
        return PROF_FAIL_SYSTEM(error, "the recorder gets no robust mutex");
    snprintf(address, PROF_HUB_ADDRESS_SIZE, "%d:%" PRIx64, segment, hub->token);
    *result = hub;
    return 0;
}

void prof_hub_answer(struct prof_mailbox *mailbox, int error)
{
    mailbox->mail.error = error;
    if (error)
        snprintf(mailbox->mail.text, sizeof mailbox->mail.text, "%s", prof_local_last_error());
    /* Sequentially consistent with the client's load in exchange(). */
    mailbox->answered = taken[mailbox - prof_tracer.opts.hub->mailboxes];
    prof_event_wake_all(&mailbox->has_answer);
}

void prof_hub_empty_log(struct prof_tracee *tracee)
{
    struct prof_link *link = tracee->link;
    /* Sequentially consistent with the client's accesses in append_to_log(). */
    uint64_t head = link ? link->log_head : 0;
    uint64_t tail = link ? link->log_tail : 0;
    if (head == tail || head - tail > PROF_LOG_BYTES)
        return;
    uint64_t before_wrap = PROF_LOG_BYTES - tail % PROF_LOG_BYTES;
    uint64_t first = head - tail < before_wrap ? head - tail : before_wrap;
    prof_bytes_put(&tracee->inbox, link->log + tail % PROF_LOG_BYTES, first);
    prof_bytes_put(&tracee->inbox, link->log, head - tail - first);
    link->log_tail = head;
    prof_event_wake_all(&link->log_room);
}

static int welcome(uint32_t pid, struct prof_mail *mail)
{
    struct prof_tracee *tracee = prof_tracee_find(pid);
    if (tracee && tracee->link)
        tracee = prof_tracee_replace(tracee, prof_local_now());
    if (!tracee)
        tracee = prof_discovery_adopt(pid);
    if (tracee)
        tracee->needs_identity = true;
    /* An exec that needs a new part takes a second update. */
    for (int i = 0; i < 2 && tracee && tracee->needs_identity; i++)
        tracee = prof_tracee_update(tracee, true);
    if (!tracee)
        return PROF_FAIL(ESRCH, "the recorder of prof run cannot find it in /proc");
    if (tracee->identity.is_left_out)
        return PROF_FAIL(ECANCELED, "it is left out");
    int segment;
    if (!prof_tracee_engage(tracee))
        return PROF_FAIL_SYSTEM(ENOMEM, "the recorder cannot take it on");
    struct prof_link *link = prof_segment_create(sizeof *link, &segment);
    if (!link)
        return -ENOMEM;
    const struct prof_settings *settings = tracee->identity.settings;
    /* Twice the store's timeout, since the store should be the first to give up. */
    uint64_t timeout_ns = prof_own_setting(settings, PROF_SETTING_TIMEOUT);
    if (prof_own_setting(settings, PROF_SETTING_STORE_POLICY) == PROF_POLICY_LOSSLESS)
        link->ring_timeout_ns = timeout_ns < PROF_FOREVER / 2 ? 2 * timeout_ns : PROF_FOREVER;
    link->is_crash_safe = prof_own_setting(settings, PROF_SETTING_CRASH_SAFE);
    link->is_sampled = tracee->sampling != NULL;
    snprintf(link->store, sizeof link->store, "%s", prof_tracer.opts.store);
    tracee->link = link;
    tracee->hello_ns = prof_local_now();
    mail->numbers[0] = (uint64_t)segment;
    return 0;
}

static struct prof_tracee_thread *thread_of(struct prof_tracee *tracee,
                                            const struct prof_mail *mail)
{
    uint32_t tid = prof_discovery_translate(mail->pid_namespace, tracee->pid, mail->tid);
    struct prof_tracee_thread *thread = prof_tracee_find_thread(tracee, tid);
    /* The tid may be that of a thread that has ended unseen. A new one's creator may be seen. */
    if (thread)
        prof_notices_read(thread);
    if (!thread || thread->end_ns)
        prof_notices_read_all(tracee);
    thread = prof_tracee_find_thread(tracee, tid);
    struct prof_proc_stat stat;
    if (!thread && tid && prof_proc_read_stat(tracee->pid, tid, &stat) == 0 && !stat.has_exited &&
        (thread = prof_tracee_add_thread(tracee, tid, NULL, prof_local_now())))
        prof_tracee_name_thread(thread, stat.name);
    return thread;
}

static void exclude(struct prof_tracee_thread *thread, uint64_t exclusion)
{
    /* Threads that this one has created before the request are not affected by it, so their notices
     * are read first. */
    prof_notices_read(thread);
    if (exclusion == PROF_EXCLUDE_THREAD && !thread->excluded_ns)
        thread->excluded_ns = prof_local_now();
    if (exclusion == PROF_EXCLUDE_THREAD)
        return;
    thread->tracee->exclusion_scopes -= thread->excludes_children;
    thread->excludes_children = exclusion == PROF_EXCLUDE_CHILDREN_BEGIN;
    thread->tracee->exclusion_scopes += thread->excludes_children;
}

static int serve_thread(struct prof_tracee *tracee, struct prof_mailbox *mailbox, uint32_t type)
{
    struct prof_mail *mail = &mailbox->mail;
    struct prof_tracee_thread *thread = thread_of(tracee, mail);
    if (!thread)
        return PROF_FAIL(ESRCH, "the recorder of prof run cannot find the thread");
    switch (type) {
    case PROF_MAIL_THREAD_ID:
        mail->numbers[0] = thread->id;
        return 0;
    case PROF_MAIL_RING:
        if (!thread->shared && !(thread->shared = prof_segments_take_ring(tracee)))
            return -ENOMEM;
        prof_segments_locate(tracee, thread->shared, mail->numbers);
        prof_segment_give((int)mail->numbers[0], mail->user);
        return 0;
    case PROF_MAIL_MOVE_RING:
        thread->move = mailbox;
        prof_tracee_order(thread, PROF_URGENCY_NONE);
        return DEFERRED;
    case PROF_MAIL_EXCLUDE:
        exclude(thread, mail->numbers[0]);
        return 0;
    default:
        return PROF_FAIL(EPROTO, "the recorder of prof run does not know the request");
    }
}

static int serve(struct prof_mailbox *mailbox, int index)
{
    struct prof_mail *mail = &mailbox->mail;
    uint32_t type = mail->type;
    uint32_t pid = prof_discovery_translate(mail->pid_namespace, 0, mail->pid);
    if (type == PROF_MAIL_HELLO && pid)
        return welcome(pid, mail);
    struct prof_tracee *tracee = prof_tracee_find(pid);
    if (!tracee || !tracee->link)
        return PROF_FAIL(ESRCH, "the recorder of prof run does not know the process");
    switch (type) {
    case PROF_MAIL_FLUSH_INTERVAL:
        tracee->flush_interval_ns = mail->numbers[0] < PROF_MILLISECOND ? 0 : mail->numbers[0];
        tracee->next_flush_ns = 0;
        prof_tracer.next_tick_ns = 0;
        return 0;
    case PROF_MAIL_FLUSH:
    case PROF_MAIL_STATS:
    case PROF_MAIL_PIN:
        tracee->waiting_mailboxes |= UINT64_C(1) << index;
        if (type == PROF_MAIL_FLUSH)
            prof_tracee_flush(tracee);
        prof_pool_request(&tracee->upkeep, false);
        return DEFERRED;
    default:
        return serve_thread(tracee, mailbox, type);
    }
}

static void attend_to(struct prof_tracee *tracee)
{
    prof_hub_empty_log(tracee);
    if (tracee->inbox.size)
        prof_pool_request(&tracee->upkeep, false);
    for (struct prof_tracee_thread *thread = tracee->threads; thread; thread = thread->next)
        if (thread->shared && thread->shared->is_filling && !thread->end_ns &&
            atomic_exchange(&thread->shared->is_filling, false))
            prof_tracee_order(thread, PROF_URGENCY_NONE);
}

static void answer_doorbell(void *argument)
{
    struct prof_hub *hub = argument;
    for (;;) {
        uint32_t ticket = prof_event_ticket(&hub->doorbell);
        prof_tracer_lock();
        for (int i = 0; i < PROF_MAILBOXES; i++) {
            /* Sequentially consistent with the client's increment in exchange(). */
            uint32_t asked = hub->mailboxes[i].asked;
            if (asked == taken[i])
                continue;
            taken[i] = asked;
            int result = serve(&hub->mailboxes[i], i);
            if (result != DEFERRED)
                prof_hub_answer(&hub->mailboxes[i], result);
            prof_tracer_wake();
        }
        for (struct prof_tracee *tracee = prof_tracer.tracees; tracee; tracee = tracee->next)
            if (tracee->link && !tracee->end_ns &&
                atomic_exchange(&tracee->link->wants_attention, false))
                attend_to(tracee);
        prof_tracer_unlock();
        prof_event_sleep(&hub->doorbell, ticket, PROF_FOREVER);
    }
}

int prof_hub_serve(const struct prof_settings *settings)
{
    struct prof_hub *hub = prof_tracer.opts.hub;
    if (!hub)
        return 0;
    hub->uses_counter = prof_clock_uses_counter();
    hub->timeout_ns = prof_own_setting(settings, PROF_SETTING_TIMEOUT);
    /* Nobody ever waits for this lock, so it has no place in the order of the others. */
    if (pthread_mutex_trylock(&hub->liveness) != 0)
        return PROF_FAIL(EBUSY, "the recorder's shared memory is in use");
    pthread_t thread;
    int error = prof_spawn(&thread, "prof-hub", answer_doorbell, hub);
    if (!error)
        pthread_detach(thread);
    return error;
}
