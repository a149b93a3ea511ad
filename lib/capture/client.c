#include "capture/client.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/proc.h"
#include "capture/consumer.h"
#include "model/encoding.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Read before main(), since a program may empty its environment. */
static char address[48];
static pid_t owner; /* of this memory, as far as the fork handlers know */
static struct prof_hub *hub;
static uint64_t pid_namespace;
static _Atomic(struct prof_link *) current_link;

static pthread_mutex_t log_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct prof_bytes log_entry;
static struct prof_names_mark sent_names;
/* The mark as one word, for the common case in which there is nothing to send. */
static _Atomic uint64_t sent_counts;

static void note_owner(void)
{
    owner = getpid();
}

__attribute__((constructor(101))) static void read_address(void)
{
    const char *value = address[0] ? NULL : secure_getenv(PROF_RECORDER_VARIABLE);
    if (!value)
        return;
    snprintf(address, sizeof address, "%s", value);
    note_owner();
    pthread_atfork(NULL, NULL, note_owner);
}

bool prof_client_may_connect(void)
{
    return owner == getpid();
}

bool prof_client_is_expected(void)
{
    /* Another library's constructor may annotate before ours has run. */
    read_address();
    return address[0];
}

struct prof_link *prof_client_link(void)
{
    return atomic_load(&current_link);
}

/* Stops recording without a warning: `prof run` reports a recorder that has died, and the recorder
 * reports a client that has given up. */
static void disconnect(void)
{
    struct prof_link *link = atomic_exchange(&current_link, NULL);
    prof_capture_enable(PROF_ENABLED_FOR_RECORDER, false);
    if (link)
        link->has_given_up = true;
}

/* Sleeps a little. False if the recorder has died, or has shown no sign of life for the timeout. */
static bool wait_for_recorder(struct prof_watchdog *watchdog, struct prof_event *event,
                              uint32_t ticket)
{
    watchdog->timeout_ns = hub->timeout_ns > PROF_SECOND ? hub->timeout_ns : PROF_SECOND;
    if (prof_hub_has_recorder(hub) && prof_watchdog_sleep(watchdog, hub->heartbeat, event, ticket))
        return true;
    disconnect();
    return false;
}

/* A mailbox whose last owner was killed may still be waiting for its answer, and is passed over
 * until that comes. */
static bool try_mailbox(struct prof_mailbox *mailbox)
{
    int result = pthread_mutex_trylock(&mailbox->owner);
    if (result == EOWNERDEAD)
        result = pthread_mutex_consistent(&mailbox->owner);
    if (result)
        return false;
    if (mailbox->asked == mailbox->answered)
        return true;
    pthread_mutex_unlock(&mailbox->owner);
    return false;
}

static struct prof_mailbox *take_mailbox(void)
{
    struct prof_watchdog watchdog = {0};
    struct prof_event *any_answer = &hub->mailboxes[0].has_answer;
    for (;;) {
        uint32_t ticket = prof_event_ticket(any_answer);
        for (int i = 0; i < PROF_MAILBOXES; i++)
            if (try_mailbox(&hub->mailboxes[i]))
                return &hub->mailboxes[i];
        if (!wait_for_recorder(&watchdog, any_answer, ticket))
            return NULL;
    }
}

static bool exchange(struct prof_mailbox *mailbox, struct prof_mail *mail)
{
    mailbox->mail = *mail;
    /* Sequentially consistent with the recorder's load of `asked` and store to `answered`. */
    uint32_t number = ++mailbox->asked;
    prof_event_wake_all(&hub->doorbell);
    for (struct prof_watchdog watchdog = {0};;) {
        uint32_t ticket = prof_event_ticket(&mailbox->has_answer);
        if (mailbox->answered == number) {
            *mail = mailbox->mail;
            return true;
        }
        if (!wait_for_recorder(&watchdog, &mailbox->has_answer, ticket))
            return false;
    }
}

int prof_client_ask(struct prof_mail *mail)
{
    bool may_ask = mail->type == PROF_MAIL_HELLO || prof_client_link();
    struct prof_mailbox *mailbox = may_ask ? take_mailbox() : NULL;
    mail->pid = (uint32_t)getpid();
    mail->user = geteuid();
    mail->pid_namespace = pid_namespace;
    if (!mail->tid)
        mail->tid = (uint32_t)syscall(SYS_gettid);
    bool is_answered = mailbox && exchange(mailbox, mail);
    if (mailbox)
        pthread_mutex_unlock(&mailbox->owner);
    if (!is_answered)
        return PROF_FAIL(ENOTCONN, "the recorder of prof run has gone, or does not answer");
    return mail->error ? PROF_FAIL(-mail->error, "%.900s", mail->text) : 0;
}

static int say_hello(struct prof_link **link)
{
    if (!hub && !(hub = prof_hub_attach(address)))
        return PROF_FAIL(ENOTCONN, "the recorder of prof run has gone, or is that of another "
                                   "node, container or user; put prof run right before it");
    if (hub->version != PROF_PROTOCOL_VERSION)
        return PROF_FAIL(EPROTO, "it links another release of prof than that of prof run");
    prof_clock_follow_choice(hub->uses_counter);
    pid_namespace = prof_proc_pid_namespace(0);
    struct prof_mail mail = {.type = PROF_MAIL_HELLO};
    int error = prof_client_ask(&mail);
    hub->unanswered += error == -ENOTCONN;
    if (!error && !(*link = prof_segment_attach(mail.numbers[0])))
        error = PROF_FAIL_SYSTEM(errno, "it cannot map the recorder's memory");
    return error;
}

bool prof_client_connect(void)
{
    struct prof_link *link = NULL;
    int error = say_hello(&link);
    /* That is the answer for a process that is not to be recorded. */
    if (error && error != -ECANCELED)
        prof_warn("the annotations of %s are not recorded: %s", program_invocation_short_name,
                  prof_local_last_error());
    if (error)
        return false;
    prof_clock_sync();
    /* Under both tables' locks: whoever adds a name after this also sees the link. */
    prof_lock(&prof_process_names.texts.mutex);
    prof_lock(&prof_process_names.sites.mutex);
    atomic_store(&current_link, link);
    prof_unlock(&prof_process_names.sites.mutex);
    prof_unlock(&prof_process_names.texts.mutex);
    prof_client_send_names();
    return true;
}

/* ---- The log. All under its lock. ---- */

static void ask_for_attention(struct prof_link *link)
{
    link->wants_attention = true;
    prof_event_wake_all(&hub->doorbell);
}

static void append_to_log(const uint8_t *data, size_t size)
{
    struct prof_watchdog watchdog = {0};
    for (struct prof_link *link; size && (link = prof_client_link());) {
        uint32_t ticket = prof_event_ticket(&link->log_room);
        /* Sequentially consistent with the recorder's load of the head and store to the tail. */
        uint64_t head = link->log_head;
        uint64_t room = link->log_tail + PROF_LOG_BYTES - head;
        uint64_t before_wrap = PROF_LOG_BYTES - head % PROF_LOG_BYTES;
        size_t count = size < room ? size : room;
        count = count < before_wrap ? count : before_wrap;
        memcpy(link->log + head % PROF_LOG_BYTES, data, count);
        link->log_head = head + count;
        data += count;
        size -= count;
        if (room - count < PROF_LOG_BYTES / 2 && !link->wants_attention)
            ask_for_attention(link);
        if (!count)
            wait_for_recorder(&watchdog, &link->log_room, ticket);
    }
}

/* Rings would refer to what is missing from the log, so without memory recording ends. */
static void send_entry(enum prof_log_entry type)
{
    if (log_entry.failed)
        disconnect();
    uint8_t header[2 * PROF_LONGEST_VARINT];
    const uint8_t *end = prof_write_varint(prof_write_varint(header, type), log_entry.size);
    append_to_log(header, (size_t)(end - header));
    append_to_log(log_entry.data, log_entry.size);
    prof_bytes_clear(&log_entry);
}

static void send_new_names(void)
{
    while (prof_client_link() && !prof_names_are_saved(&prof_process_names, sent_names)) {
        prof_names_save(&prof_process_names, &sent_names, &log_entry);
        send_entry(PROF_LOG_NAMES);
    }
    atomic_store(&sent_counts, prof_pair(sent_names.texts, sent_names.sites));
}

void prof_client_send_names(void)
{
    if (!prof_client_link())
        return;
    uint64_t counts = atomic_load(&sent_counts);
    struct prof_names_mark mark = {(uint32_t)(counts >> 32), (uint32_t)counts};
    if (prof_names_are_saved(&prof_process_names, mark))
        return;
    prof_lock(&log_mutex);
    send_new_names();
    prof_unlock(&log_mutex);
}

void prof_client_describe(const prof_record *description)
{
    if (!prof_client_link())
        return;
    prof_lock(&log_mutex);
    send_new_names();
    prof_encode_record(&log_entry, NULL, description);
    send_entry(PROF_LOG_DESCRIPTION);
    prof_unlock(&log_mutex);
}

void prof_client_note_inside_session(void)
{
    /* Sequentially consistent with the recorder's load in prof_gpus_explain_absence(). */
    if (prof_client_link())
        hub->has_inside_session = true;
}

/* ---- Rings ---- */

struct prof_shared_ring *prof_client_map_ring(void)
{
    struct prof_mail mail = {.type = PROF_MAIL_RING};
    struct prof_shared_ring *rings =
        prof_client_ask(&mail) == 0 ? prof_segment_attach(mail.numbers[0]) : NULL;
    if (!rings)
        return NULL;
    uint64_t index = mail.numbers[1];
    uint64_t later = mail.numbers[2] - index - 1;
    if (index)
        munmap(rings, index * sizeof *rings);
    if (later)
        munmap(rings + index + 1, later * sizeof *rings);
    rings[index].mappings++;
    rings[index].exit_ns = 0;
    return rings + index;
}

void prof_client_unmap_ring(struct prof_shared_ring *shared)
{
    shared->mappings--;
    munmap(shared, sizeof *shared);
}

void prof_client_move_ring(const char *path)
{
    struct prof_mail mail = {.type = PROF_MAIL_MOVE_RING};
    snprintf(mail.text, sizeof mail.text, "%s", path ? path : "");
    int error = prof_client_ask(&mail);
    /* The file is gone if its session has stopped, and the ring moves again before it is used. */
    if (error && error != -ENOENT)
        disconnect();
}

bool prof_client_notice(struct prof_shared_ring *shared)
{
    struct prof_link *link = prof_client_link();
    if (link && !prof_hub_has_recorder(hub))
        disconnect();
    else if (link && !atomic_exchange(&shared->is_filling, true))
        ask_for_attention(link);
    return prof_client_link() != NULL;
}

void prof_client_lock(void)
{
    prof_lock(&log_mutex);
}

void prof_client_unlock(bool in_child)
{
    if (in_child) {
        struct prof_link *parents = atomic_exchange(&current_link, NULL);
        if (parents)
            shmdt(parents);
        sent_names = (struct prof_names_mark){0};
        atomic_store(&sent_counts, 0);
    }
    prof_unlock(&log_mutex);
}
