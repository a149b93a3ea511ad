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

/* A session inside the client may still be reading the ring of a thread that has ended. */
static struct prof_shared_ring *take_spare(struct prof_tracee *tracee)
{
    struct prof_shared_ring **spares = tracee->spare_rings.items;
    for (size_t i = tracee->spare_rings.count; i-- > 0;) {
        struct prof_shared_ring *ring = spares[i];
        if (ring->mappings)
            continue;
        spares[i] = spares[--tracee->spare_rings.count];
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
    uint32_t count = tracee->segments.count;
    struct segment *segments = tracee->segments.items;
    struct segment *last = count ? &segments[count - 1] : NULL;
    if (last && last->used < last->count)
        return &last->rings[last->used++];

    size_t rings = last ? prof_lesser(2 * last->count, MOST_RINGS_IN_SEGMENT) : 1;
    struct segment *next = prof_list_append(&tracee->segments, sizeof *next);
    if (!next) {
        PROF_FAIL_SYSTEM(ENOMEM, "the recorder cannot make a ring");
        return NULL;
    }
    *next = (struct segment){.count = rings, .used = 1};
    next->rings = prof_segment_create(rings * sizeof *next->rings, &next->id);
    if (!next->rings)
        tracee->segments.count--;
    return next->rings;
}

void prof_segments_return_ring(struct prof_tracee *tracee, struct prof_shared_ring *ring)
{
    /* Its pages go back to the system, unless there are hardly any. */
    if (!ring->mappings && ring->ring.head > PROF_RING_SLOTS / 16)
        madvise(ring, sizeof *ring, MADV_REMOVE);
    prof_list_push(&tracee->spare_rings, &ring, sizeof(void *));
}

void prof_segments_locate(const struct prof_tracee *tracee, const struct prof_shared_ring *ring,
                          uint64_t place[3])
{
    const struct segment *segment = tracee->segments.items;
    while ((uintptr_t)ring - (uintptr_t)segment->rings >= segment->count * sizeof *ring)
        segment++;
    place[0] = (uint64_t)segment->id;
    place[1] = (uint64_t)(ring - segment->rings);
    place[2] = segment->count;
}

void prof_segments_free(struct prof_tracee *tracee)
{
    const struct segment *segments = tracee->segments.items;
    for (size_t i = 0; i < tracee->segments.count; i++)
        shmdt(segments[i].rings);
    if (tracee->link)
        shmdt(tracee->link);
    prof_list_free(&tracee->segments);
    prof_list_free(&tracee->spare_rings);
}
