#include "export/otf2/tracks.h"

#include "export/timeline/lanes.h"

#include <stdio.h>

enum {
    /* Each is a location, and so two files. */
    MOST_LANES = 1024
};

static const struct prof_otf2_track *track_at(const struct prof_otf2_tracks *tracks, uint64_t index)
{
    return (const struct prof_otf2_track *)tracks->tracks.list.items + index;
}

void prof_otf2_defer(struct prof_otf2_tracks *tracks, struct prof_otf2_track track,
                     const struct prof_otf2_event *event)
{
    struct prof_otf2_archive *archive = tracks->timeline->archive;
    const struct prof_otf2_track *known = prof_otf2_allocated(
        archive, prof_keyed_match(&tracks->tracks, &track, sizeof track, sizeof track));
    if (archive->err)
        return;
    const struct prof_sort_key key = {(uint64_t)(known - track_at(tracks, 0)), event->span.start_ns,
                                      0};
    prof_otf2_fail(archive,
                   prof_sorter_add(&tracks->by_track, key, event, prof_otf2_event_size(event)));
}

/* False at the end, and after a failure. */
static bool take_next(struct prof_otf2_archive *archive, struct prof_sorter *sorter,
                      struct prof_sort_key *key, struct prof_otf2_event *event)
{
    struct prof_sorted item;
    const int found = archive->err ? 0 : prof_sorter_next(sorter, &item);
    prof_otf2_fail(archive, found < 0 ? found : 0);
    if (found <= 0)
        return false;
    *key = item.key;
    memcpy(event, item.payload, item.size);
    return true;
}

/* Its lane, or MOST_LANES. */
static uint32_t choose_lane(struct prof_otf2_archive *archive, struct prof_lanes *lanes,
                            bool may_nest, const struct prof_otf2_event *event)
{
    if (event->type == PROF_OTF2_SAMPLE || event->type == PROF_OTF2_VALUE)
        return 0;
    uint64_t end_ns;
    while (prof_lanes_close_before(lanes, event->span, event->depth, &end_ns))
        continue;
    const int lane = prof_lanes_place(lanes, event->span, event->depth, may_nest);
    prof_otf2_fail(archive, lane < 0 ? lane : 0);
    return (uint32_t)prof_lesser((uint32_t)lane, MOST_LANES);
}

static void sort_by_lane(struct prof_otf2_tracks *tracks, struct prof_sorter *by_lane)
{
    struct prof_otf2_archive *archive = tracks->timeline->archive;
    struct prof_lanes lanes = {0};
    struct prof_sort_key key;
    struct prof_otf2_event event;
    for (uint64_t track = 0; take_next(archive, &tracks->by_track, &key, &event);
         track = key.major) {
        if (key.major != track)
            prof_lanes_free(&lanes);
        const bool may_nest = track_at(tracks, key.major)->type == OTF2_LOCATION_TYPE_CPU_THREAD;
        key.middle = choose_lane(archive, &lanes, may_nest, &event);
        prof_otf2_fail(archive,
                       prof_sorter_add(by_lane, key, &event, prof_otf2_event_size(&event)));
    }
    prof_lanes_free(&lanes);
}

static void begin_lane(struct prof_otf2_tracks *tracks, const struct prof_otf2_track *track,
                       uint32_t lane)
{
    char id[16] = "";
    char number[16] = "";
    if (track->shows_id)
        snprintf(id, sizeof id, " %u", track->id);
    if (lane)
        snprintf(number, sizeof number, " #%u", lane + 1);
    prof_otf2_end_location(tracks->timeline, NULL);
    prof_otf2_begin_location(
        tracks->timeline, track->group, (OTF2_LocationType)track->type,
        prof_otf2_format_text(tracks->timeline->archive, "%.900s%s%s", track->name, id, number), 0);
}

static void mark_crowded(struct prof_otf2_tracks *tracks, const struct prof_otf2_event *event)
{
    struct prof_otf2_archive *archive = tracks->timeline->archive;
    const struct prof_otf2_timeline *timeline = tracks->timeline;
    prof_otf2_mark(
        archive, PROF_OTF2_CROWDED, event->span, timeline->location,
        prof_otf2_region_name(timeline->communicators->definitions, event->frame.region));
    prof_otf2_fail(archive, prof_run_note(archive->job->run,
                                          "over %d events overlapped on one track, so some are "
                                          "OTF2 markers, without their arguments.",
                                          MOST_LANES));
}

void prof_otf2_write_tracks(struct prof_otf2_tracks *tracks)
{
    struct prof_sorter by_lane = {.folder = tracks->by_track.folder};
    sort_by_lane(tracks, &by_lane);

    struct prof_sort_key previous = {UINT64_MAX, 0, 0};
    struct prof_sort_key key;
    struct prof_otf2_event event;
    for (; take_next(tracks->timeline->archive, &by_lane, &key, &event); previous = key) {
        if (key.middle < MOST_LANES &&
            (key.major != previous.major || key.middle != previous.middle))
            begin_lane(tracks, track_at(tracks, key.major), (uint32_t)key.middle);
        if (key.middle == MOST_LANES || !prof_otf2_put_event(tracks->timeline, &event))
            mark_crowded(tracks, &event);
    }
    prof_otf2_end_location(tracks->timeline, NULL);
    prof_sorter_free(&by_lane);
    prof_sorter_free(&tracks->by_track);
    prof_keyed_free(&tracks->tracks);
}
