/* Decoding the segments of streaming counters. */
#include "segments.h"

#include <stddef.h>

hsa_status_t aqlprofile_spm_decode_query(struct aql_spm_description description,
                                         enum aql_spm_query query, uint64_t *answer)
{
    const struct segment_layout *layout = description.data;
    const uint64_t answers[] = {[AQL_SPM_SEGMENT_BYTES] = segment_bytes(layout),
                                [AQL_SPM_XCCS] = layout->xccs,
                                [AQL_SPM_EVENT_COUNT] = layout->event_count,
                                [AQL_SPM_MAP_OFFSET] = offsetof(struct segment_layout, places)};
    if (query > AQL_SPM_MAP_OFFSET)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    *answer = answers[query];
    return HSA_STATUS_SUCCESS;
}

static void decode_segment(const struct segment_layout *layout, const uint16_t *values,
                           aql_spm_value_callback *callback, void *user)
{
    uint64_t time = 0;
    memcpy(&time, values, sizeof time);
    for (size_t event = 0; event < layout->event_count; event++) {
        uint32_t place = layout->places[event];
        if (place & IN_GLOBAL_LINES) {
            callback(time, values[place - IN_GLOBAL_LINES], event, -1, user);
            continue;
        }
        for (uint32_t engine = 0; engine < layout->engines; engine++) {
            uint32_t line = layout->global_lines + engine * layout->engine_lines;
            callback(time, values[line * VALUES_PER_LINE + place], event, (int)engine, user);
        }
    }
}

hsa_status_t aqlprofile_spm_decode_stream_v1(struct aql_spm_description description,
                                             aql_spm_value_callback *callback, void *data,
                                             size_t bytes, void *user)
{
    const struct segment_layout *layout = description.data;
    if (layout->version != 1)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    size_t offset = 0;
    for (; offset + segment_bytes(layout) <= bytes; offset += segment_bytes(layout))
        decode_segment(layout, (uint16_t *)data + offset / sizeof(uint16_t), callback, user);
    return offset == bytes ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}
