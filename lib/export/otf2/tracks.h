/* The events of one part that do not go on the location of their thread.
 *
 * They come in any order, and may overlap. They are sorted, spread over as many lanes as their
 * track needs, and sorted again, so that each lane is written whole as one location.
 */
#ifndef PROF_EXPORT_OTF2_TRACKS_H
#define PROF_EXPORT_OTF2_TRACKS_H

#include "analysis/sorter.h"
#include "export/otf2/timeline.h"

/** Has no padding. */
struct prof_otf2_track {
    const char *name; /**< lasts as long as the part */
    uint32_t id;      /**< tells those of one name apart */
    uint32_t group;
    uint32_t type; /**< OTF2_LocationType. On a stream, one span never holds another. */
    uint32_t shows_id;
};

/** Set `timeline` and by_track.folder, and the rest to zero. */
struct prof_otf2_tracks {
    struct prof_otf2_timeline *timeline;
    struct prof_sorter by_track;
    struct prof_keyed_list tracks;
};

void prof_otf2_defer(struct prof_otf2_tracks *tracks, struct prof_otf2_track track,
                     const struct prof_otf2_event *event);

/** Writes what has been deferred, and frees it. No location may be open. */
void prof_otf2_write_tracks(struct prof_otf2_tracks *tracks);

#endif
