#include "sources/cuda/pc/pc_sampling.h"

#include "sources/cuda/devices.h"
#include "sources/cuda/pc/sampler.h"
#include "sources/cuda/problems.h"

#include <stdlib.h>

#define DEFAULT_INTERVAL_NS 20000

struct attachment {
    struct attachment *next;
    CUcontext context;
    struct prof_cuda_sampler *sampler; /* NULL if the context cannot be sampled */
};

static struct sampling {
    pthread_mutex_t mutex;
    _Atomic bool is_on;
    _Atomic bool is_serialized;
    struct prof_gpu_options options; /* only the interval */
    struct attachment *attachments;
} sampling;

/* Spares a launch the mutex, which is held while samples are emitted. */
static _Atomic(CUcontext) last_attached;

void prof_cuda_pc_sampling_start(const struct prof_gpu_options *options)
{
    if (options->pc_method == PROF_PC_HOST_TRAP)
        prof_cuda_problem(PROF_SOURCE_DEGRADED,
                          "NVIDIA GPUs have no host-trap sampling, so it is stochastic",
                          "set gpu-pc-sample to on");
    pthread_mutex_lock(&sampling.mutex);
    sampling.options.pc_interval_ns = options->pc_interval_ns;
    sampling.options.pc_interval_cycles = options->pc_interval_cycles;
    sampling.is_serialized = options->may_serialize;
    sampling.is_on = true;
    pthread_mutex_unlock(&sampling.mutex);
}

bool prof_cuda_pc_sampling_is_on(void)
{
    return sampling.is_on;
}

static struct attachment **find(CUcontext context)
{
    struct attachment **link = &sampling.attachments;
    while (*link && (*link)->context != context)
        link = &(*link)->next;
    return link;
}

static struct attachment *create_attachment(CUcontext context)
{
    struct attachment *attachment = calloc(1, sizeof *attachment);
    if (!attachment)
        return NULL;
    uint32_t device = prof_cuda_device_of(context);
    uint64_t cycles = prof_gpu_pc_interval(&sampling.options, &prof_cuda_pc_config,
                                           prof_cuda_clock_mhz(device), DEFAULT_INTERVAL_NS);
    attachment->context = context;
    attachment->sampler =
        prof_cuda_sampler_create(context, prof_cuda_agent(device), cycles, sampling.is_serialized);
    return attachment;
}

void prof_cuda_pc_sampling_attach(CUcontext context)
{
    if (!sampling.is_on || !context || context == last_attached)
        return;
    pthread_mutex_lock(&sampling.mutex);
    struct attachment **link = find(context);
    if (!*link && sampling.is_on)
        *link = create_attachment(context);
    last_attached = *link ? context : NULL;
    pthread_mutex_unlock(&sampling.mutex);
}

static struct prof_cuda_sampler *sampler_of(CUcontext context)
{
    const struct attachment *attachment = *find(context);
    return attachment ? attachment->sampler : NULL;
}

void prof_cuda_pc_sampling_begin_launch(CUcontext context, const struct prof_cuda_origin *origin)
{
    if (!sampling.is_serialized)
        return;
    pthread_mutex_lock(&sampling.mutex);
    struct prof_cuda_sampler *sampler = sampler_of(context);
    if (sampler)
        prof_cuda_sampler_expect(sampler, origin);
    pthread_mutex_unlock(&sampling.mutex);
}

/* CUPTI has waited for the kernel, and wants its samples taken before the next one runs. */
void prof_cuda_pc_sampling_end_launch(CUcontext context)
{
    if (!sampling.is_serialized)
        return;
    pthread_mutex_lock(&sampling.mutex);
    struct prof_cuda_sampler *sampler = sampler_of(context);
    if (sampler)
        prof_cuda_sampler_fetch(sampler);
    pthread_mutex_unlock(&sampling.mutex);
}

static void remove_attachment(struct attachment **link)
{
    struct attachment *attachment = *link;
    *link = attachment->next;
    last_attached = NULL;
    prof_cuda_sampler_destroy(attachment->sampler);
    free(attachment);
}

void prof_cuda_pc_sampling_detach(CUcontext context)
{
    pthread_mutex_lock(&sampling.mutex);
    struct attachment **link = find(context);
    if (*link)
        remove_attachment(link);
    pthread_mutex_unlock(&sampling.mutex);
}

void prof_cuda_pc_sampling_fetch(void)
{
    pthread_mutex_lock(&sampling.mutex);
    for (struct attachment *each = sampling.attachments; each; each = each->next)
        if (each->sampler)
            prof_cuda_sampler_fetch(each->sampler);
    pthread_mutex_unlock(&sampling.mutex);
}

void prof_cuda_pc_sampling_stop(void)
{
    pthread_mutex_lock(&sampling.mutex);
    sampling.is_on = false;
    sampling.is_serialized = false;
    while (sampling.attachments)
        remove_attachment(&sampling.attachments);
    pthread_mutex_unlock(&sampling.mutex);
}

void prof_cuda_pc_sampling_forget(void)
{
    sampling = (struct sampling){0};
    last_attached = NULL;
}
