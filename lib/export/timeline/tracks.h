/* The tracks of a timeline: which there are, what they are called, and their ids. Each is announced
 * when it is first asked for. Calls give 0 or a failure of the writer. */
#ifndef PROF_EXPORT_TIMELINE_TRACKS_H
#define PROF_EXPORT_TIMELINE_TRACKS_H

#include "export/timeline/lanes.h"
#include "export/timeline/track_events.h"

/** What a row stands for. It has no padding. */
struct prof_row_key {
    /** A process, thread, stream, queue or track with its `id`; a counter with its `name` and the
     *  `id` of its track; else the kind of the events that the row holds, with the `id` of a
     *  thread that has the row to itself. */
    uint32_t kind;
    uint32_t id;
    uint32_t process;
    uint32_t agent;
    const char *name;
};

struct prof_row {
    struct prof_row_key key;
    struct prof_track track;
    uint64_t process_track;
    const char *name; /**< points into the run's strings */
    struct prof_lanes lanes;
    struct prof_list further_tracks; /**< for the lanes from 1 */
};

/** Set the first two members, and the rest to zero. */
struct prof_tracks {
    const struct prof_track_writer *writer;
    void *user;

    uint64_t count;
    struct prof_map taken_ids;
    uint32_t made_up_ids;
    uint32_t process_count;
    struct prof_bytes name;

    /* Of the present part. */
    struct prof_keyed_list rows;
    struct prof_keyed_list thread_rows; /**< indices, by the thread's id */
    struct prof_map main_threads;       /**< the processes whose pid is taken as a tid, too */
};

/** A row is valid until the next is asked for. `unit` is for a counter. */
int prof_tracks_row(struct prof_tracks *tracks, struct prof_scan *part, struct prof_row_key key,
                    const char *unit, struct prof_row **row);
int prof_tracks_process(struct prof_tracks *tracks, struct prof_scan *part, uint32_t id,
                        struct prof_row **result);
int prof_tracks_thread(struct prof_tracks *tracks, struct prof_scan *part, uint32_t thread,
                       struct prof_row **row);

/** Draws a slice on the row, or beside it. Slices come by their starts. */
int prof_tracks_draw(struct prof_tracks *tracks, struct prof_row *row,
                     const struct prof_slice *slice, uint32_t depth, bool may_nest);

/** Ends all slices, and forgets the rows. */
int prof_tracks_end_part(struct prof_tracks *tracks);

void prof_tracks_free(struct prof_tracks *tracks);

/** As in "GPU 0". */
void prof_append_agent(struct prof_bytes *text, struct prof_scan *part, uint32_t agent);

/** The id of a thread's process, or of the part's first if that is unknown. */
uint32_t prof_process_id_of(struct prof_scan *part, uint32_t thread);

#endif
