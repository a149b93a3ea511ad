/* What struct aql_spm_description points to, with the real library's layout. */
#ifndef TESTS_HSA_AQLPROFILE_SEGMENTS_H
#define TESTS_HSA_AQLPROFILE_SEGMENTS_H

#include "internal.h"

enum {
    DESCRIPTION_BYTES = 4096,
    IN_GLOBAL_LINES = 0x8000
};

struct segment_layout {
    uint32_t version;
    uint32_t global_lines;
    uint32_t engine_lines;
    uint32_t engines;
    uint32_t arrays;
    uint32_t xccs;
    size_t event_count;
    /** Of each event's value: within an engine's lines, or with IN_GLOBAL_LINES. */
    uint16_t places[];
};

static inline size_t segment_bytes(const struct segment_layout *layout)
{
    return (size_t)(layout->global_lines + layout->engines * layout->engine_lines) * LINE_BYTES;
}

#endif
