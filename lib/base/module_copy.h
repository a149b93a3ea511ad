/* Where a store keeps a program or library that was deleted during its run. */
#ifndef PROF_BASE_MODULE_COPY_H
#define PROF_BASE_MODULE_COPY_H

#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

#define PROF_MODULE_COPY_PREFIX "module-"

/* `build_id` is NULL or empty for a file without one. False if the path would be too long. */
static inline bool prof_module_copy_path(const char *store, const char *build_id,
                                         uint64_t fingerprint, char path[PATH_MAX])
{
    if (build_id && *build_id)
        return snprintf(path, PATH_MAX, "%s/" PROF_MODULE_COPY_PREFIX "%s", store, build_id) <
               PATH_MAX;
    return snprintf(path, PATH_MAX, "%s/" PROF_MODULE_COPY_PREFIX "%016" PRIx64, store,
                    fingerprint) < PATH_MAX;
}

#endif
