/* One session's view of one thread: a stretch of ring positions, and an input in each sink. */
#ifndef PROF_SESSION_ENGINE_TAP_H
#define PROF_SESSION_ENGINE_TAP_H

#include "session/engine/engine.h"

#define PROF_UNBOUNDED UINT64_MAX

/* What is asked of a tap. A worker takes a copy at the start of its pass. */
struct prof_tap_orders {
    uint64_t until;
    uint64_t end_ns;
    uint64_t flush_ticket;
    enum prof_urgency urgency;
};

struct prof_tap {
    /* Fixed. */
    struct prof_session_state *session;
    struct prof_feed *feed;
    uint64_t from;
    uint64_t first_correlation;
    uint32_t epoch;
    bool is_late; /* made after the session's cutoff, so only for a source's last records */

    /* Under the engine's lock. */
    struct prof_tap *next;
    struct prof_tap_orders orders;
    uint64_t flushed_ticket;
    uint64_t flushed_position;
    uint64_t loss_version;
    bool has_backlog;
    bool is_described;
    /* The thread's loss counts, up to the stop. Atomic, as a stop may update them during a pass. */
    _Atomic uint64_t counted_losses[PROF_LOSS_CELLS];

    /* The draining worker's. */
    struct prof_tap *next_in_pass;
    struct prof_tap_orders pass;
    bool is_active;
    bool is_closed;
    bool inputs_have_backlog;
    uint32_t inherited_depth; /* open regions that began before `from` */
    uint64_t reported_losses[PROF_LOSS_CELLS];

    _Alignas(16) unsigned char inputs[];
};

/* Under the engine's lock. */

/* Joins the feed to the session from the present position on. NULL if out of memory. */
struct prof_tap *prof_tap_create(struct prof_session_state *session, struct prof_feed *feed);
void prof_tap_destroy(struct prof_tap *tap);
struct prof_tap *prof_tap_find(const struct prof_feed *feed,
                               const struct prof_session_state *session);

/* Asks for a flush, or with an urgency beyond that, for the end of the tap at `end_ns`. */
void prof_tap_order(struct prof_tap *tap, enum prof_urgency urgency, uint64_t end_ns);
/* Ends a late tap at its start, if its thread has turned out to be the host's. */
void prof_tap_apply_cutoff(struct prof_tap *tap);
bool prof_tap_has_news(const struct prof_tap *tap);
void prof_tap_count_losses(struct prof_tap *tap);
void prof_tap_describe_thread(struct prof_tap *tap);

/* For the draining worker, without the lock. */

struct prof_assembler_output prof_tap_output(struct prof_tap *tap);
void prof_tap_spans(struct prof_tap *tap, const struct prof_span *spans, size_t count);
void prof_tap_event(struct prof_tap *tap, const prof_record *record);
void prof_tap_loss(struct prof_tap *tap, const prof_loss *loss, const char *category);
void prof_tap_report_losses(struct prof_tap *tap);
void prof_tap_checkpoint(struct prof_tap *tap, const struct prof_checkpoint *checkpoint);

#endif
