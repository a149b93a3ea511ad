/* The runtime's ways to make a queue, and which of those queues are intercepted. */
#include "sources/hsa/operations/gaps.h"
#include "sources/hsa/operations/queues.h"

struct request {
    const struct prof_hsa_agent *agent;
    uint32_t size;
    uint32_t type;
    hsa_any_function *on_error;
    void *data;
    uint32_t private_bytes;
    uint32_t group_bytes;
};

/* A GPU has one cooperative queue, which the runtime gives to all who ask. Its ring can have only
 * one interceptor, which would destroy it with itself. So that one is shared too, and kept. */
static struct cooperative {
    _Atomic(struct hsa_queue *) intercepted;
    bool was_given_bare;
} cooperative[PROF_HSA_MAX_AGENTS];
static pthread_mutex_t cooperative_mutex = PTHREAD_MUTEX_INITIALIZER;

static bool intercepts(void)
{
    return atomic_load(&prof_hsa.is_asked_for) || prof_hsa.passes_packets_unharmed;
}

static hsa_status create_by(hsa_queue_create_fn *create, const struct request *request,
                            struct hsa_queue **handle)
{
    return create(request->agent->handle, request->size, request->type, request->on_error,
                  request->data, request->private_bytes, request->group_bytes, handle);
}

static bool intercept_by(hsa_queue_create_fn *create, const struct request *request,
                         struct hsa_queue **handle)
{
    if (create_by(create, request, handle) != HSA_SUCCESS)
        return false;
    if (prof_hsa_queue_intercept(*handle, request->agent))
        return true;
    HSA(queue_destroy)(*handle);
    return false;
}

/* A tool that came earlier must see the queue. If it intercepts that, prof joins it. */
static bool join_other_tool(const struct request *request, struct hsa_queue **handle)
{
    if (!prof_hsa.has_other_tool || !intercept_by(HSA(queue_create), request, handle))
        return false;
    prof_hsa_gap_add_queue(*handle, PROF_HSA_OTHER_INTERCEPTOR);
    return true;
}

static bool share_cooperative(const struct request *request, struct hsa_queue **handle)
{
    struct cooperative *shared = &cooperative[prof_hsa_agent_number(request->agent)];
    pthread_mutex_lock(&cooperative_mutex);
    struct hsa_queue *queue = atomic_load(&shared->intercepted);
    if (!queue && !shared->was_given_bare && atomic_load(&prof_hsa.is_asked_for) &&
        create_by(HSA(amd_queue_intercept_create), request, &queue) == HSA_SUCCESS) {
        atomic_store(&shared->intercepted, queue);
        if (!prof_hsa_queue_intercept(queue, request->agent))
            prof_hsa_gap_add_queue(queue, PROF_HSA_UNINTERCEPTED_QUEUE);
    }
    shared->was_given_bare = !queue;
    pthread_mutex_unlock(&cooperative_mutex);
    *handle = queue;
    return queue != NULL;
}

static bool create_intercepted(const struct request *request, struct hsa_queue **handle)
{
    if (intercepts() && join_other_tool(request, handle))
        return true;
    if (request->type == HSA_QUEUE_COOPERATIVE)
        return share_cooperative(request, handle);
    return intercepts() && intercept_by(HSA(amd_queue_intercept_create), request, handle);
}

static void note_bare(const struct hsa_queue *handle)
{
    prof_hsa_gap_add_queue(handle, atomic_load(&prof_hsa.is_asked_for)
                                       ? PROF_HSA_UNINTERCEPTED_QUEUE
                                       : PROF_HSA_EARLY_QUEUE);
}

static const struct prof_hsa_agent *gpu_of(hsa_handle handle)
{
    const struct prof_hsa_agent *agent = prof_hsa_find_agent(handle);
    return agent && agent->is_gpu ? agent : NULL;
}

static hsa_status create_queue(hsa_handle agent, uint32_t size, uint32_t type,
                               hsa_any_function *on_error, void *data, uint32_t private_bytes,
                               uint32_t group_bytes, struct hsa_queue **handle)
{
    const struct request request = {gpu_of(agent), size,          type,       on_error,
                                    data,          private_bytes, group_bytes};
    if (request.agent && handle && create_intercepted(&request, handle))
        return HSA_SUCCESS;
    hsa_status status =
        HSA(queue_create)(agent, size, type, on_error, data, private_bytes, group_bytes, handle);
    if (request.agent && handle && status == HSA_SUCCESS)
        note_bare(*handle);
    return status;
}

static hsa_status destroy_queue(struct hsa_queue *handle)
{
    for (size_t i = 0; handle && i < prof_hsa_agents.count; i++)
        if (atomic_load(&cooperative[i].intercepted) == handle)
            return HSA_SUCCESS;
    prof_hsa_gap_remove_queue(handle);
    return prof_hsa_queue_destroy(handle);
}

/* Whether it asks for nothing that an intercepted queue lacks, but for where its ring lies. What is
 * malformed goes to the runtime, for its error. */
static bool is_plain_compute(const struct hsa_queue_descriptor *wanted)
{
    static const struct hsa_queue_descriptor zero;
    return wanted->engine == HSA_QUEUE_ENGINE_COMPUTE &&
           !(wanted->flags & ~HSA_QUEUE_PLACEMENT_FLAGS) &&
           wanted->bytes % sizeof(union hsa_packet) == 0 &&
           wanted->priority <= HSA_QUEUE_PRIORITY_HIGH && wanted->unit_mask_bits % 32 == 0 &&
           !wanted->unit_mask == !wanted->unit_mask_bits &&
           memcmp(wanted->reserved_header, zero.reserved_header, sizeof zero.reserved_header) ==
               0 &&
           memcmp(wanted->reserved, zero.reserved, sizeof zero.reserved) == 0;
}

static bool intercept_described(const struct prof_hsa_agent *gpu,
                                struct hsa_queue_descriptor *wanted)
{
    const struct request request = {.agent = gpu,
                                    .size = wanted->bytes / sizeof(union hsa_packet),
                                    .type = wanted->type,
                                    .on_error = wanted->on_error,
                                    .data = wanted->data,
                                    .private_bytes = wanted->private_bytes,
                                    .group_bytes = UINT32_MAX};
    if (!is_plain_compute(wanted) || !create_intercepted(&request, &wanted->queue))
        return false;
    hsa_status status = HSA_SUCCESS;
    if (wanted->priority != HSA_QUEUE_PRIORITY_NORMAL)
        status = HSA(amd_queue_set_priority)(wanted->queue, wanted->priority);
    if (status == HSA_SUCCESS && wanted->unit_mask)
        status =
            HSA(amd_queue_cu_set_mask)(wanted->queue, wanted->unit_mask_bits, wanted->unit_mask);
    if (status == HSA_SUCCESS || status == HSA_UNIT_MASK_REDUCED)
        return true;
    destroy_queue(wanted->queue);
    return false;
}

static hsa_status create_described(hsa_handle agent, struct hsa_queue_descriptor *descriptors,
                                   uint32_t count)
{
    const struct prof_hsa_agent *gpu = gpu_of(agent);
    if (!gpu || !descriptors || !count)
        return HSA(amd_queue_create)(agent, descriptors, count);
    hsa_status first_error = HSA_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        struct hsa_queue_descriptor *wanted = &descriptors[i];
        /* Another version may have another size, so the rest cannot even be walked. */
        const bool is_known = wanted->version == HSA_QUEUE_DESCRIPTOR_VERSION;
        if (is_known && intercept_described(gpu, wanted))
            continue;
        hsa_status status = HSA(amd_queue_create)(agent, wanted, is_known ? 1 : count - i);
        first_error = first_error ? first_error : status;
        if (status == HSA_SUCCESS && !is_known)
            prof_hsa_gap_note(PROF_HSA_UNINTERCEPTED_QUEUE);
        else if (status == HSA_SUCCESS && wanted->engine == HSA_QUEUE_ENGINE_DMA)
            prof_hsa_gap_add_queue(wanted->queue, PROF_HSA_DMA_QUEUE);
        else if (status == HSA_SUCCESS)
            note_bare(wanted->queue);
        if (!is_known)
            break;
    }
    return first_error;
}

/* ROCr 7 crashes if it shuts down while the cooperative queue is in use. Asking for that once more
 * gives the queue under the interceptor, through which both references can be given back. */
void prof_hsa_cooperative_queues_release(void)
{
    for (size_t i = 0; i < prof_hsa_agents.count; i++) {
        const struct hsa_queue *shared = atomic_exchange(&cooperative[i].intercepted, NULL);
        struct request request = {&prof_hsa_agents.at[i], shared ? shared->size : 0,
                                  .type = HSA_QUEUE_COOPERATIVE};
        struct hsa_queue *bare;
        if (shared && create_by(HSA(queue_create), &request, &bare) == HSA_SUCCESS) {
            HSA(queue_destroy)(bare);
            HSA(queue_destroy)(bare);
        }
    }
}

void prof_hsa_queue_creation_hook(void)
{
    memset(cooperative, 0, sizeof cooperative);
    HSA_HOOK(queue_create, create_queue);
    HSA_HOOK(amd_queue_create, create_described);
    HSA_HOOK(queue_destroy, destroy_queue);
}
