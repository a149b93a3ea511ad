#include "recorder/upkeep.h"

#include "base/error.h"
#include "base/rank_list.h"
#include "recorder/counters.h"
#include "recorder/forwarder.h"
#include "recorder/hub.h"
#include "recorder/identity.h"
#include "recorder/part.h"
#include "recorder/runtimes.h"
#include "recorder/samples.h"
#include "recorder/tracee.h"
#include "session/engine/catalogue.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#define EXIT_KEY "prof.exit"

/* What is asked of one round, copied under the tracer's lock. */
struct round {
    struct prof_tracee *tracee;
    struct prof_link *link;
    struct prof_identity identity; /* if the process is to be described */
    bool describes;
    bool needs_part;
    bool has_counters;
    bool syncs;
    bool closes;
    int wait_status; /* -1 unless it is to be stored */
    uint64_t mailboxes;
    uint64_t missed_creations;
    struct prof_source_status sampling_trouble;
};

static struct round take_orders(struct prof_tracee *tracee)
{
    bool is_last_root = prof_tracee_is_root(tracee) && !tracee->is_replaced;
    bool awaits_exit = is_last_root && prof_tracer.opts.command && !prof_tracer.command_has_ended;
    struct round round = {.tracee = tracee,
                          .link = tracee->link,
                          .closes = tracee->end_ns && !tracee->threads && !awaits_exit &&
                                    prof_tracee_counters_have_ended(tracee),
                          .sampling_trouble = tracee->sampling_trouble};
    int wait_status = is_last_root && prof_tracer.opts.command ? prof_tracer.end.wait_status
                                                               : tracee->wait_status;
    round.wait_status = round.closes ? wait_status : -1;
    round.needs_part = prof_tracee_needs_part(tracee);
    /* Whether the command could be executed at all is known only at its end. */
    bool may_be_stored = !(tracee->end_ns && is_last_root && prof_tracer.opts.command) ||
                         (round.closes && prof_tracer.end.was_executed);
    round.needs_part &= may_be_stored;
    round.has_counters = tracee->counters && may_be_stored;
    round.describes =
        !tracee->is_described && prof_identity_copy(&tracee->identity, &round.identity);
    tracee->is_described = true;
    round.missed_creations = tracee->missed_creations;
    tracee->missed_creations = 0;
    tracee->sampling_trouble.state = 0;
    if (!tracee->threads_to_flush) {
        round.mailboxes = tracee->waiting_mailboxes;
        round.syncs = tracee->wants_sync;
        tracee->waiting_mailboxes = 0;
    }
    return round;
}

static void describe_process(struct prof_tracee *tracee, struct prof_identity *identity)
{
    struct prof_node_description node;
    prof_describe_node(&node);
    prof_tracee_part_describe(tracee, &node.info.header);
    char **environment = prof_identity_environment(identity);
    prof_process_info process = prof_describe_process(
        &identity->command, prof_own_setting(identity->settings, PROF_SETTING_ARGUMENTS),
        environment);
    process.pid = tracee->pid;
    process.parent_pid = tracee->parent_pid;
    prof_tracee_part_describe(tracee, &process.header);
    free(environment);

    if (prof_settings_ranks(identity->settings))
        prof_tracee_part_set_metadata(tracee, PROF_RANKS_KEY,
                                      prof_settings_ranks(identity->settings));
    struct prof_source_status status;
    prof_source_status_set(
        &status, PROF_SOURCE_AVAILABLE,
        prof_tracer.has_notices
            ? NULL
            : "perf_event is refused, so threads have no parent, and short ones may be missed",
        NULL);
    if (prof_setting_number(identity->settings, "threads"))
        prof_tracee_part_describe_source(tracee, "threads", &status);
    prof_samples_describe_source(tracee);
}

static void tell_exit(struct prof_tracee *tracee, int status)
{
    char text[64];
    if (WIFSIGNALED(status))
        snprintf(text, sizeof text, "signal %d", WTERMSIG(status));
    else
        snprintf(text, sizeof text, "status %d", WEXITSTATUS(status));
    prof_tracee_part_set_metadata(tracee, EXIT_KEY, text);
}

static void add_loss(struct prof_forwarder *forwarder, uint32_t kind, uint32_t cause,
                     uint64_t count)
{
    prof_loss loss = {.header = {.size = sizeof loss, .kind = PROF_KIND_LOSS},
                      .time_ns = prof_local_now(),
                      .count = count,
                      .cause = cause,
                      .lost_kind = kind};
    if (count)
        prof_forwarder_add(forwarder, &loss.header);
}

static void report_on_client(const struct round *round, struct prof_forwarder *forwarder)
{
    prof_forwarder_report_losses(forwarder, &round->link->stray_losses);
    if (round->closes)
        prof_forwarder_close_ranges(forwarder, round->tracee->end_ns);
    if (round->closes && round->link->has_given_up) {
        prof_warn("process %u stopped recording, as the recorder did not answer within the timeout",
                  forwarder->tracee->pid);
        add_loss(forwarder, 0, PROF_LOSS_STALLED, 1);
    }
}

/* What belongs to no thread, and the losses of processes that have no part. */
static void run_own_forwarder(const struct round *round)
{
    struct prof_tracee_part *part = round->tracee->part;
    if (!part->own_forwarder && (part->own_forwarder = malloc(sizeof *part->own_forwarder)))
        prof_forwarder_init(part->own_forwarder, round->tracee, 0);
    struct prof_forwarder *forwarder = part->own_forwarder;
    if (!forwarder)
        return;
    forwarder->link = round->link;
    if (round->has_counters)
        prof_tracee_counters_store(forwarder, round->closes);
    if (round->link)
        report_on_client(round, forwarder);
    add_loss(forwarder, PROF_KIND_THREAD_CREATE, PROF_LOSS_FULL, round->missed_creations);
    struct prof_hub *hub = prof_tracer.opts.hub;
    if (part->store) {
        add_loss(forwarder, 0, PROF_LOSS_STORE, atomic_exchange(&prof_tracer.unstored, 0));
        add_loss(forwarder, 0, PROF_LOSS_STALLED, hub ? atomic_exchange(&hub->unanswered, 0) : 0);
    }
    prof_forwarder_checkpoint(forwarder, round->closes ? PROF_URGENCY_STOP : PROF_URGENCY_FLUSH);
}

static int settle(struct prof_store_sink *store)
{
    prof_tracer_lock();
    prof_pool_begin_wait();
    prof_tracer_unlock();
    int error = store->sink.ops->settle(&store->sink, false);
    prof_tracer_lock();
    prof_pool_end_wait();
    prof_tracer_unlock();
    return error;
}

static int serve(struct prof_tracee *tracee, struct prof_mail *mail)
{
    bool has_budget = prof_own_setting(tracee->part->settings, PROF_SETTING_DISK_BUDGET);
    if (mail->type == PROF_MAIL_PIN && has_budget)
        prof_tracee_part_open(tracee);
    struct prof_store_sink *store = tracee->part->store;
    mail->stats = store ? prof_store_sink_stats(store) : (prof_stats){0};
    if (!store)
        return tracee->part->retry_ns ? PROF_FAIL(EIO, "prof run could not create the store") : 0;
    if (mail->type == PROF_MAIL_PIN)
        return has_budget ? prof_store_sink_pin(store, mail->numbers[0], mail->numbers[1]) : 0;
    return mail->type == PROF_MAIL_FLUSH ? settle(store) : 0;
}

static void answer_mail(const struct round *round)
{
    for (int i = 0; i < PROF_MAILBOXES; i++) {
        if (!(round->mailboxes >> i & 1))
            continue;
        struct prof_mailbox *mailbox = &prof_tracer.opts.hub->mailboxes[i];
        int error = serve(round->tracee, &mailbox->mail);
        prof_tracer_lock();
        prof_hub_answer(mailbox, error);
        prof_tracer_unlock();
    }
}

static void close_part(struct prof_tracee *tracee)
{
    struct prof_tracee_part *part = tracee->part;
    struct prof_store_sink *store = part->store;
    bool is_stuck = false;
    if (store) {
        prof_store_sink_end_at(store, tracee->end_ns);
        is_stuck = settle(store) == -ETIMEDOUT;
        if (is_stuck)
            prof_warn("%s", prof_local_last_error());
        store->sink.ops->destroy(&store->sink);
    }
    if (part->own_forwarder)
        prof_forwarder_deinit(part->own_forwarder);
    free(part->own_forwarder);
    prof_samples_free_code(part->code);
    /* The store's thread is left behind then, and may still come to write the names. */
    if (!is_stuck)
        prof_tracee_part_free(part);
}

static void run_round(struct round *round)
{
    struct prof_tracee *tracee = round->tracee;
    struct prof_tracee_part *part = tracee->part;
    if (round->describes)
        describe_process(tracee, &round->identity);
    prof_identity_free(&round->identity);
    prof_tracee_part_read_log(tracee);
    if (round->sampling_trouble.state)
        prof_tracee_part_describe_source(tracee, "sampling", &round->sampling_trouble);
    bool has_remark = prof_runtimes_review(tracee, round->closes);
    if (round->wait_status >= 0)
        tell_exit(tracee, round->wait_status);
    prof_lock(&part->mutex);
    bool needs_part = round->needs_part || has_remark || part->has_news;
    prof_unlock(&part->mutex);
    /* This is the last chance for a part that could not be made to tell of its losses. */
    if (round->closes && part->retry_ns && !part->store) {
        part->retry_ns = 1;
        needs_part = true;
    }
    if (needs_part && !(round->link && round->link->own_part_from_ns))
        prof_tracee_part_open(tracee);
    run_own_forwarder(round);

    struct prof_store_sink *store = part->store;
    if (store)
        store->sink.ops->publish(&store->sink);
    answer_mail(round);
    if (round->closes)
        close_part(tracee);
    else if (round->syncs && store)
        settle(store);
}

bool prof_upkeep(struct prof_work *work)
{
    struct prof_tracee *tracee = (struct prof_tracee *)work;
    struct round round = take_orders(tracee);
    prof_tracer_unlock();
    run_round(&round);
    prof_tracer_lock();
    if (round.syncs) {
        tracee->wants_sync = false;
        prof_tracer_wake();
    }
    if (round.closes)
        prof_tracee_free(tracee);
    return !round.closes;
}
