#include "sources/sampling/image.h"

#include "base/file.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

enum {
    MOST_SEGMENTS = 64,
    MOST_NOTE_BYTES = 2048
};

/* A file, or else the vDSO in memory. */
struct origin {
    int descriptor;
    const char *memory;
};

static bool read_at(struct origin origin, void *data, size_t size, uint64_t offset)
{
    if (!origin.memory)
        return prof_read_at(origin.descriptor, data, size, offset) == (ssize_t)size;
    memcpy(data, origin.memory + offset, size);
    return true;
}

static void find_build_id(struct origin origin, const Elf64_Phdr *segment, struct prof_image *image)
{
    uint8_t notes[MOST_NOTE_BYTES];
    size_t size = segment->p_filesz < sizeof notes ? segment->p_filesz : sizeof notes;
    size_t mask = segment->p_align == 8 ? 7 : 3;
    if (!read_at(origin, notes, size, segment->p_offset))
        return;
    for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= size;) {
        Elf64_Nhdr note;
        memcpy(&note, notes + at, sizeof note);
        size_t name = at + sizeof note;
        size_t value = (name + note.n_namesz + mask) & ~mask;
        if (value + note.n_descsz > size)
            return;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(notes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0 &&
            note.n_descsz <= PROF_LONGEST_BUILD_ID) {
            for (size_t i = 0; i < note.n_descsz; i++)
                snprintf(image->build_id + 2 * i, 3, "%02x", notes[value + i]);
            return;
        }
        at = (value + note.n_descsz + mask) & ~mask;
    }
}

static bool read_image(struct origin origin, struct prof_image *image)
{
    Elf64_Ehdr header;
    Elf64_Phdr segments[MOST_SEGMENTS];
    if (!read_at(origin, &header, sizeof header, 0) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_phnum > MOST_SEGMENTS ||
        !read_at(origin, segments, header.e_phnum * sizeof *segments, header.e_phoff))
        return false;
    image->size = header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize;
    for (const Elf64_Phdr *segment = segments; segment < segments + header.e_phnum; segment++) {
        if (segment->p_type == PT_NOTE && !image->build_id[0])
            find_build_id(origin, segment, image);
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
            image->segment_count < PROF_MOST_CODE_SEGMENTS)
            image->segments[image->segment_count++] =
                (struct prof_code_segment){segment->p_offset, segment->p_filesz, segment->p_vaddr};
    }
    return true;
}

bool prof_image_read(int descriptor, struct prof_image *image)
{
    memset(image, 0, sizeof *image);
    return descriptor >= 0 && read_image((struct origin){descriptor, NULL}, image);
}

bool prof_image_read_vdso(struct prof_image *image)
{
    memset(image, 0, sizeof *image);
    const char *memory = (const char *)getauxval(AT_SYSINFO_EHDR);
    return memory && read_image((struct origin){-1, memory}, image);
}

uint64_t prof_image_address(const struct prof_image *image, uint64_t file_offset)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        const struct prof_code_segment *segment = &image->segments[i];
        if (file_offset - segment->file_offset < segment->file_size)
            return file_offset - segment->file_offset + segment->address;
    }
    return file_offset;
}
