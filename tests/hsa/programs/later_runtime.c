#include "later_runtime.h"

#include "sources/hsa/runtime/abi.h"

#include <stdlib.h>
#include <string.h>

enum {
    CORE_QUEUE_CREATE = 7,
    AMD_UNIT_MASK = 10,
    AMD_COPY = 15,
    SLOTS_OF_5_2 = 48,
    SLOTS_OF_10 = 91,
    MOST_SLOTS = 100,
    INVALID_PACKET = 1,
    INVALID_ARGUMENT = 0x1001,
    MOST_QUEUES = 64
};

struct later_runtime later_runtime;

static struct hsa_table *own_table;
static hsa_queue_create_fn *create_queue;
static hsa_queue_create_fn *create_intercepted;
static hsa_amd_queue_intercept_register_fn *add_interceptor;
static hsa_amd_memory_async_copy_fn *copy;

static struct batcher {
    struct hsa_queue *queue;
    hsa_packet_handler *handler;
    void *data;
    union hsa_packet *packets;
    uint64_t count;
} batchers[MOST_QUEUES];

static bool has_word(const char *word)
{
    const char *words = getenv(LATER_RUNTIME);
    return words && strstr(words, word);
}

static unsigned type_of(const union hsa_packet *packet)
{
    return __atomic_load_n(&packet->any.header, __ATOMIC_ACQUIRE) & HSA_PACKET_TYPE_MASK;
}

/* Holds packets back while the next one is there already. */
static void gather(const union hsa_packet *packet, uint64_t count, uint64_t index, void *data,
                   hsa_packet_writer *write)
{
    struct batcher *batcher = data;
    const struct hsa_queue *queue = batcher->queue;
    const union hsa_packet *next = (union hsa_packet *)queue->ring + (index + 1) % queue->size;
    if (count != 1)
        abort();
    batcher->packets[batcher->count++] = *packet;
    if (batcher->count < queue->size && type_of(next) != INVALID_PACKET)
        return;
    if (batcher->count > __atomic_load_n(&later_runtime.largest_batch, __ATOMIC_RELAXED))
        __atomic_store_n(&later_runtime.largest_batch, batcher->count, __ATOMIC_RELAXED);
    batcher->handler(batcher->packets, batcher->count, index + 1 - batcher->count, batcher->data,
                     write);
    batcher->count = 0;
}

/* The simulated device knows neither of the later packets. The interceptor before this one is done
 * with its array. */
static void translate(const union hsa_packet *packets, uint64_t count, uint64_t index, void *data,
                      hsa_packet_writer *write)
{
    (void)index;
    (void)data;
    for (union hsa_packet *packet = (union hsa_packet *)packets; packet < packets + count;
         packet++) {
        if (type_of(packet) != HSA_PACKET_VENDOR)
            continue;
        if (packet->clustered.format == HSA_VENDOR_FORMAT_DISPATCH)
            packet->any.header |= HSA_PACKET_DISPATCH;
        else if (packet->clustered.format == LATER_UNKNOWN_FORMAT)
            packet->any.header |= HSA_PACKET_BARRIER_AND;
    }
    write(packets, count);
}

static hsa_status add_batched(struct hsa_queue *queue, hsa_packet_handler *handler, void *data)
{
    static unsigned count;
    struct batcher *batcher = &batchers[__atomic_fetch_add(&count, 1, __ATOMIC_RELAXED)];
    if (batcher >= batchers + MOST_QUEUES)
        abort();
    *batcher =
        (struct batcher){queue, handler, data, calloc(queue->size, sizeof(union hsa_packet)), 0};
    hsa_status status = add_interceptor(queue, translate, NULL);
    return status ? status : add_interceptor(queue, gather, batcher);
}

static hsa_status count_intercepted(hsa_handle agent, uint32_t size, uint32_t type,
                                    hsa_any_function *on_error, void *data, uint32_t private_bytes,
                                    uint32_t group_bytes, struct hsa_queue **queue)
{
    __atomic_fetch_add(&later_runtime.intercepted_queues, 1, __ATOMIC_RELAXED);
    return create_intercepted(agent, size, type, on_error, data, private_bytes, group_bytes, queue);
}

static void watch(const union hsa_packet *packets, uint64_t count, uint64_t index, void *data,
                  hsa_packet_writer *write)
{
    (void)index;
    (void)data;
    for (uint64_t i = 0; i < count; i++)
        later_runtime.dispatches_seen += type_of(&packets[i]) == HSA_PACKET_DISPATCH;
    write(packets, count);
}

static hsa_status create_watched(hsa_handle agent, uint32_t size, uint32_t type,
                                 hsa_any_function *on_error, void *data, uint32_t private_bytes,
                                 uint32_t group_bytes, struct hsa_queue **queue)
{
    hsa_status status =
        create_intercepted(agent, size, type, on_error, data, private_bytes, group_bytes, queue);
    return status ? status : add_interceptor(*queue, watch, NULL);
}

/* A compute queue stands in for that of a DMA engine. */
static hsa_status create_described(hsa_handle agent, struct hsa_queue_descriptor *descriptors,
                                   uint32_t count)
{
    hsa_status first_error = HSA_SUCCESS;
    for (struct hsa_queue_descriptor *wanted = descriptors; wanted < descriptors + count;
         wanted++) {
        wanted->queue = NULL;
        hsa_status status = wanted->bytes % sizeof(union hsa_packet) || wanted->reserved[0]
                                ? INVALID_ARGUMENT
                                : create_queue(agent, wanted->bytes / sizeof(union hsa_packet),
                                               HSA_QUEUE_MULTI, NULL, NULL, 0, 0, &wanted->queue);
        first_error = first_error ? first_error : status;
    }
    return first_error;
}

static hsa_status set_priority(struct hsa_queue *queue, uint32_t priority)
{
    (void)queue;
    later_runtime.priority = priority;
    return HSA_SUCCESS;
}

static hsa_status set_unit_mask(const struct hsa_queue *queue, uint32_t bits, const uint32_t *mask)
{
    (void)queue;
    later_runtime.unit_mask = bits == 32 ? *mask : 0;
    return HSA_SUCCESS;
}

/* The device makes only an operation's last copy. The others are made here, ahead of it. */
static hsa_status copy_operation(const struct hsa_copy_operation *given, uint32_t wait_count,
                                 const hsa_handle *waits)
{
    if (!given->entry_count)
        return copy(given->to, given->to_agent, given->from, given->from_agent, given->bytes,
                    wait_count, waits, given->completion);
    const bool is_broadcast = given->type == HSA_COPY_BROADCAST;
    for (size_t i = 0;; i++) {
        const void *from = is_broadcast ? given->from : given->from_list[i];
        const size_t bytes = is_broadcast ? given->bytes : given->byte_list[i];
        if (i + 1 == given->entry_count)
            return copy(given->to_list[i], given->to_agents[i], from, given->from_agent, bytes,
                        wait_count, waits, given->completion);
        memcpy(given->to_list[i], from, bytes);
    }
}

static hsa_status copy_batch(const struct hsa_copy_operation *batch, uint32_t count,
                             uint32_t wait_count, const hsa_handle *waits)
{
    hsa_status status = batch && count ? HSA_SUCCESS : INVALID_ARGUMENT;
    for (uint32_t i = 0; i < count && !status; i++)
        status = batch[i].from ? HSA_SUCCESS : INVALID_ARGUMENT;
    for (uint32_t i = 0; i < count && !status; i++)
        status = copy_operation(&batch[i], wait_count, waits);
    return status;
}

/* The runtime's exported functions go on calling through its own table. */
static void finish(void)
{
    memcpy(own_table->slots, later_runtime.amd_slots, own_table->version.size - sizeof *own_table);
}

static void lengthen(struct hsa_root_table *root, size_t slots, size_t first_of_interception)
{
    static uint64_t storage[2 + MOST_SLOTS];
    struct hsa_table *table = (struct hsa_table *)storage;
    for (size_t i = 0; i < slots; i++)
        table->slots[i] = abort;
    memcpy(table, own_table, own_table->version.size);
    table->version.size = (uint32_t)(sizeof *table + slots * sizeof *table->slots);
    table->slots[LATER_SLOT_BATCH_COPY] = (hsa_any_function *)copy_batch;
    table->slots[LATER_SLOT_QUEUE_CREATE] = (hsa_any_function *)create_described;
    table->slots[first_of_interception + 2] = (hsa_any_function *)set_priority;
    table->slots[AMD_UNIT_MASK] = (hsa_any_function *)set_unit_mask;
    root->amd = table;
    later_runtime.amd_slots = table->slots;
}

/* NOLINTBEGIN(readability-identifier-naming): the runtime looks for this name */
bool OnLoad(struct hsa_root_table *root);
bool OnLoad(struct hsa_root_table *root)
{
    own_table = root->amd;
    const bool is_5_2 =
        own_table->version.size == sizeof *own_table + SLOTS_OF_5_2 * sizeof(void *);
    const size_t first_of_interception = is_5_2 ? 35 : 37;
    hsa_any_function **interception = &own_table->slots[first_of_interception];
    create_queue = (hsa_queue_create_fn *)root->core->slots[CORE_QUEUE_CREATE];
    create_intercepted = (hsa_queue_create_fn *)interception[0];
    add_interceptor = (hsa_amd_queue_intercept_register_fn *)interception[1];
    copy = (hsa_amd_memory_async_copy_fn *)own_table->slots[AMD_COPY];
    later_runtime = (struct later_runtime){.finish = finish,
                                           .bare_queue_create = (hsa_any_function *)create_queue};

    interception[0] = (hsa_any_function *)count_intercepted;
    if (has_word("batches"))
        interception[1] = (hsa_any_function *)add_batched;
    if (has_word("intercepts"))
        root->core->slots[CORE_QUEUE_CREATE] = (hsa_any_function *)create_watched;
    if (has_word("tables") || has_word("future"))
        lengthen(root, has_word("future") ? MOST_SLOTS : SLOTS_OF_10, first_of_interception);
    return true;
}
/* NOLINTEND(readability-identifier-naming) */
