/* The agents of all vendors, with ids that last as long as the process. */
#ifndef PROF_SOURCES_GPU_AGENTS_H
#define PROF_SOURCES_GPU_AGENTS_H

#include "sources/gpu/gpu.h"

/* Copies the agent, fills in its header, id and node, and describes it to all sessions, present and
 * future. A vendor's `key` that was added before gives the same id, and `agent` is ignored.
 * Returns 0 if out of memory. */
uint32_t prof_gpu_agent_add(const struct prof_gpu_vendor *vendor, uint64_t key,
                            const prof_agent_info *agent);

/* The id of the agent with that PCI address, or without one of that name. One that is new is added
 * without a vendor, and the vendor that adds it later keeps the id. It starts no runtime. */
uint32_t prof_gpu_agent_of_device(const prof_agent_info *seen);

int prof_gpu_agent_at(uint32_t index, const prof_agent_info **agent);
int prof_gpu_pc_config_at(uint32_t agent, uint32_t index, prof_pc_config *config);

void prof_gpu_agents_forget(void);

#endif
