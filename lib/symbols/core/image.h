/* The headers, build id and function symbols of a 64-bit ELF file, read without elfutils. The file
 * may be damaged or overwritten, so nothing in it is trusted. */
#ifndef PROF_SYMBOLS_CORE_IMAGE_H
#define PROF_SYMBOLS_CORE_IMAGE_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PROF_BUILD_ID_SIZE = 2 * 64 + 1,
    PROF_MOST_SEGMENTS = 64,
    PROF_MOST_CODE_SEGMENTS = 8
};

/* Where an ELF file lies: at `memory`, or if that is NULL, at `offset` in another file. */
struct prof_image_span {
    const char *memory;
    int descriptor;
    uint64_t offset;
    uint64_t size; /* UINT64_MAX if unknown */
};

struct prof_elf_headers {
    Elf64_Ehdr file;
    Elf64_Phdr segments[PROF_MOST_SEGMENTS];
};

struct prof_image {
    char build_id[PROF_BUILD_ID_SIZE]; /* in hexadecimal; empty if it has none */
    uint16_t machine;
    uint64_t size; /* up to the end of its section headers */
    size_t segment_count;
    struct prof_code_segment {
        uint64_t file_offset;
        uint64_t file_size;
        uint64_t address;
    } segments[PROF_MOST_CODE_SEGMENTS];
};

static inline struct prof_image_span prof_span_of_file(int descriptor, uint64_t offset)
{
    return (struct prof_image_span){.descriptor = descriptor, .offset = offset, .size = UINT64_MAX};
}

/* In hexadecimal. False if it is too long. */
bool prof_format_build_id(const uint8_t *id, size_t size, char text[PROF_BUILD_ID_SIZE]);

/* False unless all of it is there. */
bool prof_image_copy(struct prof_image_span span, uint64_t offset, void *data, size_t size);

bool prof_image_read_headers(struct prof_image_span span, struct prof_elf_headers *headers);

/* Leaves `image` empty if it fails. */
bool prof_image_read(struct prof_image_span span, struct prof_image *image);

/* The address that the image gives a byte of its code; without a match, the offset itself. */
uint64_t prof_image_address(const struct prof_image *image, uint64_t file_offset);

/* Visits the functions that have a size, some of them twice. `name` points into `bytes`. */
typedef void prof_function_visitor(const Elf64_Sym *symbol, const char *name, void *data);
void prof_image_visit_functions(const char *bytes, size_t size, prof_function_visitor *visit,
                                void *data);

#endif
