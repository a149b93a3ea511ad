/* What a part writer knows of the state of its files on the disk. See prof_part_sync(). */
#ifndef PROF_STORE_WRITE_PART_SYNC_H
#define PROF_STORE_WRITE_PART_SYNC_H

#include <stdbool.h>
#include <stdint.h>

struct prof_part_writer;

/* Zeroed, nothing has been synced. */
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

/* For part_writer.c and retention.c. A failure becomes the part's. */

/* Syncs the volumes and directories, and then saves and syncs the status. */
void prof_part_sync_files(struct prof_part_writer *part);

/* Before frames are written: keeps them from harming those that an earlier stop has synced. */
void prof_part_protect_synced(struct prof_part_writer *part);

#endif
