#include "store/format/recovery.h"

#include "base/file.h"
#include "store/read/volume_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool prof_recover_names(const char *directory, struct prof_names *names)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" PROF_NAMES_JOURNAL, directory);
    struct prof_volume_reader journal;
    int error = prof_volume_open(&journal, path, false);
    if (error)
        return error == -ENOENT;
    struct prof_volume_position position = {0};
    struct prof_frame_place place;
    struct prof_bytes payload = {0};
    bool whole = true;
    while (prof_volume_next(&journal, PROF_SERIES_CATALOGUE, &position, &place) > 0)
        whole &= prof_volume_load(&journal, &place, &payload) == 0 &&
                 prof_names_load(names, prof_input_of(payload.data, payload.size));
    whole &= !journal.problem;
    prof_bytes_free(&payload);
    prof_volume_reader_close(&journal);
    return whole;
}

int prof_recover_ring(const char *directory, uint32_t thread, struct prof_ring **ring)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" PROF_RING_PREFIX "%u", directory, thread);
    int descriptor = prof_open(path, O_RDONLY);
    if (descriptor < 0)
        return descriptor;
    *ring = aligned_alloc(_Alignof(struct prof_ring), sizeof **ring);
    ssize_t size = *ring ? prof_read_at(descriptor, *ring, sizeof **ring, 0) : -ENOMEM;
    close(descriptor);
    if (size == sizeof **ring && (*ring)->thread == thread) {
        (*ring)->name[sizeof(*ring)->name - 1] = '\0';
        return 0;
    }
    free(*ring);
    *ring = NULL;
    return size < 0 ? (int)size : -EBADMSG;
}

bool prof_replay_ring(const struct prof_ring *ring, struct prof_assembler *assembler,
                      struct prof_chunk *chunk)
{
    /* The saved state is from an earlier start of the session, or there is none. */
    if (assembler->position < ring->first_position || !assembler->position) {
        prof_assembler_reset(assembler, ring->first_correlation);
        assembler->position = ring->first_position;
    }
    uint64_t head = ring->head;
    if (head < assembler->position || head - assembler->position > PROF_RING_SLOTS ||
        head > INT64_MAX)
        return false;
    struct prof_assembler_output output = prof_chunk_output(chunk);
    prof_assembler_feed(assembler, ring->slots, head, head, &output);
    return true;
}
