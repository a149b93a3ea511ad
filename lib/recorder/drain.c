#include "recorder/drain.h"

#include "base/error.h"
#include "base/file.h"
#include "recorder/forwarder.h"
#include "recorder/hub.h"
#include "recorder/notices.h"
#include "recorder/part.h"
#include "recorder/samples.h"
#include "recorder/tracee.h"

#include <prof/sampling.h>

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* By then one of prof's own threads has taken its name, and can be told from the program's. */
#define NAMING_TIME (50 * PROF_MILLISECOND)

enum {
    /* After this many slots, the thread gets them back. */
    SLICE_SLOTS = 4096
};

struct prof_drain {
    struct prof_forwarder forwarder;
    struct prof_ring *file_ring; /* while a crash-safe session has moved the ring into a file */
    struct prof_list creations;
    size_t placed_creations; /* so many of those have their region */
};

struct pass {
    struct prof_tracee_thread *thread;
    struct prof_drain *drain;
    struct prof_shared_ring *shared;
    const struct prof_ring *ring;
    enum prof_urgency urgency;
    uint64_t head;
    uint64_t head_ns; /* what happened up to this time lies before the head */
    uint64_t losses_version;
    uint64_t samples_head;
    uint64_t excluded_ns;
    uint64_t end_ns;
    bool owes_flush;
};

bool prof_drain_has_news(const struct prof_tracee_thread *thread)
{
    const struct prof_shared_ring *shared = thread->shared;
    return thread->has_backlog || !thread->is_described || thread->creations.count ||
           prof_samples_are_waiting(thread) ||
           (shared && (thread->flushed_head != prof_ring_head(&shared->ring) ||
                       thread->flushed_losses != shared->losses.version));
}

static void unmap_file_ring(struct prof_drain *drain)
{
    if (drain->file_ring)
        munmap(drain->file_ring, sizeof *drain->file_ring);
    drain->file_ring = NULL;
}

/* The thread has copied what we have yet to read, and waits. */
static int move_ring(struct prof_drain *drain, char *path)
{
    path[PATH_MAX - 1] = '\0';
    if (!*path) {
        unmap_file_ring(drain);
        return 0;
    }
    int descriptor = prof_open(path, O_RDONLY);
    if (descriptor < 0)
        return PROF_FAIL_SYSTEM(-descriptor, "the recorder cannot open %s", path);
    void *ring = prof_file_size(descriptor) == sizeof(struct prof_ring)
                     ? mmap(NULL, sizeof(struct prof_ring), PROT_READ, MAP_SHARED, descriptor, 0)
                     : MAP_FAILED;
    close(descriptor);
    if (ring == MAP_FAILED)
        return PROF_FAIL(EIO, "the recorder cannot map %s", path);
    unmap_file_ring(drain);
    drain->file_ring = ring;
    return 0;
}

static void follow_move(struct prof_tracee_thread *thread)
{
    struct prof_mailbox *mailbox = thread->move;
    thread->move = NULL;
    prof_tracer_unlock();
    int error = move_ring(thread->drain, mailbox->mail.text);
    prof_tracer_lock();
    prof_hub_answer(mailbox, error);
}

/* The thread's end is read before its head, which is then final. The head is read before the
 * samples and notices, so that none of them is missing for the entries up to it. */
static struct pass take_orders(struct prof_tracee_thread *thread)
{
    struct prof_drain *drain = thread->drain;
    struct pass pass = {.thread = thread,
                        .drain = drain,
                        .shared = thread->shared,
                        .urgency = thread->urgency,
                        .end_ns = thread->end_ns,
                        .owes_flush = thread->owes_flush,
                        .head_ns =
                            thread->end_ns || !thread->shared ? PROF_FOREVER : prof_local_now()};
    thread->urgency = PROF_URGENCY_NONE;
    thread->owes_flush = false;
    drain->forwarder.link = thread->tracee->link;
    if (pass.shared) {
        pass.ring = drain->file_ring ? drain->file_ring : &pass.shared->ring;
        pass.head = prof_ring_head(pass.ring);
        pass.losses_version = pass.shared->losses.version;
    }
    /* A thread that has not recorded its own exit ended with its process. Its stack is kept, so
     * that `prof stacks` shows where. */
    if (pass.end_ns)
        pass.urgency =
            pass.shared && pass.shared->exit_ns ? PROF_URGENCY_THREAD_EXIT : PROF_URGENCY_STOP;
    pass.samples_head = prof_samples_head(thread);
    /* A sample may lie in code that another thread has mapped. */
    if (prof_samples_are_waiting(thread))
        prof_notices_read_all(thread->tracee);
    else
        prof_notices_read(thread);
    pass.excluded_ns = thread->excluded_ns;
    if (pass.excluded_ns)
        prof_samples_stop(thread);
    const struct prof_thread_creation *creations = thread->creations.items;
    for (uint32_t i = 0; i < thread->creations.count; i++)
        prof_list_push(&drain->creations, &creations[i], sizeof *creations);
    prof_list_free(&thread->creations);
    return pass;
}

static void describe_thread(const struct pass *pass)
{
    struct prof_tracee_thread *thread = pass->thread;
    prof_tracer_lock();
    bool has_its_name = pass->urgency > PROF_URGENCY_PERIODIC || pass->shared ||
                        prof_local_now() - thread->start_ns > NAMING_TIME;
    bool is_due = !thread->is_described && has_its_name;
    char *name = is_due && !thread->is_profs_own
                     ? strdup(thread->name ? thread->name : thread->system_name)
                     : NULL;
    prof_thread_info info = {.header = {.size = sizeof info,
                                        .kind = PROF_KIND_THREAD,
                                        .flags = thread->is_cut_off ? PROF_RECORD_OPEN : 0},
                             .id = thread->id,
                             .process = PROF_OWN_PROCESS,
                             .tid = thread->tid,
                             .parent = thread->parent,
                             .name = name,
                             .start_ns = thread->start_ns,
                             .end_ns = thread->end_ns};
    thread->is_described |= is_due;
    prof_tracer_unlock();
    if (name)
        prof_tracee_part_describe(thread->tracee, &info.header);
    free(name);
}

/* Takes the ring's entries up to a time. False if that lies beyond what the head covers. */
static bool advance_to(const struct pass *pass, uint64_t time_ns)
{
    struct prof_forwarder *forwarder = &pass->drain->forwarder;
    struct prof_assembler *assembler = &forwarder->assembler;
    const struct prof_assembler_output output = prof_forwarder_output(forwarder);
    while (assembler->position < pass->head) {
        uint64_t goal = prof_lesser(assembler->position + SLICE_SLOTS, pass->head);
        if (time_ns != PROF_FOREVER)
            goal = prof_assembler_find_time(assembler, pass->ring->slots, goal, time_ns);
        if (goal == assembler->position)
            return true;
        prof_assembler_feed(assembler, pass->ring->slots, goal, pass->head, &output);
        /* Release pairs with the acquire in prof_thread_tail(): we have read those slots. */
        atomic_store_explicit(&pass->shared->tail, assembler->position, memory_order_release);
        prof_event_wake_all(&pass->shared->room);
        prof_forwarder_checkpoint(forwarder, PROF_URGENCY_NONE);
    }
    return time_ns != PROF_FOREVER && time_ns <= pass->head_ns;
}

static void merge(const struct pass *pass)
{
    struct prof_drain *drain = pass->drain;
    struct prof_thread_creation *creations = drain->creations.items;
    struct prof_sample_cursor samples = {pass->thread, &drain->forwarder, pass->samples_head,
                                         pass->excluded_ns, false};
    for (;;) {
        struct prof_thread_creation *creation = drain->placed_creations < drain->creations.count
                                                    ? &creations[drain->placed_creations]
                                                    : NULL;
        uint64_t sample_ns = prof_samples_next_time(&samples);
        if (creation && creation->time_ns > sample_ns)
            creation = NULL;
        if (!advance_to(pass, creation ? creation->time_ns : sample_ns))
            return;
        struct prof_context context = prof_context_of(&drain->forwarder.assembler);
        if (creation) {
            creation->region = context.region;
            creation->correlation = context.correlation;
            drain->placed_creations++;
        } else {
            prof_samples_take(&samples, &context);
        }
    }
}

static void emit_creations(const struct pass *pass)
{
    struct prof_drain *drain = pass->drain;
    struct prof_tracee *tracee = pass->thread->tracee;
    struct prof_thread_creation *creations = drain->creations.items;
    uint64_t settled_ns =
        pass->urgency > PROF_URGENCY_PERIODIC ? PROF_FOREVER : prof_local_now() - NAMING_TIME;
    size_t done = 0;
    for (; done < drain->placed_creations && creations[done].time_ns < settled_ns; done++) {
        const struct prof_thread_creation *creation = &creations[done];
        prof_tracer_lock();
        bool is_profs =
            pass->thread->is_profs_own || prof_map_get(&tracee->own_thread_ids, creation->child);
        prof_tracer_unlock();
        bool altered;
        prof_thread_create_record record = {
            .header = {.size = sizeof record,
                       .kind = PROF_KIND_THREAD_CREATE,
                       .thread = pass->thread->id},
            .start_ns = creation->time_ns,
            .end_ns = creation->time_ns,
            .name = prof_names_add(&tracee->part->names, "pthread_create", &altered),
            .child = creation->child,
            .region = creation->region,
            .correlation = creation->correlation};
        if (!is_profs)
            prof_forwarder_add(&drain->forwarder, &record.header);
    }
    drain->creations.count -= (uint32_t)done;
    if (done)
        memmove(creations, creations + done, drain->creations.count * sizeof *creations);
    drain->placed_creations -= done;
}

/* A program with a stray pointer can write to its ring's head too. */
static void check_head(const struct pass *pass)
{
    struct prof_assembler *assembler = &pass->drain->forwarder.assembler;
    if (!pass->shared)
        return;
    if (!assembler->position)
        assembler->correlation = pass->ring->first_correlation;
    if (pass->head - assembler->position <= PROF_RING_SLOTS)
        return;
    prof_loss loss = {
        .header = {.size = sizeof loss, .kind = PROF_KIND_LOSS, .thread = assembler->thread},
        .time_ns = prof_local_now(),
        .count = 1,
        .cause = PROF_LOSS_DAMAGED,
        .detail = "a thread's ring was overwritten"};
    prof_forwarder_add(&pass->drain->forwarder, &loss.header);
    pass->shared->tail = assembler->position = pass->head;
}

/* True if there is something left for a later pass. */
static bool run_pass(const struct pass *pass)
{
    struct prof_forwarder *forwarder = &pass->drain->forwarder;
    prof_tracee_part_read_log(pass->thread->tracee);
    describe_thread(pass);
    check_head(pass);
    merge(pass);
    emit_creations(pass);
    if (pass->shared)
        prof_forwarder_report_losses(forwarder, &pass->shared->losses);
    if (pass->end_ns) {
        const struct prof_assembler_output output = prof_forwarder_output(forwarder);
        prof_assembler_emit_open(&forwarder->assembler, pass->end_ns, &output);
    }
    return prof_forwarder_checkpoint(forwarder, pass->urgency) || !pass->urgency ||
           pass->drain->creations.count || pass->drain->file_ring;
}

static void free_drain(struct prof_drain *drain)
{
    unmap_file_ring(drain);
    prof_forwarder_deinit(&drain->forwarder);
    prof_list_free(&drain->creations);
    free(drain);
}

bool prof_drain_thread(struct prof_work *work)
{
    struct prof_tracee_thread *thread = (struct prof_tracee_thread *)work;
    struct prof_tracee *tracee = thread->tracee;
    if (!thread->drain && (thread->drain = calloc(1, sizeof *thread->drain)))
        prof_forwarder_init(&thread->drain->forwarder, tracee, thread->id);
    if (!thread->drain) {
        prof_pool_request(work, false);
        return true;
    }
    if (thread->move)
        follow_move(thread);
    struct pass pass = take_orders(thread);
    prof_tracer_unlock();
    bool has_backlog = run_pass(&pass);
    prof_tracer_lock();
    thread->has_backlog = has_backlog;
    thread->flushed_head = pass.head;
    thread->flushed_losses = pass.losses_version;
    bool is_done = pass.end_ns && !thread->move;
    unsigned flushes = pass.owes_flush + (is_done && thread->owes_flush);
    tracee->threads_to_flush -= flushes;
    if (is_done) {
        free_drain(thread->drain);
        prof_tracee_free_thread(thread);
    }
    if ((flushes && !tracee->threads_to_flush) || !tracee->threads)
        prof_pool_request(&tracee->upkeep, false);
    return !is_done;
}
