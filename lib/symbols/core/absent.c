/* Takes the place of the files that need the headers of elfutils, in a build without them. */
#include "symbols/core/object.h"

#include <stdlib.h>
#include <unistd.h>

const char *prof_elfutils_load(void)
{
    return "prof was built without elfutils";
}

struct prof_object *prof_object_open(int descriptor, const char *path, bool wants_lines)
{
    (void)path, (void)wants_lines;
    if (descriptor >= 0)
        close(descriptor);
    return NULL;
}

struct prof_object *prof_object_adopt(char *bytes, size_t size)
{
    (void)size;
    free(bytes);
    return NULL;
}

void prof_object_close(struct prof_object *object)
{
    (void)object;
}

const char *prof_object_symbol(const struct prof_object *object, uint64_t address, uint64_t *offset)
{
    (void)object;
    *offset = address;
    return NULL;
}

uint32_t prof_object_line(struct prof_object *object, uint64_t address, const char **file)
{
    (void)object, (void)address, (void)file;
    return 0;
}
