#include "base/bytes.h"

#include <stdlib.h>

bool prof_bytes_grow(struct prof_bytes *bytes, size_t extra)
{
    size_t capacity = bytes->size + bytes->size / 2 + extra + 256;
    uint8_t *data = extra < SIZE_MAX / 4 ? realloc(bytes->data, capacity) : NULL;
    if (!data) {
        bytes->failed = true;
        return false;
    }
    bytes->data = data;
    bytes->capacity = capacity;
    return true;
}

void prof_bytes_free(struct prof_bytes *bytes)
{
    free(bytes->data);
    *bytes = (struct prof_bytes){0};
}
