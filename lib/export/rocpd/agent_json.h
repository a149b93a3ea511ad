/* An agent as AMD's rocprofiler_agent_v0_t, in JSON. AMD's converters take an agent's numbers and
 * names from this alone, and fail if a member is missing. So what is not known is 0 here. */
#ifndef PROF_EXPORT_ROCPD_AGENT_JSON_H
#define PROF_EXPORT_ROCPD_AGENT_JSON_H

#include "base/json.h"

struct prof_rocpd_agent_numbers {
    uint32_t absolute; /**< in the file */
    uint32_t logical;  /**< on its node */
    uint32_t of_type;  /**< likewise */
};

/** Adds the members to the present object. */
void prof_rocpd_put_agent(struct prof_json *json, const prof_agent_info *agent,
                          struct prof_rocpd_agent_numbers numbers);

/** 0 if it has no such property, or one that is no unsigned number of 32 bits. */
uint32_t prof_rocpd_agent_property(const prof_agent_info *agent, const char *key);

#endif
