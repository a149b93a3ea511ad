/* A part's frames in order, across its volumes, held against what its status promises. */
#ifndef PROF_STORE_READ_FRAME_STREAM_H
#define PROF_STORE_READ_FRAME_STREAM_H

#include "base/error.h"
#include "base/list.h"
#include "store/format/status.h"
#include "store/read/volume_reader.h"

/* Set directory, on_damage and context, and leave the rest zero. */
struct prof_frame_stream {
    const char *directory;
    void (*on_damage)(void *context, uint64_t events, const char *detail);
    void *context;

    struct prof_status status;
    uint32_t format;
    struct prof_list numbers; /* of the volumes after the first, rising */
    uint32_t layout;

    struct prof_volume_reader volume;
    uint32_t open_number;
    char path[4096]; /* of the open volume */

    struct prof_volume_position catalogue;
    struct prof_volume_position data;
    uint32_t data_number;
};

/* Takes the status and the list of volumes anew. A running part is read up to this point. */
int prof_frame_stream_refresh(struct prof_frame_stream *stream);

/* 1, 0 at the end of the series, or -ENOMEM. Other trouble is reported as damage. */
int prof_frame_stream_next(struct prof_frame_stream *stream, enum prof_series series,
                           struct prof_frame_place *place);

/* Loads a frame of volume `number`. 1, 0 if it is damaged or evicted, or -ENOMEM. */
int prof_frame_stream_load(struct prof_frame_stream *stream, uint32_t number,
                           const struct prof_frame_place *place, struct prof_bytes *payload);

void prof_frame_stream_report(struct prof_frame_stream *stream, uint64_t events, const char *format,
                              ...) PROF_PRINTF(3);

/* Closes its file; it can go on after a refresh. */
void prof_frame_stream_pause(struct prof_frame_stream *stream);

static inline bool prof_frame_stream_is_growing(const struct prof_frame_stream *stream)
{
    return stream->status.state == PROF_PART_RUNNING;
}

#endif
