/* A part's `status` file: who writes it, how far it has got, and how it ended.
 *
 * It is one sector, written at creation and then overwritten in place, so it can still tell of a
 * failure when the disk is full. It follows the data: what it counts has been written.
 */
#ifndef PROF_STORE_FORMAT_STATUS_H
#define PROF_STORE_FORMAT_STATUS_H

#include "base/clock.h"
#include "store/job.h"

#include <prof/reader.h>

#define PROF_STATUS_FILE "status"

struct prof_status {
    uint64_t start_unix_ns;
    uint64_t start_ns;
    uint64_t last_ns;
    uint64_t catalogue_frames;
    uint64_t data_frames;
    uint64_t events;          /* in those frames */
    uint64_t evicted_through; /* the sequence number of the newest evicted frame */
    uint64_t evicted_events;
    uint64_t evicted_drops;       /* drops whose loss records were evicted */
    uint64_t unstored;            /* events lost because writing failed */
    struct prof_clock_line clock; /* for the ticks in crash-safe rings */
    uint64_t pid_space;           /* where `pid` has a meaning: one boot and one pid namespace */
    uint64_t process_start_time;  /* of the writer */
    uint32_t pid;
    int32_t rank;
    uint32_t state;
    uint32_t layout;
    uint32_t flags;
    uint32_t rotates; /* 1 if data frames go to numbered volumes */
    char hostname[68];
    uint32_t recorder_pid; /* the writer, if that is not the process itself; else 0 */
    char problem[224];
};

_Static_assert(sizeof(struct prof_status) == 448, "with its header, the status fills a sector");

/* Fills in the calling process and the present time, or else the subject's. */
void prof_status_init(struct prof_status *status, const struct prof_part_subject *subject);

int prof_status_write(int descriptor, const struct prof_status *status);

/* Always fills `status`, with the state as it is now: a dead writer's is "interrupted". If
 * a recorder is about to complete the part of a process that has ended, it waits. Returns the
 * format version, or 0 if that is unknown. */
uint32_t prof_status_read(const char *part_directory, struct prof_status *status);

#endif
