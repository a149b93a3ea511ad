/* A code object's ELF file, read from where its URI says: a file, or this process's memory. Either
 * may be gone or overwritten by now, so nothing in it is trusted. */
#ifndef PROF_SOURCES_HSA_CODE_IMAGE_H
#define PROF_SOURCES_HSA_CODE_IMAGE_H

#include "symbols/core/image.h"

/* In hexadecimal. False if it has none. */
bool prof_hsa_image_build_id(const char *uri, char build_id[PROF_BUILD_ID_SIZE]);

/* The whole of it, malloc'ed. NULL if it cannot be read. */
char *prof_hsa_image_read(const char *uri, size_t *size);

#endif
