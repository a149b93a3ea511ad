#include "recorder/segments.h"

#include "base/error.h"

#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

enum {
    /* A system has 4,096 segments by default, and each new one doubles a client's rings. */
    MOST_RINGS_IN_SEGMENT = 64
};

struct segment {
    struct prof_shared_ring *rings;
    size_t count;
    size_t used;
    int id;
};

void *prof_segment_create(size_t size, int *segment)
{
    *segment = shmget(IPC_PRIVATE, size, IPC_CREAT | SHM_NORESERVE | 0600);
    void *memory = *segment < 0 ? NULL : prof_segment_attach((uint64_t)*segment);
    int error = errno;
    if (*segment >= 0)
        shmctl(*segment, IPC_RMID, NULL);
    if (!memory)
        PROF_FAIL_SYSTEM(error, "the recorder gets no System V shared memory");
    return memory;
}

void prof_segment_give(int segment, uint32_t user)
{
    struct shmid_ds status;
    if (user == geteuid() || shmctl(segment, IPC_STAT, &status) != 0)
        return;
    status.shm_perm.uid = user;
    shmctl(segment, IPC_SET, &status);
}

static struct segment *segments_of(const struct prof_tracee *tracee, size_t *count)
{
    *count = tracee->segments.size / sizeof(struct segment);
    return (struct segment *)(void *)tracee->segments.data;
}

/* A session inside the client may still be reading the ring of a thread that has ended. */
static struct prof_shared_ring *take_spare(struct prof_tracee *tracee)
{
    struct prof_shared_ring **spares = (void *)tracee->spare_rings.data;
    size_t count = tracee->spare_rings.size / sizeof(void *);
    for (size_t i = count; i-- > 0;) {
        struct prof_shared_ring *ring = spares[i];
        if (ring->mappings)
            continue;
        spares[i] = spares[count - 1];
        tracee->spare_rings.size -= sizeof(void *);
        memset(ring, 0, offsetof(struct prof_ring, slots));
        memset(&ring->tail, 0, offsetof(struct prof_shared_ring, losses) - sizeof ring->ring);
        memset(&ring->losses, 0, sizeof ring->losses);
        return ring;
    }
    return NULL;
}

struct prof_shared_ring *prof_segments_take_ring(struct prof_tracee *tracee)
{
    struct prof_shared_ring *spare = take_spare(tracee);
    if (spare)
        return spare;
    size_t count;
    struct segment *segments = segments_of(tracee, &count);
    struct segment *last = count ? &segments[count - 1] : NULL;
    if (last && last->used < last->count)
        return &last->rings[last->used++];

    struct segment next = {.count = last ? 2 * last->count : 1, .used = 1};
    if (next.count > MOST_RINGS_IN_SEGMENT)
        next.count = MOST_RINGS_IN_SEGMENT;
    if (!prof_bytes_room(&tracee->segments, sizeof next)) {
        PROF_FAIL_SYSTEM(ENOMEM, "the recorder cannot make a ring");
        return NULL;
    }
    next.rings = prof_segment_create(next.count * sizeof *next.rings, &next.id);
    if (next.rings)
        prof_bytes_put(&tracee->segments, &next, sizeof next);
    return next.rings;
}

void prof_segments_return_ring(struct prof_tracee *tracee, struct prof_shared_ring *ring)
{
    /* Its pages go back to the system, unless there are hardly any. */
    if (!ring->mappings && ring->ring.head > PROF_RING_SLOTS / 16)
        madvise(ring, sizeof *ring, MADV_REMOVE);
    prof_bytes_put(&tracee->spare_rings, &ring, sizeof(void *));
}

void prof_segments_locate(const struct prof_tracee *tracee, const struct prof_shared_ring *ring,
                          uint64_t place[3])
{
    size_t count;
    const struct segment *segment = segments_of(tracee, &count);
    while ((uintptr_t)ring - (uintptr_t)segment->rings >= segment->count * sizeof *ring)
        segment++;
    place[0] = (uint64_t)segment->id;
    place[1] = (uint64_t)(ring - segment->rings);
    place[2] = segment->count;
}

void prof_segments_free(struct prof_tracee *tracee)
{
    size_t count;
    const struct segment *segments = segments_of(tracee, &count);
    for (size_t i = 0; i < count; i++)
        shmdt(segments[i].rings);
    if (tracee->link)
        shmdt(tracee->link);
    prof_bytes_free(&tracee->segments);
    prof_bytes_free(&tracee->spare_rings);
}
