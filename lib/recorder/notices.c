#include "recorder/notices.h"

#include "recorder/discovery.h"
#include "recorder/events.h"
#include "recorder/identity.h"
#include "recorder/runtimes.h"
#include "recorder/samples.h"
#include "recorder/tracee.h"
#include "store/job.h"

#include <stdio.h>
#include <unistd.h>

/* Enough for a hundred libraries while the recorder waits for a CPU. After a loss, /proc helps. */
#define BUFFER_BYTES 16384
/* The first thread may make a thousand others at once. */
#define LEADER_BUFFER_BYTES 65536
#define SMALLEST_BUFFER_BYTES 4096
#define AMPLE_LOCKED_BYTES (UINT64_C(2) << 20)

struct task_notice {
    struct perf_event_header header;
    uint32_t pid, parent_pid;
    uint32_t tid, parent_tid;
    uint64_t time_ns;
};

/* There follow the name, and at the very end the time. */
struct name_notice {
    struct perf_event_header header;
    uint32_t pid, tid;
};

static int open_event(uint32_t tid)
{
    struct perf_event_attr attributes = {.config = PERF_COUNT_SW_DUMMY,
                                         .sample_type = PERF_SAMPLE_TIME,
                                         .exclude_kernel = 1,
                                         .task = 1,
                                         .comm = 1,
                                         .comm_exec = 1,
                                         .mmap = 1,
                                         .mmap2 = 1,
                                         .watermark = 1,
                                         .wakeup_watermark = 1};
    return prof_perf_open_software_event(attributes, tid);
}

int prof_notices_probe(uint32_t pid)
{
    int descriptor = open_event(pid);
    if (descriptor >= 0)
        close(descriptor);
    return descriptor < 0 ? descriptor : 0;
}

void prof_notices_open(struct prof_tracee_thread *thread)
{
    int descriptor = prof_tracer.has_notices ? open_event(thread->tid) : -1;
    if (descriptor < 0)
        return;
    /* Where locked memory is scarce, samples need it more. */
    bool is_scarce = prof_perf_lockable_bytes(prof_job_local_rank_count()) < AMPLE_LOCKED_BYTES;
    uint64_t size = thread->tid == thread->tracee->pid ? LEADER_BUFFER_BYTES : BUFFER_BYTES;
    if (prof_perf_buffer_map(descriptor, is_scarce ? SMALLEST_BUFFER_BYTES : size,
                             SMALLEST_BUFFER_BYTES, &thread->notices.buffer))
        prof_perf_event_watch(&thread->notices, descriptor, prof_perf_event_token(thread, false));
    else
        close(descriptor);
    prof_discovery_note(thread->tracee);
}

void prof_notices_read_maps(struct prof_tracee *tracee)
{
    static struct prof_bytes text;
    if ((!tracee->sampling && !prof_runtimes_matter(tracee)) ||
        prof_proc_read(tracee->pid, "maps", &text) != 0)
        return;
    prof_runtimes_note(tracee, (char *)text.data);
    prof_samples_note_maps(tracee, (char *)text.data);
}

static void take_fork(struct prof_tracee_thread *thread, const struct task_notice *notice)
{
    struct prof_tracee *tracee = thread->tracee;
    if (notice->tid == notice->pid) {
        /* A pid of 0 is one that lies outside the recorder's namespace. */
        if (notice->pid && !prof_tracee_find(notice->pid))
            prof_tracee_follow(notice->pid, &tracee->identity, notice->time_ns);
        return;
    }
    struct prof_tracee_thread *child = prof_tracee_find_thread(tracee, notice->tid);
    /* It may have been found in /proc first, and may even have ended since. */
    for (struct prof_tracee_thread *other = tracee->threads;
         other && !child && other->start_ns >= notice->time_ns; other = other->next)
        if (other->tid == notice->tid)
            child = other;
    if (!child)
        prof_tracee_add_thread(tracee, notice->tid, thread, notice->time_ns);
    else if (!child->parent)
        prof_tracee_note_creator(child, thread, notice->time_ns);
}

static void take_exec(struct prof_tracee_thread *thread, const char *name, uint64_t time_ns)
{
    struct prof_tracee *tracee = thread->tracee;
    /* A client's names and rings end here. So does the old leader, if another thread takes over. */
    if ((tracee->link && tracee->hello_ns < time_ns) || thread->tid != tracee->pid) {
        tracee->exec_ns = time_ns;
        return;
    }
    snprintf(tracee->name, sizeof tracee->name, "%s", name);
    if (!tracee->link) {
        /* The process may be gone before its command can be read. */
        prof_identity_rename(&tracee->identity, name);
        tracee->is_described = false;
        tracee->runtimes = 0;
    }
    tracee->needs_identity = true;
}

static void take_name(struct prof_tracee_thread *thread, struct perf_event_header header)
{
    const struct prof_tracee_event *event = &thread->notices;
    struct name_notice notice;
    char name[PROF_COMM_SIZE + 1] = {0};
    size_t length = header.size - sizeof notice - sizeof(uint64_t);
    prof_buffer_read(&event->buffer, event->position, &notice, sizeof notice);
    prof_buffer_read(&event->buffer, event->position + sizeof notice, name,
                     length < PROF_COMM_SIZE ? length : PROF_COMM_SIZE);
    if (header.misc & PERF_RECORD_MISC_COMM_EXEC)
        take_exec(thread, name,
                  prof_buffer_word(&event->buffer, event->position + sizeof notice + length));
    struct prof_tracee_thread *named = prof_tracee_find_thread(thread->tracee, notice.tid);
    if (named && !thread->tracee->exec_ns)
        prof_tracee_name_thread(named, name);
}

static void take_notice(struct prof_tracee_thread *thread, struct perf_event_header header)
{
    const struct prof_tracee_event *event = &thread->notices;
    struct task_notice task;
    struct prof_perf_mapping mapping;
    switch (header.type) {
    case PERF_RECORD_FORK:
        prof_buffer_read(&event->buffer, event->position, &task, sizeof task);
        take_fork(thread, &task);
        break;
    case PERF_RECORD_EXIT:
        prof_buffer_read(&event->buffer, event->position, &task, sizeof task);
        prof_tracee_end_thread(thread, task.time_ns);
        break;
    case PERF_RECORD_COMM:
        take_name(thread, header);
        break;
    case PERF_RECORD_MMAP2:
        if (prof_perf_read_mapping(&event->buffer, event->position, &mapping)) {
            prof_runtimes_note(thread->tracee, mapping.path);
            prof_samples_note_mapping(thread->tracee, &mapping);
        }
        break;
    case PERF_RECORD_LOST:
        thread->tracee->has_lost_notices = true;
        thread->tracee->may_have_missed_threads = true;
        thread->tracee->needs_identity = true;
        prof_notices_read_maps(thread->tracee);
        prof_discovery_note(thread->tracee);
        break;
    default:
        break;
    }
}

void prof_notices_read(struct prof_tracee_thread *thread)
{
    struct prof_tracee_event *event = &thread->notices;
    if (!event->buffer.control)
        return;
    /* What follows an exec belongs to the next tracee, which reads /proc. */
    for (uint64_t head = prof_buffer_head(&event->buffer);
         event->position < head && !thread->tracee->exec_ns;) {
        struct perf_event_header header = prof_buffer_header(&event->buffer, event->position);
        take_notice(thread, header);
        event->position += header.size;
        prof_buffer_release(&event->buffer, event->position);
    }
    if (thread->end_ns)
        prof_perf_event_close(event);
}

void prof_notices_read_all(struct prof_tracee *tracee)
{
    for (struct prof_tracee_thread *thread = tracee->threads; thread; thread = thread->next)
        prof_notices_read(thread);
}
