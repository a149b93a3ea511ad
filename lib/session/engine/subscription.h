/* One session's view of one thread: a stretch of ring positions, and an input in each sink. */
#ifndef PROF_SESSION_ENGINE_SUBSCRIPTION_H
#define PROF_SESSION_ENGINE_SUBSCRIPTION_H

#include "session/engine/engine.h"

#define PROF_UNBOUNDED UINT64_MAX

/* What is asked of a subscription. A worker takes a copy at the start of its pass. */
struct prof_subscription_orders {
    uint64_t until;
    uint64_t end_ns;
    uint64_t flush_ticket;
    enum prof_urgency urgency;
};

struct prof_subscription {
    /* Fixed. */
    struct prof_session_state *session;
    struct prof_feed *feed;
    uint64_t from;
    uint64_t first_correlation;
    uint32_t epoch;
    bool is_late; /* made after the session's cutoff, so only for a source's last records */

    /* Under the engine's lock. */
    struct prof_subscription *next;
    struct prof_subscription_orders orders;
    uint64_t flushed_ticket;
    uint64_t flushed_position;
    uint64_t loss_version;
    bool has_backlog;
    bool is_described;
    /* The thread's loss counts, up to the stop. Atomic, as a stop may update them during a pass. */
    _Atomic uint64_t counted_losses[PROF_LOSS_CELLS];

    /* The draining worker's. */
    struct prof_subscription *next_in_pass;
    struct prof_subscription_orders pass;
    bool is_active;
    bool is_closed;
    bool inputs_have_backlog;
    uint32_t inherited_depth; /* open regions that began before `from` */
    uint64_t reported_losses[PROF_LOSS_CELLS];

    _Alignas(16) unsigned char inputs[];
};

/* Under the engine's lock. */

/* Joins the feed to the session from the present position on. NULL if out of memory. */
struct prof_subscription *prof_subscription_create(struct prof_session_state *session,
                                                   struct prof_feed *feed);
void prof_subscription_destroy(struct prof_subscription *subscription);
struct prof_subscription *prof_subscription_find(const struct prof_feed *feed,
                                                 const struct prof_session_state *session);

/* Asks for a flush, or with an urgency beyond that, for the end of the subscription at `end_ns`. */
void prof_subscription_order(struct prof_subscription *subscription, enum prof_urgency urgency,
                             uint64_t end_ns);
/* Ends a late subscription at its start, if its thread has turned out to be the host's. */
void prof_subscription_apply_cutoff(struct prof_subscription *subscription);
bool prof_subscription_has_news(const struct prof_subscription *subscription);
void prof_subscription_count_losses(struct prof_subscription *subscription);
void prof_subscription_describe_thread(struct prof_subscription *subscription);

/* For the draining worker, without the lock. */

struct prof_assembler_output prof_subscription_output(struct prof_subscription *subscription);
void prof_subscription_spans(struct prof_subscription *subscription, const struct prof_span *spans,
                             size_t count);
void prof_subscription_event(struct prof_subscription *subscription, const prof_record *record);
void prof_subscription_loss(struct prof_subscription *subscription, const prof_loss *loss,
                            const char *category);
void prof_subscription_report_losses(struct prof_subscription *subscription);
void prof_subscription_checkpoint(struct prof_subscription *subscription,
                                  const struct prof_checkpoint *checkpoint);

#endif
