/* Where a session's records go: its store, or one of its buffers.
 *
 * A sink has one input for each thread: memory that the sink has to itself, zeroed at first, and
 * used by one worker at a time. Workers fill a sink's inputs in parallel.
 */
#ifndef PROF_SESSION_SINKS_SINK_H
#define PROF_SESSION_SINKS_SINK_H

#include "capture/emit.h"
#include "capture/thread.h"
#include "model/assembler.h"
#include "model/losses.h"

/* Where a thread was at the assembler's position. */
static inline struct prof_context prof_context_of(const struct prof_assembler *assembler)
{
    uint32_t site = assembler->depth ? assembler->stack[assembler->depth - 1].site : 0;
    return (struct prof_context){assembler->thread, assembler->depth,
                                 site ? prof_site_by_id(assembler->names, site)->name : NULL,
                                 assembler->correlation};
}

enum prof_urgency {
    PROF_URGENCY_NONE,        /* pass on what is convenient */
    PROF_URGENCY_PERIODIC,    /* pass on all events */
    PROF_URGENCY_FLUSH,       /* and all losses, even without room */
    PROF_URGENCY_THREAD_EXIT, /* as for a flush; and the input ends */
    PROF_URGENCY_STOP
};

/* A point between records at which the assembler's state matches what the input has been given. */
struct prof_checkpoint {
    enum prof_urgency urgency;
    /* If set, the store calls it exactly once, when all up to here would survive a kill. */
    void (*on_stored)(void *context, uint64_t position);
    void *context;
    /* The caller asks is_full() and holds the thread back itself, so the store must not wait. */
    bool never_waits;
};

struct prof_sink_input {
    void *memory;
    const struct prof_assembler *origin;
};

struct prof_sink {
    const struct prof_sink_ops *ops;
    struct prof_sink *next;
    size_t input_offset;
    bool is_lossless;
};

struct prof_sink_ops {
    size_t input_size;

    /* Called by workers, with no lock held. Only the store's checkpoint may wait, up to its
     * timeout, and only if the checkpoint allows it. */
    void (*spans)(struct prof_sink *sink, struct prof_sink_input input,
                  const struct prof_span *spans, size_t count);
    void (*event)(struct prof_sink *sink, struct prof_sink_input input, const prof_record *record);
    void (*loss)(struct prof_sink *sink, struct prof_sink_input input, const prof_loss *loss,
                 const char *category);
    /* True if the input still has something to pass on later. */
    bool (*checkpoint)(struct prof_sink *sink, struct prof_sink_input input,
                       const struct prof_checkpoint *checkpoint);

    /* Called under the engine's lock. They never wait. */
    void (*describe)(struct prof_sink *sink, const prof_record *record);
    void (*publish)(struct prof_sink *sink);

    /* Called with or without the engine's lock. Whether a lossless sink has taken more than it has
     * room for, and has not timed out yet. See backpressure.h. */
    bool (*is_full)(struct prof_sink *sink);

    /* Called with no lock held. Waits until all that was passed on has arrived. */
    int (*settle)(struct prof_sink *sink, bool is_stopping);
    void (*destroy)(struct prof_sink *sink);
};

/* The loss as a sink keeps it. This may take the lock of the names. */
static inline struct prof_loss_total prof_sink_loss(const prof_loss *loss)
{
    bool is_cut = false;
    return (struct prof_loss_total){loss->count, loss->header.thread, (uint16_t)loss->lost_kind,
                                    (uint16_t)loss->cause,
                                    prof_names_add(&prof_process_names, loss->detail, &is_cut)};
}

#endif
