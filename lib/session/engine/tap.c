#include "session/engine/tap.h"

#include "session/engine/feeds.h"
#include "session/engine/workers.h"

#include <stdlib.h>

struct prof_tap *prof_tap_create(struct prof_session_state *session, struct prof_feed *feed)
{
    struct prof_tap *tap = calloc(1, session->tap_size);
    if (!tap)
        return NULL;
    tap->session = session;
    tap->feed = feed;
    tap->from = tap->flushed_position = prof_feed_head(feed);
    tap->first_correlation = feed->thread ? atomic_load(&feed->thread->correlation) : 0;
    tap->epoch = atomic_load(&prof_capture.epoch);
    tap->is_late = session->cutoff_ns;
    tap->has_backlog =
        prof_session_setting(session, PROF_SETTING_CRASH_SAFE) && prof_engine.started_count;
    tap->orders.until = PROF_UNBOUNDED;
    tap->orders.flush_ticket = tap->flushed_ticket = session->flush_ticket;
    prof_tap_count_losses(tap);
    for (int cell = 0; cell < PROF_LOSS_CELLS; cell++)
        tap->reported_losses[cell] = tap->counted_losses[cell];

    struct prof_tap **end = &feed->taps;
    while (*end)
        end = &(*end)->next;
    *end = tap;
    session->tap_count++;
    return tap;
}

void prof_tap_destroy(struct prof_tap *tap)
{
    struct prof_tap **link = &tap->feed->taps;
    while (*link != tap)
        link = &(*link)->next;
    *link = tap->next;
    tap->session->tap_count--;
    tap->session->taps_to_flush -= tap->orders.urgency != PROF_URGENCY_NONE;
    free(tap);
}

struct prof_tap *prof_tap_find(const struct prof_feed *feed,
                               const struct prof_session_state *session)
{
    struct prof_tap *tap = feed->taps;
    while (tap && tap->session != session)
        tap = tap->next;
    return tap;
}

void prof_tap_count_losses(struct prof_tap *tap)
{
    const struct prof_loss_counts *losses = tap->feed->losses;
    uint64_t version = atomic_load(&losses->version);
    if (version == tap->loss_version || tap->orders.until != PROF_UNBOUNDED)
        return;
    tap->loss_version = version;
    for (int cell = 0; cell < PROF_LOSS_CELLS; cell++)
        tap->counted_losses[cell] = atomic_load(&losses->counts[cell]);
}

static bool is_cut_off(const struct prof_tap *tap)
{
    return tap->is_late && prof_feed_is_of_host(tap->feed);
}

void prof_tap_order(struct prof_tap *tap, enum prof_urgency urgency, uint64_t end_ns)
{
    if (tap->orders.until != PROF_UNBOUNDED)
        return;
    if (urgency > PROF_URGENCY_FLUSH) {
        prof_tap_count_losses(tap);
        tap->orders.until = is_cut_off(tap) ? tap->from : prof_feed_head(tap->feed);
        tap->orders.end_ns = end_ns;
    }
    if (urgency == PROF_URGENCY_FLUSH)
        tap->orders.flush_ticket = tap->session->flush_ticket;
    tap->session->taps_to_flush += tap->orders.urgency == PROF_URGENCY_NONE;
    if (urgency > tap->orders.urgency)
        tap->orders.urgency = urgency;
    prof_workers_request(tap->feed);
}

void prof_tap_apply_cutoff(struct prof_tap *tap)
{
    if (is_cut_off(tap))
        prof_tap_order(tap, PROF_URGENCY_STOP, tap->session->cutoff_ns);
}

bool prof_tap_has_news(const struct prof_tap *tap)
{
    return tap->has_backlog || tap->flushed_position != prof_feed_head(tap->feed) ||
           tap->loss_version != atomic_load(&tap->feed->losses->version);
}

void prof_tap_describe_thread(struct prof_tap *tap)
{
    const struct prof_feed *feed = tap->feed;
    if (!prof_feed_is_of_host(feed))
        return;
    prof_thread_info info = prof_feed_thread_info(feed);
    for (struct prof_sink *sink = tap->session->sinks; sink; sink = sink->next)
        sink->ops->describe(sink, &info.header);
    tap->is_described = true;
}

static struct prof_sink_input input_of(struct prof_tap *tap, const struct prof_sink *sink)
{
    return (struct prof_sink_input){tap->inputs + sink->input_offset, &tap->feed->assembler};
}

static void give_spans(struct prof_tap *tap, const struct prof_span *spans, size_t count)
{
    for (struct prof_sink *sink = tap->session->sinks; sink; sink = sink->next)
        sink->ops->spans(sink, input_of(tap, sink), spans, count);
}

static void give_event(struct prof_tap *tap, const prof_record *record)
{
    for (struct prof_sink *sink = tap->session->sinks; sink; sink = sink->next)
        sink->ops->event(sink, input_of(tap, sink), record);
}

static void clip(const struct prof_tap *tap, prof_record *record, uint64_t *start_ns,
                 uint64_t end_ns)
{
    record->flags |= PROF_RECORD_CLIPPED;
    *start_ns = tap->session->start_ns < end_ns ? tap->session->start_ns : end_ns;
}

void prof_tap_event(struct prof_tap *tap, const prof_record *record)
{
    /* A range may begin in the instant after the start, which conversion can blur. */
    const uint64_t conversion_error_ns = 1000;
    if (record->kind == PROF_KIND_LOSS) {
        prof_tap_loss(tap, (const prof_loss *)record, NULL);
    } else if (record->kind == PROF_KIND_REGION &&
               ((const prof_region *)record)->depth < tap->inherited_depth) {
        prof_region region = *(const prof_region *)record;
        tap->inherited_depth = region.depth;
        clip(tap, &region.header, &region.start_ns, region.end_ns);
        give_event(tap, &region.header);
    } else if (record->kind == PROF_KIND_RANGE &&
               ((const prof_range_record *)record)->start_ns + conversion_error_ns <
                   tap->session->start_ns) {
        prof_range_record range = *(const prof_range_record *)record;
        /* This session may never have heard of the thread that began it. */
        range.start_thread = 0;
        if (range.header.flags & PROF_RECORD_OPEN)
            range.header.thread = 0;
        clip(tap, &range.header, &range.start_ns, range.end_ns);
        give_event(tap, &range.header);
    } else {
        give_event(tap, record);
    }
}

void prof_tap_spans(struct prof_tap *tap, const struct prof_span *spans, size_t count)
{
    /* An inherited region comes alone: see the assembler's floor_depth. */
    if (spans[0].depth >= tap->inherited_depth) {
        give_spans(tap, spans, count);
        return;
    }
    const struct prof_assembler *origin = &tap->feed->assembler;
    prof_region region;
    prof_span_expand(spans, prof_site_by_id(origin->names, spans->site), origin->thread, &region);
    prof_tap_event(tap, &region.header);
}

void prof_tap_loss(struct prof_tap *tap, const prof_loss *loss, const char *category)
{
    for (struct prof_sink *sink = tap->session->sinks; sink; sink = sink->next)
        sink->ops->loss(sink, input_of(tap, sink), loss, category);
}

void prof_tap_report_losses(struct prof_tap *tap)
{
    for (int cell = 0; cell < PROF_LOSS_CELLS; cell++) {
        uint64_t count = tap->counted_losses[cell] - tap->reported_losses[cell];
        if (!count)
            continue;
        tap->reported_losses[cell] += count;
        struct prof_loss_key key = prof_loss_counts_key(tap->feed->losses, cell);
        prof_loss loss =
            prof_loss_counts_record(tap->feed->losses, cell, tap->feed->assembler.thread, count);
        prof_tap_loss(tap, &loss, prof_name_by_id(&prof_process_names, key.category));
    }
}

void prof_tap_checkpoint(struct prof_tap *tap, const struct prof_checkpoint *checkpoint)
{
    tap->inputs_have_backlog = false;
    for (struct prof_sink *sink = tap->session->sinks; sink; sink = sink->next)
        tap->inputs_have_backlog |= sink->ops->checkpoint(sink, input_of(tap, sink), checkpoint);
}

static void output_spans(void *tap, const struct prof_span *spans, size_t count)
{
    prof_tap_spans(tap, spans, count);
}

static void output_event(void *tap, const prof_record *record)
{
    prof_tap_event(tap, record);
}

static void output_loss(void *tap, const prof_loss *loss, const char *category)
{
    prof_tap_loss(tap, loss, category);
}

struct prof_assembler_output prof_tap_output(struct prof_tap *tap)
{
    return (struct prof_assembler_output){output_spans, output_event, output_loss, tap};
}
