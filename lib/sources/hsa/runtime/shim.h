/* The runtime takes only a shared object for a tool, and prof is an archive. So a tiny one is made
 * in memory: its OnLoad and OnUnload jump here, and it exports HSA_AMD_TOOL_PRIORITY, by which
 * ROCm 5.3 and later find it among the loaded objects. */
#ifndef PROF_SOURCES_HSA_RUNTIME_SHIM_H
#define PROF_SOURCES_HSA_RUNTIME_SHIM_H

#include "sources/hsa/runtime/abi.h"

#define PROF_HSA_LONGEST_SONAME 512

struct prof_hsa_tool {
    bool (*on_load)(struct hsa_root_table *root);
    void (*on_unload)(void);
};

/* Loads it for good, with that soname. Returns false and says why in `failure`. */
bool prof_hsa_load_shim(const struct prof_hsa_tool *tool, const char *soname, char *failure,
                        size_t failure_size);

#endif
