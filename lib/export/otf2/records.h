/* Decides what each event or loss becomes, and on which location. */
#ifndef PROF_EXPORT_OTF2_RECORDS_H
#define PROF_EXPORT_OTF2_RECORDS_H

#include "analysis/samples/stack.h"
#include "export/details.h"
#include "export/otf2/survey.h"
#include "export/otf2/tracks.h"

/** Set the first five members, and the rest to zero. */
struct prof_otf2_records {
    struct prof_otf2_archive *archive;
    struct prof_otf2_definitions *definitions;
    struct prof_otf2_timeline *timeline;
    struct prof_otf2_tracks *tracks;
    const struct prof_otf2_survey *survey;
    struct prof_scan *part; /**< NULL between parts */
    uint32_t thread;
    uint32_t process;               /**< the thread's group */
    struct prof_otf2_exchange last; /**< what its location ends with */
    struct prof_map creations;      /**< by thread: the number of the call that created it */
    uint64_t creation_count;
    struct prof_stack stack;
    struct prof_list frames;
    struct prof_keyed_list known_frames; /**< of the part, by the address of the location */

    /* Of the record at hand. */
    struct prof_view view;
    struct prof_details details;
    struct prof_otf2_region region;
    struct prof_otf2_event event;
};

/** They must come by thread and then by start. */
void prof_otf2_add_record(struct prof_otf2_records *records, struct prof_scan *part,
                          const prof_record *record);

/** Also frees the state. */
void prof_otf2_end_part(struct prof_otf2_records *records);

#endif
