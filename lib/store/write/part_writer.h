/* Writing one part of a store. Sessions and the public writer both end here.
 *
 * For one thread at a time, which must not die of SIGXFSZ (see prof_write_guard). The first
 * failure is final: later frames are only counted.
 */
#ifndef PROF_STORE_WRITE_PART_WRITER_H
#define PROF_STORE_WRITE_PART_WRITER_H

#include "base/error.h"
#include "model/names.h"
#include "store/format/status.h"
#include "store/write/retention.h"
#include "store/write/volume_writer.h"

/* The state of a part's files on the disk. Zeroed, nothing has been synced. */
struct prof_sync_state {
    /* Data frames up to this one must be found, or counted as evicted, after a power cut. */
    uint64_t promised_frames;
    /* The status at the last sync, as far as readers depend on it. */
    uint32_t state;
    uint64_t counts;
    uint64_t copies_size; /* of the leaf copies in the status file */
    bool lacks_copies;    /* they were left out, because the part was complete */
    bool has_directory;
    bool has_parents;
};

struct prof_part_opts {
    const char *store;
    const char *run;
    uint32_t layout;
    uint32_t flags;
    uint64_t disk_budget;
    struct prof_names *names;
    const struct prof_part_subject *subject; /* NULL for the calling process */
};

struct prof_part_writer {
    char *directory;
    const struct prof_names *names;
    struct prof_names_mark saved_names;
    int status_descriptor;
    uint64_t status_identity;
    struct prof_status status;
    struct prof_sync_state synced;
    struct prof_volume_writer permanent;
    struct prof_retention retention;
    int error;
    char message[PROF_MESSAGE_SIZE];
};

/* Fails with a message, and leaves nothing behind. */
int prof_part_create(struct prof_part_writer *part, const struct prof_part_opts *opts);
void prof_part_close(struct prof_part_writer *part);

/* Closes, and removes a part that nothing was written to. */
void prof_part_discard(struct prof_part_writer *part);

/* These return the part's error, whose text is in `message`. */

/* Stores new names, then the frames, then the status as it now stands. The frames stay the
 * caller's. With none, this is a sign of life. */
int prof_part_write(struct prof_part_writer *part, struct prof_frame *frames);

/* Makes what has been written survive the machine, whatever is written afterwards. */
int prof_part_sync(struct prof_part_writer *part);

int prof_part_fail(struct prof_part_writer *part, int error);

/* For retention.c and part_sync.c. */

int prof_part_write_status(struct prof_part_writer *part);

/* Fails the part if one of its open files is gone. Looking `thoroughly` costs a cluster
 * filesystem's server a few requests. */
void prof_part_check_deletion(struct prof_part_writer *part, bool thoroughly);

/* Syncs the volumes and directories, and then saves and syncs the status. A failure here
 * or in the next becomes the part's. */
void prof_part_sync_files(struct prof_part_writer *part);

/* Before frames are written: keeps them from harming those that an earlier stop has synced. */
void prof_part_protect_synced(struct prof_part_writer *part);

/* Turns `path` into its parent. False at the root. */
bool prof_path_go_up(char *path);

/* Numbers and appends the frames before `end`. */
int prof_part_append(struct prof_part_writer *part, struct prof_volume_writer *volume,
                     struct prof_frame *first, const struct prof_frame *end);

/* The next share of unsaved names as a frame, or NULL if out of memory. */
struct prof_frame *prof_names_frame(const struct prof_names *names, struct prof_names_mark *mark);

#endif
