/* Thread trace: what the waves of one compute unit in each shader engine did, instruction by
 * instruction. It is emitted as the hardware wrote it, with the code that it refers to. */
#include "base/arithmetic.h"
#include "base/clock.h"
#include "sources/gpu/gpu.h"
#include "sources/hsa/code/code_object.h"
#include "sources/hsa/code/executables.h"
#include "sources/hsa/feature.h"
#include "sources/hsa/profiling/aqlprofile.h"
#include "sources/hsa/profiling/instruments.h"

#include <stdio.h>
#include <stdlib.h>

#define PIECE_BYTES ((uint64_t)32 << 10)

/* The packet that tells the trace where a code object lies. */
struct marker {
    bool is_made;
    hsa_handle handle;
    union hsa_packet packet;
    uint64_t image_start; /* prof_hsa.starts when its file was last emitted */
};

struct tracer {
    struct prof_hsa_instrument instrument;
    const struct prof_hsa_agent *gpu;
    hsa_handle handle;
    struct aql_packets packets;
    struct prof_keyed_list markers; /* by the code object's id */
};

/* Records are emitted under it. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static const struct prof_gpu_options *wanted; /* NULL while it is off */
static uint64_t generation;
static struct {
    struct tracer *tracer;
    bool was_tried;
} of_agent[PROF_HSA_MAX_AGENTS];

static hsa_status emit_engine(uint32_t engine, void *trace, uint64_t bytes, void *data)
{
    const prof_dispatch *dispatch = data;
    prof_thread_trace piece = {.header = {sizeof piece, PROF_KIND_THREAD_TRACE,
                                          .thread = dispatch->header.thread,
                                          .agent = dispatch->header.agent},
                               .time_ns = dispatch->end_ns,
                               .name = dispatch->name,
                               .dispatch = dispatch->id,
                               .kernel = dispatch->kernel,
                               .shader_engine = engine,
                               .total_bytes = bytes,
                               .region = dispatch->region,
                               .correlation = dispatch->correlation};
    for (; piece.offset < bytes; piece.offset += piece.bytes) {
        piece.data = (const char *)trace + piece.offset;
        piece.bytes = prof_lesser(bytes - piece.offset, PIECE_BYTES);
        prof_capture_emit(&piece.header);
    }
    return HSA_SUCCESS;
}

static void lose(const struct prof_hsa_instrument *instrument, size_t pass, const char *why)
{
    (void)pass;
    prof_gpu_emit_loss(PROF_KIND_THREAD_TRACE, ((const struct tracer *)instrument)->gpu->id,
                       PROF_LOSS_LIMIT, 1, why);
}

/* The library passes on what fitted before it tells of a full buffer. */
static void read_trace(const struct prof_hsa_instrument *instrument, size_t pass,
                       const prof_dispatch *dispatch)
{
    const struct tracer *tracer = (const struct tracer *)instrument;
    const hsa_status status = prof_aql.att.iterate(tracer->handle, emit_engine, (void *)dispatch);
    if (status == HSA_OUT_OF_RESOURCES)
        prof_gpu_emit_loss(PROF_KIND_THREAD_TRACE, tracer->gpu->id, PROF_LOSS_FULL, 1,
                           "the GPU's buffer was full; raise gpu-trace-buffer, or lower "
                           "gpu-trace-engines");
    else if (status != HSA_SUCCESS)
        lose(instrument, pass, "the GPU reported an error while it wrote the trace");
}

static void destroy(struct prof_hsa_instrument *instrument)
{
    struct tracer *tracer = (struct tracer *)instrument;
    const struct marker *markers = tracer->markers.list.items;
    for (uint32_t i = 0; i < tracer->markers.list.count; i++)
        if (markers[i].is_made)
            prof_aql.att.destroy(markers[i].handle);
    prof_keyed_free(&tracer->markers);
    prof_aql.att.destroy(tracer->handle);
    free(tracer);
}

static struct tracer *create(const struct prof_hsa_agent *gpu, struct prof_source_status *status)
{
    const uint64_t engines =
        prof_lesser(prof_lesser(wanted->trace_engines, gpu->shader_engines), 32);
    const struct aql_att_parameter parameters[] = {
        {AQL_ATT_COMPUTE_UNIT, wanted->trace_unit},
        {AQL_ATT_ENGINE_MASK, (uint32_t)((UINT64_C(1) << engines) - 1)},
        {AQL_ATT_BUFFER_BYTES, wanted->trace_bytes},
    };
    const struct aql_att_profile profile = {gpu->handle, parameters, PROF_LENGTH_OF(parameters)};
    struct tracer *tracer = calloc(1, sizeof *tracer);
    if (tracer && prof_aql.att.create(&tracer->handle, &tracer->packets, profile, prof_aql_allocate,
                                      prof_aql_free, prof_aql_copy, (void *)gpu) == HSA_SUCCESS) {
        tracer->instrument = (struct prof_hsa_instrument){1, read_trace, lose, destroy};
        tracer->gpu = gpu;
        return tracer;
    }
    free(tracer);
    prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, NULL,
                           "change gpu-trace-buffer, or use a GPU that this ROCm can trace");
    snprintf(
        status->reason, sizeof status->reason,
        "aqlprofile cannot trace GPU %u, a %s, or the buffer is too large for its memory or too "
        "small for its engines",
        gpu->index, gpu->architecture);
    return NULL;
}

static void emit_image(const struct prof_hsa_code_object *object)
{
    size_t size = 0;
    char *image = object->uri ? prof_hsa_image_read(object->uri, &size) : NULL;
    prof_code_image piece = {
        .header = {sizeof piece, PROF_KIND_CODE_IMAGE, .agent = object->info.header.agent},
        .time_ns = prof_local_now(),
        .code_object = object->info.id,
        .total_bytes = size};
    for (; image && piece.offset < size; piece.offset += piece.bytes) {
        piece.data = image + piece.offset;
        piece.bytes = prof_lesser(size - piece.offset, PIECE_BYTES);
        prof_capture_emit(&piece.header);
    }
    prof_gpu_emit_loss(PROF_KIND_CODE_IMAGE, piece.header.agent, PROF_LOSS_LIMIT, !image,
                       "the code object's file could no longer be read");
    free(image);
}

/* A kernel runs only the code of its own object, so no other is marked. NULL if that is unknown. */
static const struct marker *marker_for(struct tracer *tracer, const struct prof_hsa_kernel *kernel)
{
    prof_hsa_executables_lock();
    const struct prof_hsa_code_object *object = prof_hsa_executables_find(kernel->descriptor);
    struct marker *marker =
        object ? prof_keyed_obtain(&tracer->markers, object->info.id, sizeof *marker) : NULL;
    if (marker && !marker->is_made) {
        const struct aql_code_object loaded = {object->info.id, object->info.load_delta,
                                               object->info.load_bytes, tracer->gpu->handle,
                                               AQL_LOADED_BEFORE_TRACE};
        marker->is_made =
            prof_aql.att.create_marker(&marker->packet, &marker->handle, loaded, prof_aql_allocate,
                                       prof_aql_free, (void *)tracer->gpu) == HSA_SUCCESS;
    }
    const uint64_t starts = atomic_load(&prof_hsa.starts);
    if (marker && marker->image_start != starts) {
        marker->image_start = starts;
        emit_image(object);
    }
    prof_hsa_executables_unlock();
    return marker && marker->is_made ? marker : NULL;
}

/* The buffer takes much of a GPU's memory, so only a GPU that is used gets one. */
static struct tracer *tracer_of(const struct prof_hsa_agent *gpu)
{
    const size_t number = prof_hsa_agent_number(gpu);
    if (of_agent[number].was_tried)
        return of_agent[number].tracer;
    of_agent[number].was_tried = true;
    struct prof_source_status status = {.state = PROF_SOURCE_AVAILABLE};
    if (prof_aql_can_read_device(gpu, &status) && prof_aql_can_take_agents(&status))
        of_agent[number].tracer = create(gpu, &status);
    if (!of_agent[number].tracer)
        prof_source_report(PROF_HSA_TRACE_SOURCE, &status);
    return of_agent[number].tracer;
}

void prof_hsa_thread_trace_measure(const struct prof_hsa_agent *gpu, struct prof_hsa_kernel *kernel,
                                   struct prof_hsa_measurement *measurement)
{
    pthread_mutex_lock(&mutex);
    /* A trace is large, so unless dispatches are chosen by number, a kernel gets one. */
    const bool is_chosen = wanted && (wanted->has_ranges || kernel->traced_in != generation);
    struct tracer *tracer = is_chosen ? tracer_of(gpu) : NULL;
    if (tracer) {
        kernel->traced_in = generation;
        atomic_fetch_add(&tracer->instrument.references, 1);
        *measurement =
            (struct prof_hsa_measurement){&tracer->instrument, .before_count = 1, .after_count = 1,
                                          .before = {prof_aql_finish_packet(tracer->packets.start)},
                                          .after = {prof_aql_finish_packet(tracer->packets.stop)}};
        const struct marker *marker = marker_for(tracer, kernel);
        if (marker)
            measurement->before[measurement->before_count++] =
                prof_aql_finish_packet(marker->packet);
    }
    pthread_mutex_unlock(&mutex);
}

static void probe(const struct prof_hsa_agents *agents, struct prof_source_status *status)
{
    (void)agents;
    prof_aql_judge(prof_aql.att.create != NULL, "ROCm 7.0", status);
}

static void start(const struct prof_gpu_options *options, struct prof_source_status *status)
{
    probe(&prof_hsa_agents, status);
    if (status->state != PROF_SOURCE_AVAILABLE ||
        !prof_hsa_serializer_start(options->timeout_ns, status))
        return;
    pthread_mutex_lock(&mutex);
    wanted = options;
    generation++;
    pthread_mutex_unlock(&mutex);
}

static void stop(void)
{
    pthread_mutex_lock(&mutex);
    wanted = NULL;
    for (size_t i = 0; i < prof_hsa_agents.count; i++)
        if (of_agent[i].tracer)
            prof_hsa_instrument_release(&of_agent[i].tracer->instrument);
    memset(of_agent, 0, sizeof of_agent);
    pthread_mutex_unlock(&mutex);
    prof_hsa_serializer_stop();
}

const struct prof_hsa_feature prof_hsa_thread_trace = {
    PROF_HSA_TRACE_SOURCE, "gpu-thread-trace", prof_aql_load, probe, start, .stop = stop};
