#include "recorder/samples.h"

#include "recorder/events.h"
#include "recorder/part.h"
#include "sources/sampling/method.h"
#include "sources/sampling/perf.h"
#include "sources/sampling/unwind/unwind.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>

/* No sample is still to come that is older than this, unless the disk has been stuck. */
#define LONGEST_DELAY (2 * PROF_SECOND)

struct prof_sampling {
    struct prof_sample_request request;
    struct prof_source_status status;
};

/* A tracee's address space, as the unwinder knows it. */
struct prof_code {
    struct prof_mappings mappings;
    struct prof_tracee *tracee;
    struct prof_map id_by_module;
};

/* Over the modules, which all tracees share, and each tracee's code. */
static pthread_mutex_t unwinder_mutex = PTHREAD_MUTEX_INITIALIZER;

bool prof_recorder_cannot_sample(const struct prof_settings *settings)
{
    struct prof_sample_request request;
    return prof_sample_request_read(settings, &request) &&
           (request.method == PROF_SAMPLE_TIMER || prof_perf_negotiate(&request.plan) != 0);
}

const struct prof_sampling *prof_sampling_for(const struct prof_identity *identity)
{
    static struct prof_map by_settings;
    if (identity->is_left_out)
        return NULL;
    uintptr_t key = (uintptr_t)identity->settings;
    struct prof_sampling *sampling = (void *)(uintptr_t)prof_map_get(&by_settings, key);
    if (!sampling && (sampling = calloc(1, sizeof *sampling))) {
        if (prof_sample_request_read(identity->settings, &sampling->request))
            prof_sample_method_choose(&sampling->request, &sampling->status);
        if (sampling->request.method != PROF_SAMPLE_TIMER)
            prof_source_warn("sampling", &sampling->status);
        if (!prof_map_set(&by_settings, key, (uintptr_t)sampling)) {
            free(sampling);
            return NULL;
        }
    }
    return sampling && sampling->status.state && sampling->request.method != PROF_SAMPLE_TIMER
               ? sampling
               : NULL;
}

static void note_trouble(struct prof_tracee *tracee, int error)
{
    static bool has_warned;
    bool is_refused = error == -EACCES || error == -EPERM;
    char reason[160];
    snprintf(reason, sizeof reason, "some threads of %s cannot be sampled (%s)", tracee->name,
             strerror(-error));
    prof_source_status_set(&tracee->sampling_trouble, PROF_SOURCE_DEGRADED, reason,
                           is_refused ? "profile a program that changes its user as root"
                                      : "raise the limits of ulimit -l and -n");
    if (!has_warned)
        prof_source_warn("sampling", &tracee->sampling_trouble);
    has_warned = true;
}

static int open_buffer(struct prof_tracee_thread *thread)
{
    return prof_perf_buffer_open(&thread->tracee->sampling->request.plan, thread->tid,
                                 prof_tracer.sampled_threads, true, &thread->samples.buffer);
}

void prof_samples_open(struct prof_tracee_thread *thread)
{
    struct prof_tracee *tracee = thread->tracee;
    if (!tracee->sampling || thread->end_ns || thread->excluded_ns)
        return;
    int descriptor = open_buffer(thread);
    /* Locked memory has run out. /proc can stand in for notices, but nothing can for samples. */
    if (descriptor == -ENOMEM && thread->notices.buffer.control) {
        prof_perf_event_close(&thread->notices);
        descriptor = open_buffer(thread);
    }
    if (descriptor >= 0) {
        prof_perf_event_watch(&thread->samples, descriptor, prof_perf_event_token(thread, true));
        prof_tracer.sampled_threads++;
    } else if (descriptor != -ESRCH) {
        note_trouble(tracee, descriptor);
    }
}

void prof_samples_stop(struct prof_tracee_thread *thread)
{
    if (thread->samples.descriptor)
        ioctl(thread->samples.descriptor, PERF_EVENT_IOC_DISABLE, 0);
    prof_perf_event_unwatch(&thread->samples);
}

void prof_samples_close(struct prof_tracee_thread *thread)
{
    prof_tracer.sampled_threads -= thread->samples.buffer.control != NULL;
    prof_perf_event_close(&thread->samples);
}

/* Each entry is a mapping, and a section with its path. One without an end has the text of
 * /proc/PID/maps there. */
static void note_code(struct prof_tracee *tracee, struct prof_mapping mapping, const char *text)
{
    if (!tracee->sampling)
        return;
    prof_bytes_put(&tracee->new_code, &mapping, sizeof mapping);
    prof_bytes_put_section(&tracee->new_code, text, strlen(text) + 1);
}

void prof_samples_note_mapping(struct prof_tracee *tracee, const struct prof_perf_mapping *mapping)
{
    note_code(tracee, prof_mapping_of(mapping), mapping->path);
}

void prof_samples_note_maps(struct prof_tracee *tracee, const char *text)
{
    note_code(tracee, (struct prof_mapping){.since_ns = prof_local_now()}, text);
}

static uint32_t id_of_module(struct prof_mappings *mappings, struct prof_module *module)
{
    struct prof_code *code = (struct prof_code *)mappings;
    uint32_t id = (uint32_t)prof_map_get(&code->id_by_module, (uintptr_t)module);
    if (id || code->id_by_module.count == PROF_RECORDER_MODULES)
        return id;
    id = (uint32_t)code->id_by_module.count + 1;
    if (!prof_map_set(&code->id_by_module, (uintptr_t)module, id))
        return 0;
    prof_module_info info = prof_module_info_of(module, id);
    prof_tracee_part_describe(code->tracee, &info.header);
    return id;
}

/* Under the unwinder's lock. Files are opened only here, once a sample needs them. */
static void learn_new_code(struct prof_tracee *tracee)
{
    struct prof_code *code = tracee->part->code;
    if (!code && (code = tracee->part->code = calloc(1, sizeof *code)))
        *code = (struct prof_code){.mappings = {.pid = tracee->pid, .id_of_module = id_of_module},
                                   .tracee = tracee};
    if (!code)
        return;
    prof_tracer_lock();
    struct prof_bytes news = tracee->new_code;
    tracee->new_code = (struct prof_bytes){0};
    prof_tracer_unlock();
    struct prof_input input = prof_input_of(news.data, news.size);
    for (const uint8_t *start; (start = prof_input_take(&input, sizeof(struct prof_mapping)));) {
        struct prof_mapping mapping;
        memcpy(&mapping, start, sizeof mapping);
        char *text = (char *)prof_input_section(&input).at;
        if (text && mapping.end)
            prof_mappings_add(&code->mappings, mapping, text);
        else if (text)
            prof_mappings_add_listed(&code->mappings, text, mapping.since_ns);
    }
    prof_bytes_free(&news);
    prof_mappings_settle(&code->mappings, prof_local_now() - LONGEST_DELAY);
}

static void pass_over(struct prof_tracee_event *event)
{
    event->position += prof_buffer_header(&event->buffer, event->position).size;
    prof_buffer_release(&event->buffer, event->position);
}

uint64_t prof_samples_next_time(struct prof_sample_cursor *cursor)
{
    struct prof_tracee_event *event = &cursor->thread->samples;
    for (; event->position < cursor->head; pass_over(event)) {
        struct perf_event_header header = prof_buffer_header(&event->buffer, event->position);
        uint64_t time_ns = prof_buffer_word(&event->buffer, event->position + sizeof header);
        if (header.type == PERF_RECORD_SAMPLE &&
            (!cursor->excluded_ns || time_ns < cursor->excluded_ns))
            return time_ns;
        if (header.type != PERF_RECORD_LOST || cursor->excluded_ns)
            continue;
        prof_loss loss = prof_sample_loss(cursor->thread->id,
                                          prof_raw_loss_count(&event->buffer, event->position));
        prof_forwarder_add(cursor->forwarder, &loss.header);
    }
    return PROF_FOREVER;
}

void prof_samples_take(struct prof_sample_cursor *cursor, const struct prof_context *context)
{
    struct prof_tracee *tracee = cursor->thread->tracee;
    struct prof_tracee_event *event = &cursor->thread->samples;
    struct prof_unwound_sample unwound;
    prof_lock(&unwinder_mutex);
    if (!cursor->knows_code)
        learn_new_code(tracee);
    cursor->knows_code = true;
    bool has_frames =
        tracee->part->code && prof_unwind_sample(&event->buffer, event->position,
                                                 &tracee->part->code->mappings, &unwound);
    prof_unlock(&unwinder_mutex);
    pass_over(event);
    if (!has_frames)
        return;
    bool altered;
    prof_cpu_sample *sample = &unwound.record;
    sample->header.thread = context->thread;
    sample->name = prof_names_add(&tracee->part->names, sample->name, &altered);
    sample->region = context->region;
    sample->correlation = context->correlation;
    prof_forwarder_add(cursor->forwarder, &sample->header);
    prof_forwarder_checkpoint(cursor->forwarder, PROF_URGENCY_NONE);
}

void prof_samples_describe_source(struct prof_tracee *tracee)
{
    if (tracee->sampling)
        prof_tracee_part_describe_source(tracee, "sampling", &tracee->sampling->status);
}

void prof_samples_free_code(struct prof_code *code)
{
    /* Any process that ends may have deleted a file that it or another one ran. */
    prof_lock(&unwinder_mutex);
    prof_modules_save_deleted(prof_tracer.opts.store);
    prof_unlock(&unwinder_mutex);
    if (!code)
        return;
    prof_mappings_free(&code->mappings);
    prof_map_free(&code->id_by_module);
    free(code);
}
