/* The events that the counters of gfx90a and gfx942 can count, under AMD's names. */
#ifndef PROF_SOURCES_HSA_PROFILING_EVENTS_H
#define PROF_SOURCES_HSA_PROFILING_EVENTS_H

#include <stddef.h>
#include <stdint.h>

enum prof_hsa_family {
    PROF_HSA_GFX90A,
    PROF_HSA_GFX942,
    PROF_HSA_FAMILY_COUNT
};

/* PROF_HSA_FAMILY_COUNT for an architecture whose events are not known. */
enum prof_hsa_family prof_hsa_family_of(const char *architecture);

#define PROF_HSA_NO_EVENT (-1)

struct prof_hsa_event {
    const char *name;
    int16_t numbers[PROF_HSA_FAMILY_COUNT];
};

/* A kind of unit in the GPU. Each of its instances has a few counter registers. */
struct prof_hsa_block {
    const char *name;
    const char *description;
    const struct prof_hsa_event *events;
    size_t event_count;
};

enum {
    PROF_HSA_BLOCK_COUNT = 10
};

extern const struct prof_hsa_block prof_hsa_blocks[PROF_HSA_BLOCK_COUNT];

#endif
