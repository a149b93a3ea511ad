/* A code object's ELF file, read from where its URI says: a file, or this process's memory. Either
 * may be gone or overwritten by now, so nothing in it is trusted. */
#ifndef PROF_SOURCES_HSA_IMAGE_H
#define PROF_SOURCES_HSA_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PROF_HSA_BUILD_ID_SIZE 129

/* In hexadecimal. False if it has none. */
bool prof_hsa_image_build_id(const char *uri, char build_id[PROF_HSA_BUILD_ID_SIZE]);

/* The whole of it, malloc'ed. NULL if it cannot be read. */
char *prof_hsa_image_read(const char *uri, size_t *size);

/* Addresses are those in the file. A function may be visited twice. */
typedef void prof_hsa_function_visitor(uint64_t address, uint64_t bytes, void *data);
void prof_hsa_image_visit_functions(const char *image, size_t size,
                                    prof_hsa_function_visitor *visit, void *data);

#endif
