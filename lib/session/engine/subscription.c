#include "session/engine/subscription.h"

#include "session/engine/feeds.h"
#include "session/engine/workers.h"

#include <stdlib.h>

struct prof_subscription *prof_subscription_create(struct prof_session_state *session,
                                                   struct prof_feed *feed)
{
    struct prof_subscription *subscription = calloc(1, session->subscription_size);
    if (!subscription)
        return NULL;
    subscription->session = session;
    subscription->feed = feed;
    subscription->from = subscription->flushed_position = prof_feed_head(feed);
    subscription->first_correlation = feed->thread ? atomic_load(&feed->thread->correlation) : 0;
    subscription->epoch = atomic_load(&prof_capture.epoch);
    subscription->is_late = session->cutoff_ns;
    subscription->has_backlog =
        prof_session_setting(session, PROF_SETTING_CRASH_SAFE) && prof_engine.started_count;
    subscription->orders.until = PROF_UNBOUNDED;
    subscription->orders.flush_ticket = subscription->flushed_ticket = session->flush_ticket;
    prof_subscription_count_losses(subscription);
    for (int cell = 0; cell < PROF_LOSS_CELLS; cell++)
        subscription->reported_losses[cell] = subscription->counted_losses[cell];

    struct prof_subscription **end = &feed->subscriptions;
    while (*end)
        end = &(*end)->next;
    *end = subscription;
    session->subscription_count++;
    return subscription;
}

void prof_subscription_destroy(struct prof_subscription *subscription)
{
    struct prof_subscription **link = &subscription->feed->subscriptions;
    while (*link != subscription)
        link = &(*link)->next;
    *link = subscription->next;
    subscription->session->subscription_count--;
    subscription->session->subscriptions_to_flush -=
        subscription->orders.urgency != PROF_URGENCY_NONE;
    free(subscription);
}

struct prof_subscription *prof_subscription_find(const struct prof_feed *feed,
                                                 const struct prof_session_state *session)
{
    struct prof_subscription *subscription = feed->subscriptions;
    while (subscription && subscription->session != session)
        subscription = subscription->next;
    return subscription;
}

void prof_subscription_count_losses(struct prof_subscription *subscription)
{
    const struct prof_loss_counts *losses = subscription->feed->losses;
    uint64_t version = atomic_load(&losses->version);
    if (version == subscription->loss_version || subscription->orders.until != PROF_UNBOUNDED)
        return;
    subscription->loss_version = version;
    for (int cell = 0; cell < PROF_LOSS_CELLS; cell++)
        subscription->counted_losses[cell] = atomic_load(&losses->counts[cell]);
}

static bool is_cut_off(const struct prof_subscription *subscription)
{
    return subscription->is_late && prof_feed_is_of_host(subscription->feed);
}

void prof_subscription_order(struct prof_subscription *subscription, enum prof_urgency urgency,
                             uint64_t end_ns)
{
    if (subscription->orders.until != PROF_UNBOUNDED)
        return;
    if (urgency > PROF_URGENCY_FLUSH) {
        prof_subscription_count_losses(subscription);
        subscription->orders.until =
            is_cut_off(subscription) ? subscription->from : prof_feed_head(subscription->feed);
        subscription->orders.end_ns = end_ns;
    }
    if (urgency == PROF_URGENCY_FLUSH)
        subscription->orders.flush_ticket = subscription->session->flush_ticket;
    subscription->session->subscriptions_to_flush +=
        subscription->orders.urgency == PROF_URGENCY_NONE;
    if (urgency > subscription->orders.urgency)
        subscription->orders.urgency = urgency;
    prof_workers_request(subscription->feed);
}

void prof_subscription_apply_cutoff(struct prof_subscription *subscription)
{
    if (is_cut_off(subscription))
        prof_subscription_order(subscription, PROF_URGENCY_STOP, subscription->session->cutoff_ns);
}

bool prof_subscription_has_news(const struct prof_subscription *subscription)
{
    return subscription->has_backlog ||
           subscription->flushed_position != prof_feed_head(subscription->feed) ||
           subscription->loss_version != atomic_load(&subscription->feed->losses->version);
}

void prof_subscription_describe_thread(struct prof_subscription *subscription)
{
    const struct prof_feed *feed = subscription->feed;
    if (!prof_feed_is_of_host(feed))
        return;
    prof_thread_info info = prof_feed_thread_info(feed);
    for (struct prof_sink *sink = subscription->session->sinks; sink; sink = sink->next)
        sink->ops->describe(sink, &info.header);
    subscription->is_described = true;
}

static struct prof_sink_input input_of(struct prof_subscription *subscription,
                                       const struct prof_sink *sink)
{
    return (struct prof_sink_input){subscription->inputs + sink->input_offset,
                                    &subscription->feed->assembler};
}

static void give_event(struct prof_subscription *subscription, const prof_record *record)
{
    for (struct prof_sink *sink = subscription->session->sinks; sink; sink = sink->next)
        sink->ops->event(sink, input_of(subscription, sink), record);
}

static void clip(const struct prof_subscription *subscription, prof_record *record,
                 uint64_t *start_ns, uint64_t end_ns)
{
    record->flags |= PROF_RECORD_CLIPPED;
    *start_ns = subscription->session->start_ns < end_ns ? subscription->session->start_ns : end_ns;
}

void prof_subscription_event(struct prof_subscription *subscription, const prof_record *record)
{
    /* A range may begin in the instant after the start, which conversion can blur. */
    const uint64_t conversion_error_ns = 1000;
    if (record->kind == PROF_KIND_LOSS) {
        prof_subscription_loss(subscription, (const prof_loss *)record, NULL);
    } else if (record->kind == PROF_KIND_REGION &&
               ((const prof_region *)record)->depth < subscription->inherited_depth) {
        prof_region region = *(const prof_region *)record;
        subscription->inherited_depth = region.depth;
        clip(subscription, &region.header, &region.start_ns, region.end_ns);
        give_event(subscription, &region.header);
    } else if (record->kind == PROF_KIND_RANGE &&
               ((const prof_range_record *)record)->start_ns + conversion_error_ns <
                   subscription->session->start_ns) {
        prof_range_record range = *(const prof_range_record *)record;
        /* This session may never have heard of the thread that began it. */
        range.start_thread = 0;
        if (range.header.flags & PROF_RECORD_OPEN)
            range.header.thread = 0;
        clip(subscription, &range.header, &range.start_ns, range.end_ns);
        give_event(subscription, &range.header);
    } else {
        give_event(subscription, record);
    }
}

void prof_subscription_spans(struct prof_subscription *subscription, const struct prof_span *spans,
                             size_t count)
{
    /* An inherited region comes alone: see the assembler's floor_depth. */
    if (spans[0].depth >= subscription->inherited_depth) {
        for (struct prof_sink *sink = subscription->session->sinks; sink; sink = sink->next)
            sink->ops->spans(sink, input_of(subscription, sink), spans, count);
        return;
    }
    const struct prof_assembler *origin = &subscription->feed->assembler;
    prof_region region;
    prof_span_expand(spans, prof_site_by_id(origin->names, spans->site), origin->thread, &region);
    prof_subscription_event(subscription, &region.header);
}

void prof_subscription_loss(struct prof_subscription *subscription, const prof_loss *loss,
                            const char *category)
{
    for (struct prof_sink *sink = subscription->session->sinks; sink; sink = sink->next)
        sink->ops->loss(sink, input_of(subscription, sink), loss, category);
}

void prof_subscription_report_losses(struct prof_subscription *subscription)
{
    for (int cell = 0; cell < PROF_LOSS_CELLS; cell++) {
        uint64_t count = subscription->counted_losses[cell] - subscription->reported_losses[cell];
        if (!count)
            continue;
        subscription->reported_losses[cell] += count;
        struct prof_loss_key key = prof_loss_counts_key(subscription->feed->losses, cell);
        prof_loss loss = prof_loss_counts_record(subscription->feed->losses, cell,
                                                 subscription->feed->assembler.thread, count);
        prof_subscription_loss(subscription, &loss,
                               prof_name_by_id(&prof_process_names, key.category));
    }
}

void prof_subscription_checkpoint(struct prof_subscription *subscription,
                                  const struct prof_checkpoint *checkpoint)
{
    subscription->inputs_have_backlog = false;
    for (struct prof_sink *sink = subscription->session->sinks; sink; sink = sink->next)
        subscription->inputs_have_backlog |=
            sink->ops->checkpoint(sink, input_of(subscription, sink), checkpoint);
}

static void output_spans(void *subscription, const struct prof_span *spans, size_t count)
{
    prof_subscription_spans(subscription, spans, count);
}

static void output_event(void *subscription, const prof_record *record)
{
    prof_subscription_event(subscription, record);
}

static void output_loss(void *subscription, const prof_loss *loss, const char *category)
{
    prof_subscription_loss(subscription, loss, category);
}

struct prof_assembler_output prof_subscription_output(struct prof_subscription *subscription)
{
    return (struct prof_assembler_output){output_spans, output_event, output_loss, subscription};
}
