#include "base/sized.h"

#include "base/error.h"

#include <string.h>

enum {
    LARGEST_STRUCT = 4096
};

static int check_size(size_t size, const char *type)
{
    if (size < sizeof size || size > LARGEST_STRUCT)
        return PROF_FAIL(EINVAL, "%s.size is %zu; set it to sizeof the struct", type, size);
    return 0;
}

int prof_sized_read(void *ours, size_t our_size, const void *theirs, const char *type)
{
    memset(ours, 0, our_size);
    if (!theirs)
        return 0;
    size_t size = *(const size_t *)theirs;
    int error = check_size(size, type);
    if (error)
        return error;
    for (size_t i = our_size; i < size; i++)
        if (((const char *)theirs)[i])
            return PROF_FAIL(E2BIG, "%s sets a field that this version of prof does not have",
                             type);
    memcpy(ours, theirs, size < our_size ? size : our_size);
    return 0;
}

int prof_sized_write(void *theirs, const void *ours, size_t our_size, const char *type)
{
    if (!theirs)
        return PROF_FAIL(EINVAL, "the %s to fill in is NULL", type);
    size_t size = *(const size_t *)theirs;
    int error = check_size(size, type);
    if (error)
        return error;
    memset(theirs, 0, size);
    memcpy(theirs, ours, size < our_size ? size : our_size);
    *(size_t *)theirs = size;
    return 0;
}
