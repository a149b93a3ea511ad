/* The task clock is the thread's CPU clock. Any other software event is a tally: the kernel writes
 * an empty record for each occurrence, so the position in the buffer is the count. A hardware event
 * is read from the CPU's register. Where one of those cannot be had, an isolated thread reads the
 * event's descriptor, which takes some microseconds more. */
#include "sources/counters/perf/thread_events.h"

#include "base/isolation.h"
#include "sources/threads/tasks.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_software(size_t event)
{
    return prof_perf_events[event].type == PERF_TYPE_SOFTWARE;
}

/* A tally has a page for records after the one that every event has. */
static size_t mapped_size(size_t event)
{
    return (is_software(event) ? 2 : 1) * (size_t)sysconf(_SC_PAGESIZE);
}

/* Read-only, so the kernel overwrites old records and never stops for want of room. The call is raw
 * like all on this descriptor: ThreadSanitizer would see it used, but never closed. */
static const struct perf_event_mmap_page *map_page(size_t event, struct prof_perf_file file)
{
    long address =
        syscall(SYS_mmap, NULL, mapped_size(event), PROT_READ, MAP_SHARED, file.descriptor, 0L);
    return address == -1 ? NULL : (const void *)address;
}

/* The mapping keeps the event alive. */
static const struct perf_event_mmap_page *open_tally(size_t event, pid_t tid)
{
    struct prof_perf_file file;
    if (prof_perf_open_tally(event, tid, &file) != 0)
        return NULL;
    const struct perf_event_mmap_page *page = map_page(event, file);
    prof_perf_close(file);
    return page;
}

struct opening {
    struct prof_thread_events *events;
    pid_t tid;
    int error;
};

static void open_all(void *argument)
{
    struct opening *opening = argument;
    struct prof_thread_events *own = opening->events;
    uint8_t group[PROF_PERF_EVENT_COUNT] = {0};
    size_t group_size = 0;
    for (size_t i = 0; i < own->count; i++) {
        uint8_t event = own->events[i];
        if (event == PROF_PERF_TASK_CLOCK ||
            (is_software(event) && (own->pages[i] = open_tally(event, opening->tid))))
            continue;
        own->places[group_size] = (uint8_t)i;
        group[group_size++] = event;
    }
    opening->error = prof_perf_open_group(group, group_size, opening->tid, own->files);
    own->file_count = opening->error ? 0 : group_size;
    for (size_t i = 0; i < own->file_count; i++)
        if (!is_software(group[i]))
            own->pages[own->places[i]] = map_page(group[i], own->files[i]);
}

int prof_thread_events_open(struct prof_thread_events *events, uint32_t wanted)
{
    *events = (struct prof_thread_events){0};
    for (unsigned event = 0; event < PROF_PERF_EVENT_COUNT; event++)
        if (wanted >> event & 1)
            events->events[events->count++] = (uint8_t)event;
    struct opening opening = {.events = events, .tid = (pid_t)prof_own_tid()};
    prof_run_isolated(open_all, &opening);
    if (opening.error)
        prof_thread_events_close(events);
    return opening.error;
}

static void close_files(void *argument)
{
    struct prof_thread_events *events = argument;
    while (events->file_count)
        prof_perf_close(events->files[--events->file_count]);
}

void prof_thread_events_close(struct prof_thread_events *events)
{
    for (size_t i = 0; i < events->count; i++)
        if (events->pages[i])
            munmap((void *)events->pages[i], mapped_size(events->events[i]));
    events->count = 0;
    if (events->file_count)
        prof_run_isolated(close_files, events);
}

bool prof_perf_read_page(const volatile struct perf_event_mmap_page *page,
                         uint64_t (*read_register)(uint32_t number), struct prof_perf_count *count)
{
    /* The kernel changes the page only on this CPU, between two of our instructions, and counts
     * that in `lock`. So volatile accesses are order enough. */
    uint32_t version;
    do {
        version = page->lock;
        uint32_t index = page->index;
        unsigned unused_bits = (64U - page->pmc_width) % 64;
        *count = (struct prof_perf_count){(uint64_t)page->offset, page->time_enabled,
                                          page->time_running};
        if (!page->cap_user_rdpmc || !index || count->enabled_ns != count->running_ns)
            return false;
        /* The register counts up to zero, so it is a signed number of that width. */
        count->value +=
            (uint64_t)((int64_t)(read_register(index - 1) << unused_bits) >> unused_bits);
    } while (page->lock != version);
    return true;
}

#if defined(__x86_64__)

static uint64_t read_pmc(uint32_t number)
{
    uint32_t low;
    uint32_t high;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(number) : "memory");
    return (uint64_t)high << 32 | low;
}

static bool read_hardware(const struct perf_event_mmap_page *page, struct prof_perf_count *count)
{
    return prof_perf_read_page(page, read_pmc, count);
}

#else

static bool read_hardware(const struct perf_event_mmap_page *page, struct prof_perf_count *count)
{
    (void)page;
    (void)count;
    return false;
}

#endif

static bool read_in_place(size_t event, const struct perf_event_mmap_page *page,
                          struct prof_perf_count *count)
{
    *count = (struct prof_perf_count){0};
    if (event == PROF_PERF_TASK_CLOCK)
        count->value = prof_thread_cpu_ns();
    else if (page && is_software(event))
        /* Relaxed: no record is read. */
        count->value =
            __atomic_load_n(&page->data_head, __ATOMIC_RELAXED) / sizeof(struct perf_event_header);
    else
        return page && read_hardware(page, count);
    return true;
}

struct group_reading {
    const struct prof_thread_events *events;
    struct prof_perf_count *counts;
    bool is_valid;
};

static void read_group(void *argument)
{
    struct group_reading *reading = argument;
    const struct prof_thread_events *events = reading->events;
    struct prof_perf_count counts[PROF_PERF_EVENT_COUNT];
    reading->is_valid = prof_perf_read_group(events->files[0], events->file_count, counts);
    for (size_t i = 0; reading->is_valid && i < events->file_count; i++)
        reading->counts[events->places[i]] = counts[i];
}

bool prof_thread_events_read(const struct prof_thread_events *events,
                             struct prof_perf_count *counts)
{
    struct group_reading reading = {.events = events, .counts = counts, .is_valid = true};
    for (size_t i = 0; i < events->count; i++)
        reading.is_valid &= read_in_place(events->events[i], events->pages[i], &counts[i]);
    if (!reading.is_valid)
        prof_run_isolated(read_group, &reading);
    return reading.is_valid;
}
