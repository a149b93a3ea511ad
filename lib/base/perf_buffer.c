#include "base/perf_buffer.h"

#include "base/file.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MOST_LOCKED (UINT64_C(512) << 20)
/* What the kernel's perf_event_mlock_kb gives each user by default, besides RLIMIT_MEMLOCK. */
#define ALLOWANCE_PER_CPU (UINT64_C(512) << 10)

/* There follow the path, and at the very end the time. */
struct raw_mapping {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t start, size, file_offset;
    uint32_t major, minor;
    uint64_t inode, inode_generation;
    uint32_t protection, flags;
};

static _Atomic uint64_t mapped_bytes;

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

int prof_perf_open_software_event(struct perf_event_attr attributes, uint32_t tid)
{
    attributes.type = PERF_TYPE_SOFTWARE;
    attributes.size = sizeof attributes;
    attributes.exclude_hv = 1;
    attributes.sample_id_all = 1;
    attributes.use_clockid = 1;
    attributes.clockid = CLOCK_MONOTONIC;
    long descriptor =
        syscall(SYS_perf_event_open, &attributes, (pid_t)tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    return descriptor < 0 ? -errno : (int)descriptor;
}

bool prof_perf_buffer_map(int descriptor, uint64_t size, uint64_t smallest_size,
                          struct prof_perf_buffer *buffer)
{
    size = size > page_size() ? size : page_size();
    for (; size >= smallest_size && size >= page_size(); size /= 2) {
        uint8_t *memory =
            mmap(NULL, page_size() + size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        if (memory == MAP_FAILED)
            continue;
        *buffer = (struct prof_perf_buffer){(void *)memory, memory + page_size(), size};
        mapped_bytes += page_size() + size;
        return true;
    }
    return false;
}

void prof_perf_buffer_unmap(const struct prof_perf_buffer *buffer)
{
    munmap(buffer->control, page_size() + buffer->size);
    mapped_bytes -= page_size() + buffer->size;
}

uint64_t prof_perf_lockable_bytes(uint32_t ranks)
{
    struct rlimit limit;
    uint64_t allowed = MOST_LOCKED;
    if (geteuid() != 0 && getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur < MOST_LOCKED)
        allowed = limit.rlim_cur + ALLOWANCE_PER_CPU * prof_online_cpus() / ranks;
    uint64_t mapped = mapped_bytes;
    return allowed > mapped ? allowed - mapped : 0;
}

void prof_perf_buffers_forget(void)
{
    mapped_bytes = 0;
}

bool prof_perf_read_mapping(const struct prof_perf_buffer *buffer, uint64_t position,
                            struct prof_perf_mapping *mapping)
{
    struct raw_mapping raw;
    prof_buffer_read(buffer, position, &raw, sizeof raw);
    size_t length = raw.header.size - sizeof raw - sizeof(uint64_t);
    if (length >= sizeof mapping->path)
        return false;
    prof_buffer_read(buffer, position + sizeof raw, mapping->path, length);
    mapping->path[length] = '\0';
    mapping->start = raw.start;
    mapping->size = raw.size;
    mapping->file_offset = raw.file_offset;
    mapping->inode = raw.inode;
    mapping->time_ns = prof_buffer_word(buffer, position + sizeof raw + length);
    return true;
}
