/* The few facts of an ELF file that frames need. They are read without elfutils. */
#ifndef PROF_SOURCES_SAMPLING_IMAGE_H
#define PROF_SOURCES_SAMPLING_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PROF_VDSO_PATH "[vdso]"

enum {
    PROF_LONGEST_BUILD_ID = 64,
    PROF_MOST_CODE_SEGMENTS = 8
};

struct prof_image {
    char build_id[2 * PROF_LONGEST_BUILD_ID + 1]; /* empty if it has none */
    uint64_t size;                                /* up to the end of its section headers */
    size_t segment_count;
    struct prof_code_segment {
        uint64_t file_offset;
        uint64_t file_size;
        uint64_t address;
    } segments[PROF_MOST_CODE_SEGMENTS];
};

/* Both leave `image` empty if they fail. */
bool prof_image_read(int descriptor, struct prof_image *image);
bool prof_image_read_vdso(struct prof_image *image);

/* The address that the image gives a byte of its code; without a match, the offset itself. */
uint64_t prof_image_address(const struct prof_image *image, uint64_t file_offset);

#endif
