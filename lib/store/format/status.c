#include "store/format/status.h"

#include "base/checksum.h"
#include "base/file.h"
#include "base/map.h"
#include "base/proc.h"
#include "base/sync.h"
#include "store/format/frame.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* A running session writes its status every second. This allows for caches, and for clocks
 * that differ either way. */
#define SILENCE_OF_THE_DEAD (90 * PROF_SECOND)
#define LONGEST_COMPLETION (2 * PROF_SECOND)

struct sector {
    struct prof_frame_header header;
    struct prof_status status;
};

static uint64_t our_pid_space(void)
{
    char boot[64];
    uint64_t space = prof_proc_pid_namespace(0);
    ssize_t length = prof_read_text("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    if (length <= 0)
        return 0;
    return prof_pair(prof_checksum(boot, (size_t)length), space ? (uint32_t)space : 1);
}

void prof_status_init(struct prof_status *status, const struct prof_part_subject *subject)
{
    *status = (struct prof_status){.start_unix_ns = prof_unix_now(),
                                   .start_ns = prof_local_now(),
                                   .pid = (uint32_t)getpid(),
                                   .state = PROF_PART_RUNNING};
    status->last_ns = status->start_ns;
    gethostname(status->hostname, sizeof status->hostname - 1);
    struct prof_proc_stat writer;
    if (prof_proc_read_stat(status->pid, 0, &writer) == 0) {
        status->pid_space = our_pid_space();
        status->process_start_time = writer.start_time;
    }
    status->rank = prof_job_rank_in(subject ? subject->environment : environ);
    if (subject) {
        status->recorder_pid = status->pid;
        status->pid = subject->pid;
        status->start_unix_ns -= status->start_ns - subject->start_ns;
        status->start_ns = subject->start_ns;
    }
}

int prof_status_write(int descriptor, const struct prof_status *status)
{
    struct sector sector = {.header = {.type = PROF_FRAME_STATUS,
                                       .payload_size = sizeof *status,
                                       .payload_checksum = prof_checksum(status, sizeof *status)},
                            .status = *status};
    prof_frame_sign(&sector.header);
    return prof_write_at(descriptor, &sector, sizeof sector, 0);
}

static bool writer_is_alive(const struct prof_status *status)
{
    if (!status->pid_space || status->pid_space != our_pid_space()) {
        uint64_t last_unix_ns = status->start_unix_ns + (status->last_ns - status->start_ns);
        return prof_unix_now() - last_unix_ns + SILENCE_OF_THE_DEAD < 2 * SILENCE_OF_THE_DEAD;
    }
    uint32_t pid = status->recorder_pid ? status->recorder_pid : status->pid;
    struct prof_proc_stat writer;
    return pid && prof_proc_read_stat(pid, 0, &writer) == 0 &&
           writer.start_time == status->process_start_time && prof_proc_is_alive(&writer);
}

/* As right after `prof run` has been killed. */
static bool is_being_completed(const struct prof_status *status)
{
    struct prof_proc_stat subject;
    return status->state == PROF_PART_RUNNING && status->recorder_pid &&
           status->pid_space == our_pid_space() &&
           (prof_proc_read_stat(status->pid, 0, &subject) != 0 || !prof_proc_is_alive(&subject)) &&
           writer_is_alive(status);
}

static bool is_whole(const struct sector *sector, ssize_t size)
{
    return size == sizeof *sector && prof_frame_header_is_valid(&sector->header) &&
           sector->header.payload_size == sizeof sector->status &&
           prof_frame_payload_is_valid(&sector->header, &sector->status);
}

/* A read may meet a write half-way, so damage is believed only when it stays. */
static ssize_t read_sector(const char *path, struct sector *sector)
{
    memset(sector, 0, sizeof *sector);
    int descriptor = prof_open(path, O_RDONLY);
    if (descriptor < 0)
        return descriptor;
    ssize_t size = prof_read_at(descriptor, sector, sizeof *sector, 0);
    for (int attempt = 0; attempt < 20 && size > 0 && !is_whole(sector, size); attempt++) {
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        size = prof_read_at(descriptor, sector, sizeof *sector, 0);
    }
    close(descriptor);
    return size;
}

static bool has_data(const char *part_directory)
{
    struct prof_listing listing;
    bool found = prof_list_directory(part_directory, "data", &listing) != 0 || listing.count;
    prof_listing_free(&listing);
    return found;
}

static uint32_t explain(const struct sector *sector, ssize_t size, struct prof_status *status)
{
    const struct prof_frame_header *header = &sector->header;
    char reason[100];
    if (size >= 8 && memcmp(header->magic, PROF_FRAME_MAGIC, sizeof header->magic) == 0 &&
        header->format > PROF_STORE_FORMAT) {
        snprintf(status->problem, sizeof status->problem,
                 "its status file says format version %u, which is newer than this prof reads "
                 "(%d): use a newer prof",
                 header->format, PROF_STORE_FORMAT);
        return header->format;
    }
    if (size < 0)
        snprintf(status->problem, sizeof status->problem, "its status file cannot be read: %s",
                 strerror_r((int)-size, reason, sizeof reason));
    else
        snprintf(status->problem, sizeof status->problem, "its status file is %s",
                 (size_t)size < sizeof *sector ? "truncated" : "damaged (wrong checksum)");
    return 0;
}

uint32_t prof_status_read(const char *part_directory, struct prof_status *status)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" PROF_STATUS_FILE, part_directory);
    struct sector sector;
    ssize_t size = read_sector(path, &sector);
    for (uint64_t deadline_ns = prof_local_now() + LONGEST_COMPLETION;
         is_whole(&sector, size) && is_being_completed(&sector.status) &&
         prof_local_now() < deadline_ns;
         size = read_sector(path, &sector))
        nanosleep(&(struct timespec){.tv_nsec = PROF_MILLISECOND}, NULL);
    bool died = is_whole(&sector, size) && sector.status.state == PROF_PART_RUNNING &&
                !writer_is_alive(&sector.status);
    /* The writer may also have finished and exited since the status was read. */
    if (died)
        size = read_sector(path, &sector);

    if (!is_whole(&sector, size)) {
        *status = (struct prof_status){.state = PROF_PART_UNKNOWN, .rank = -1};
        bool barely_created = (size == 0 || size == -ENOENT) && !has_data(part_directory);
        if (!barely_created)
            return explain(&sector, size, status);
        status->state = PROF_PART_INTERRUPTED;
        return 0;
    }
    *status = sector.status;
    status->hostname[sizeof status->hostname - 1] = '\0';
    status->problem[sizeof status->problem - 1] = '\0';
    if (died && status->state == PROF_PART_RUNNING)
        status->state = PROF_PART_INTERRUPTED;
    return sector.header.format;
}
