// The floor: an HSA tool that reads each dispatch's times and keeps nothing. It swaps in a pooled
// signal, and learns of the end in one of two ways:
// - from an asynchronous handler, as the runtime means tools to;
// - with BARE_INTERCEPT_POLLS set, by looking at the oldest signals during later launches. That
//   spares the interrupts, and is about the least that any tool can do.
#define AMD_INTERNAL_BUILD
#include <hsa/hsa_api_trace.h>

#include <atomic>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <vector>

namespace
{

struct tapped_queue;

struct flight {
    tapped_queue *queue;
    hsa_signal_t signal;
    hsa_signal_t programs_signal;
};

struct tapped_queue {
    hsa_agent_t agent{};
    std::mutex mutex;
    std::vector<flight *> idle;
    std::deque<flight *> polled;
    std::vector<hsa_kernel_dispatch_packet_t> rewritten;
};

CoreApiTable core;
AmdExtTable amd;
bool polls;
std::vector<tapped_queue *> queues;
std::atomic<uint64_t> timed;

// Needs the queue's mutex.
void land(flight *landed)
{
    hsa_amd_profiling_dispatch_time_t time{};
    amd.hsa_amd_profiling_get_dispatch_time_fn(landed->queue->agent, landed->signal, &time);
    if (time.start != 0 && time.end >= time.start)
        timed.fetch_add(1, std::memory_order_relaxed);
    core.hsa_signal_silent_store_relaxed_fn(landed->signal, 1);
    landed->queue->idle.push_back(landed);
}

// Needs the queue's mutex.
void poll(tapped_queue &queue)
{
    while (!queue.polled.empty() &&
           core.hsa_signal_load_scacquire_fn(queue.polled.front()->signal) < 1) {
        land(queue.polled.front());
        queue.polled.pop_front();
    }
}

bool on_completion(hsa_signal_value_t /*value*/, void *data)
{
    auto *landed = static_cast<flight *>(data);
    if (landed->programs_signal.handle)
        core.hsa_signal_subtract_screlease_fn(landed->programs_signal, 1);
    std::lock_guard<std::mutex> guard(landed->queue->mutex);
    land(landed);
    return false;
}

flight *take_flight(tapped_queue &queue)
{
    std::lock_guard<std::mutex> guard(queue.mutex);
    poll(queue);
    if (queue.idle.empty()) {
        queue.idle.push_back(new flight{&queue, {}, {}});
        amd.hsa_amd_signal_create_fn(1, 0, nullptr, polls ? HSA_AMD_SIGNAL_AMD_GPU_ONLY : 0,
                                     &queue.idle.back()->signal);
    }
    flight *taken = queue.idle.back();
    queue.idle.pop_back();
    if (polls)
        queue.polled.push_back(taken);
    return taken;
}

void rewrite(tapped_queue &queue, hsa_kernel_dispatch_packet_t dispatch)
{
    hsa_signal_t programs_signal = dispatch.completion_signal;
    flight *taken = take_flight(queue);
    dispatch.completion_signal = taken->signal;
    queue.rewritten.push_back(dispatch);
    if (!polls) {
        taken->programs_signal = programs_signal;
        amd.hsa_amd_signal_async_handler_fn(taken->signal, HSA_SIGNAL_CONDITION_LT, 1,
                                            on_completion, taken);
    } else if (programs_signal.handle) {
        // A barrier has its header and signal in the same places.
        hsa_kernel_dispatch_packet_t barrier{};
        barrier.header = HSA_PACKET_TYPE_BARRIER_AND | 1 << HSA_PACKET_HEADER_BARRIER;
        barrier.completion_signal = programs_signal;
        queue.rewritten.push_back(barrier);
    }
}

// The workload sends nothing but dispatches.
void on_packet(const void *packets, uint64_t count, uint64_t /*index*/, void *data,
               hsa_amd_queue_intercept_packet_writer write)
{
    auto &queue = *static_cast<tapped_queue *>(data);
    queue.rewritten.clear();
    for (uint64_t i = 0; i < count; i++)
        rewrite(queue, static_cast<const hsa_kernel_dispatch_packet_t *>(packets)[i]);
    write(queue.rewritten.data(), queue.rewritten.size());
}

hsa_status_t create_queue(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                          void (*on_error)(hsa_status_t, hsa_queue_t *, void *), void *data,
                          uint32_t private_bytes, uint32_t group_bytes, hsa_queue_t **queue)
{
    hsa_status_t status = amd.hsa_amd_queue_intercept_create_fn(agent, size, type, on_error, data,
                                                                private_bytes, group_bytes, queue);
    if (status != HSA_STATUS_SUCCESS)
        return status;
    queues.push_back(new tapped_queue);
    queues.back()->agent = agent;
    amd.hsa_amd_profiling_set_profiler_enabled_fn(*queue, 1);
    return amd.hsa_amd_queue_intercept_register_fn(*queue, on_packet, queues.back());
}

} // namespace

extern "C" bool OnLoad(HsaApiTable *table, uint64_t /*version*/, uint64_t /*failed_count*/,
                       const char *const * /*failed_names*/)
{
    core = *table->core_;
    amd = *table->amd_ext_;
    polls = std::getenv("BARE_INTERCEPT_POLLS") != nullptr;
    table->core_->hsa_queue_create_fn = create_queue;
    return true;
}

extern "C" uint64_t bare_intercept_timed()
{
    for (tapped_queue *queue : queues) {
        std::lock_guard<std::mutex> guard(queue->mutex);
        poll(*queue);
    }
    return timed.load(std::memory_order_relaxed);
}

extern "C" void OnUnload()
{
    for (tapped_queue *queue : queues) {
        for (flight *idle : queue->idle) {
            core.hsa_signal_destroy_fn(idle->signal);
            delete idle;
        }
        delete queue;
    }
    queues.clear();
}
