#include "sources/hsa/code/image.h"

#include "base/file.h"

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LARGEST_IMAGE (UINT64_C(2) << 30)

static void decode_path(const char *text, char path[PATH_MAX])
{
    size_t length = 0;
    for (; *text && !strchr("#?", *text) && length < PATH_MAX - 1; text++) {
        if (*text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            path[length++] = (char)strtoul((const char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        } else {
            path[length++] = *text;
        }
    }
    path[length] = '\0';
}

static uint64_t parameter_of(const char *uri, const char *name)
{
    const char *parameters = strpbrk(uri, "#?");
    const char *found = parameters ? strstr(parameters, name) : NULL;
    return found ? strtoull(found + strlen(name), NULL, 0) : 0;
}

/* "file://PATH#offset=N&size=N" or "memory://PID#offset=ADDRESS&size=N". Memory is read as a file,
 * so that an address which is no longer mapped is an error and not a crash. */
static bool open_image(const char *uri, struct prof_image_span *span, struct prof_image *image)
{
    char path[PATH_MAX] = "/proc/self/mem";
    if (strncmp(uri, "file://", strlen("file://")) == 0)
        decode_path(uri + strlen("file://"), path);
    else if (strncmp(uri, "memory://", strlen("memory://")) != 0)
        return false;
    *span = (struct prof_image_span){.descriptor = prof_open(path, O_RDONLY),
                                     .offset = parameter_of(uri, "offset="),
                                     .size = parameter_of(uri, "size=")};
    if (span->descriptor < 0)
        return false;
    if (!span->size)
        span->size = prof_file_size(span->descriptor) - span->offset;
    if (prof_image_read(*span, image) && image->machine == EM_AMDGPU)
        return true;
    close(span->descriptor);
    return false;
}

bool prof_hsa_image_build_id(const char *uri, char build_id[PROF_BUILD_ID_SIZE])
{
    struct prof_image_span span;
    struct prof_image image;
    if (!open_image(uri, &span, &image))
        return false;
    close(span.descriptor);
    memcpy(build_id, image.build_id, sizeof image.build_id);
    return *build_id != '\0';
}

char *prof_hsa_image_read(const char *uri, size_t *size)
{
    struct prof_image_span span;
    if (!open_image(uri, &span, &(struct prof_image){0}))
        return NULL;
    char *bytes = span.size <= LARGEST_IMAGE ? malloc(span.size) : NULL;
    if (bytes && !prof_image_copy(span, 0, bytes, span.size)) {
        free(bytes);
        bytes = NULL;
    }
    close(span.descriptor);
    *size = span.size;
    return bytes;
}
