#include "sources/counters/perf/perf_events.h"

#include "base/isolation.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EVENT(name, unit, description, type, config, is_in_kernel)           \
    {                                                                        \
        PROF_PERF_PREFIX name, unit, description, config, type, is_in_kernel \
    }
#define SOFTWARE(name, unit, description, config) \
    EVENT(name, unit, description, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config, false)
#define SCHEDULER(name, unit, description, config) \
    EVENT(name, unit, description, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config, true)
#define HARDWARE(name, unit, description, config) \
    EVENT(name, unit, description, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config, false)
#define CACHE_LOADS(name, description, cache, result)                      \
    EVENT(name, "loads", description, PERF_TYPE_HW_CACHE,                  \
          PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_READ << 8 | \
              PERF_COUNT_HW_CACHE_RESULT_##result << 16,                   \
          false)

/* Named as the perf command names them. */
const struct prof_perf_event prof_perf_events[PROF_PERF_EVENT_COUNT] = {
    [PROF_PERF_TASK_CLOCK] = SOFTWARE("task_clock", "ns", "Time on a CPU", TASK_CLOCK),
    SOFTWARE("page_faults", "faults", "Page faults in user space", PAGE_FAULTS),
    SOFTWARE("minor_faults", "faults", "Page faults served from memory", PAGE_FAULTS_MIN),
    SOFTWARE("major_faults", "faults", "Page faults that waited for a disk", PAGE_FAULTS_MAJ),
    SCHEDULER("context_switches", "switches", "Times a thread left its CPU", CONTEXT_SWITCHES),
    SCHEDULER("cpu_migrations", "migrations", "Moves to another CPU", CPU_MIGRATIONS),
    HARDWARE("cycles", "cycles", "CPU cycles in user space", CPU_CYCLES),
    HARDWARE("ref_cycles", "cycles", "Cycles at the nominal frequency", REF_CPU_CYCLES),
    HARDWARE("instructions", "instructions", "Instructions retired in user space", INSTRUCTIONS),
    HARDWARE("branches", "branches", "Branches retired", BRANCH_INSTRUCTIONS),
    HARDWARE("branch_misses", "branches", "Branches that were mispredicted", BRANCH_MISSES),
    HARDWARE("cache_references", "accesses", "Accesses to a cache, usually the last level",
             CACHE_REFERENCES),
    HARDWARE("cache_misses", "accesses", "Misses in a cache, usually the last level", CACHE_MISSES),
    HARDWARE("stalled_cycles_frontend", "cycles", "Cycles stalled before issue",
             STALLED_CYCLES_FRONTEND),
    HARDWARE("stalled_cycles_backend", "cycles", "Cycles stalled before retirement",
             STALLED_CYCLES_BACKEND),
    CACHE_LOADS("l1_dcache_loads", "Loads from the level 1 data cache", L1D, ACCESS),
    CACHE_LOADS("l1_dcache_load_misses", "Loads that missed the level 1 data cache", L1D, MISS),
    CACHE_LOADS("llc_loads", "Loads from the last-level cache", LL, ACCESS),
    CACHE_LOADS("llc_load_misses", "Loads that missed the last-level cache", LL, MISS),
    CACHE_LOADS("dtlb_load_misses", "Loads that missed the data TLB", DTLB, MISS),
};

static _Atomic uint64_t open_files;

static struct perf_event_attr attributes_of(size_t event)
{
    return (struct perf_event_attr){.size = sizeof(struct perf_event_attr),
                                    .type = prof_perf_events[event].type,
                                    .config = prof_perf_events[event].config,
                                    .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                   PERF_FORMAT_TOTAL_TIME_RUNNING,
                                    .exclude_kernel = !prof_perf_events[event].is_in_kernel,
                                    .exclude_hv = 1};
}

/* The descriptor, or a negative errno value. Never 0, 1 or 2, which a host may have closed. */
static int open_descriptor(struct perf_event_attr *attributes, pid_t tid, int leader)
{
    int descriptor =
        (int)syscall(SYS_perf_event_open, attributes, tid, -1, leader, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0)
        return errno > 0 ? -errno : -EIO;
    if (descriptor > STDERR_FILENO)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    syscall(SYS_close, descriptor);
    return moved < 0 ? -EMFILE : moved;
}

static int open_file(struct perf_event_attr *attributes, pid_t tid, int leader,
                     struct prof_perf_file *file)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &limit);
    bool has_room = atomic_fetch_add(&open_files, 1) < limit.rlim_cur / 4;
    int descriptor = has_room ? open_descriptor(attributes, tid, leader) : -EMFILE;
    if (descriptor < 0) {
        atomic_fetch_sub(&open_files, 1);
        return descriptor;
    }
    *file = (struct prof_perf_file){.descriptor = descriptor};
    ioctl(descriptor, PERF_EVENT_IOC_ID, &file->id);
    return 0;
}

int prof_perf_open_inherited(size_t event, pid_t tid, struct prof_perf_file *file)
{
    struct perf_event_attr attributes = attributes_of(event);
    attributes.inherit = 1;
#ifdef PERF_ATTR_SIZE_VER7
    /* Before Linux 5.13, child processes cannot be kept out of the count. */
    attributes.inherit_thread = 1;
    int error = open_file(&attributes, tid, -1, file);
    if (error != -EINVAL)
        return error;
    attributes.inherit_thread = 0;
#endif
    return open_file(&attributes, tid, -1, file);
}

int prof_perf_open_group(const uint8_t *events, size_t count, pid_t tid,
                         struct prof_perf_file *files)
{
    for (size_t i = 0; i < count; i++) {
        struct perf_event_attr attributes = attributes_of(events[i]);
        attributes.read_format |= PERF_FORMAT_GROUP;
        /* A member that joins a running group may not count until the thread is next scheduled. */
        attributes.disabled = i == 0;
        int error = open_file(&attributes, tid, i ? files[0].descriptor : -1, &files[i]);
        if (error) {
            while (i-- > 0)
                prof_perf_close(files[i]);
            return error;
        }
    }
    if (count)
        ioctl(files[0].descriptor, PERF_EVENT_IOC_ENABLE, 0);
    return 0;
}

int prof_perf_open_tally(size_t event, pid_t tid, struct prof_perf_file *file)
{
    struct perf_event_attr attributes = attributes_of(event);
    /* The kernel does not throttle a software event of this period. */
    attributes.sample_period = 1;
    return open_file(&attributes, tid, -1, file);
}

static bool is_still_ours(struct prof_perf_file file)
{
    uint64_t id = 0;
    return ioctl(file.descriptor, PERF_EVENT_IOC_ID, &id) == 0 && id == file.id;
}

static bool read_exactly(struct prof_perf_file file, void *data, size_t size)
{
    return is_still_ours(file) && syscall(SYS_read, file.descriptor, data, size) == (long)size;
}

bool prof_perf_read(struct prof_perf_file file, struct prof_perf_count *count)
{
    return read_exactly(file, count, sizeof *count);
}

bool prof_perf_read_group(struct prof_perf_file leader, size_t count,
                          struct prof_perf_count *counts)
{
    struct group {
        uint64_t count;
        uint64_t enabled_ns;
        uint64_t running_ns;
        uint64_t values[PROF_PERF_EVENT_COUNT];
    } group = {0};
    if (!read_exactly(leader, &group, offsetof(struct group, values) + count * sizeof(uint64_t)))
        return false;
    for (size_t i = 0; i < count; i++)
        counts[i] = (struct prof_perf_count){group.values[i], group.enabled_ns, group.running_ns};
    return true;
}

void prof_perf_close(struct prof_perf_file file)
{
    if (is_still_ours(file))
        syscall(SYS_close, file.descriptor);
    atomic_fetch_sub(&open_files, 1);
}

bool prof_perf_growth(struct prof_perf_count before, struct prof_perf_count after, uint64_t *growth)
{
    uint64_t enabled_ns = after.enabled_ns - before.enabled_ns;
    uint64_t running_ns = after.running_ns - before.running_ns;
    *growth = after.value - before.value;
    if (running_ns && running_ns < enabled_ns)
        *growth = (uint64_t)(__extension__((unsigned __int128)*growth * enabled_ns) / running_ns);
    return running_ns || !enabled_ns;
}

struct prof_obstacle prof_perf_explain(size_t event, int error)
{
    switch (-error) {
    case 0:
        return (struct prof_obstacle){0};
    case EACCES:
    case EPERM:
        if (prof_perf_events[event].is_in_kernel)
            return (struct prof_obstacle){
                "counting in the kernel is not permitted",
                "set kernel.perf_event_paranoid to 1 or less, or use process.*_switches"};
        return (struct prof_obstacle){
            "perf_event_open is not permitted",
            "set kernel.perf_event_paranoid to 2 or less, and allow the call in a container"};
    case ENOSYS:
        return (struct prof_obstacle){"this kernel has no perf events", NULL};
    case EMFILE:
    case ENFILE:
        return (struct prof_obstacle){"too few file descriptors are left for perf events",
                                      "raise ulimit -n, or choose fewer counters"};
    case ENOMEM:
        return (struct prof_obstacle){"there is no memory for perf events", NULL};
    default:
        return (struct prof_obstacle){"this CPU or virtual machine does not count it", NULL};
    }
}

struct trial {
    size_t event;
    int error;
};

static void try_event(void *argument)
{
    struct trial *trial = argument;
    struct perf_event_attr attributes = attributes_of(trial->event);
    attributes.disabled = 1;
    int descriptor = open_descriptor(&attributes, 0, -1);
    if (descriptor >= 0)
        syscall(SYS_close, descriptor);
    else
        trial->error = descriptor;
}

struct prof_obstacle prof_perf_try(size_t event)
{
    struct trial trial = {.event = event};
    prof_run_isolated(try_event, &trial);
    return prof_perf_explain(event, trial.error);
}
