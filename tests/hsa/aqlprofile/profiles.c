/* Profiles, and the memory that the caller gives them. A handle is a profile's address. */
#include "internal.h"

#include <stdlib.h>

void *profile_create(size_t bytes, struct profile start)
{
    struct profile *profile = calloc(1, bytes);
    if (!profile)
        abort();
    *profile = start;
    return profile;
}

void *profile_allocate(struct profile *profile, size_t bytes, uint32_t flags)
{
    void *memory = NULL;
    if (profile->status == HSA_STATUS_SUCCESS)
        profile->status = profile->allocate(&memory, bytes, flags, profile->user);
    if (profile->status != HSA_STATUS_SUCCESS)
        return NULL;
    profile->buffers[profile->buffer_count++] = memory;
    return memory;
}

hsa_status_t profile_finish(struct profile *profile, struct aql_handle *handle)
{
    hsa_status_t status = profile->status;
    struct aql_handle made = {(uintptr_t)profile};
    if (status == HSA_STATUS_SUCCESS)
        *handle = made;
    else
        profile_destroy(made);
    return status;
}

void profile_destroy(struct aql_handle handle)
{
    struct profile *profile = (struct profile *)handle.handle;
    for (size_t i = 0; profile && profile->release && i < profile->buffer_count; i++)
        profile->release(profile->buffers[i], profile->user);
    free(profile);
}
