#include "sources/hsa/image.h"

#include "base/bytes.h"
#include "base/file.h"

#include <ctype.h>
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LARGEST_IMAGE (UINT64_C(2) << 30)

struct place {
    int descriptor;
    uint64_t offset;
    uint64_t size;
};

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
static bool open_place(const char *uri, struct place *place)
{
    char path[PATH_MAX] = "/proc/self/mem";
    if (strncmp(uri, "file://", strlen("file://")) == 0)
        decode_path(uri + strlen("file://"), path);
    else if (strncmp(uri, "memory://", strlen("memory://")) != 0)
        return false;
    *place = (struct place){.descriptor = prof_open(path, O_RDONLY | O_NONBLOCK),
                            .offset = parameter_of(uri, "offset="),
                            .size = parameter_of(uri, "size=")};
    if (place->descriptor >= 0 && !place->size)
        place->size = prof_file_size(place->descriptor) - place->offset;
    return place->descriptor >= 0;
}

static bool read_part(const struct place *place, uint64_t offset, void *data, size_t size)
{
    return offset <= place->size && size <= place->size - offset &&
           prof_read_at(place->descriptor, data, size, place->offset + offset) == (ssize_t)size;
}

static bool read_header(const struct place *place, Elf64_Ehdr *header)
{
    return read_part(place, 0, header, sizeof *header) &&
           memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_machine == EM_AMDGPU;
}

static uint64_t padded(uint64_t size)
{
    return (size + 3) / 4 * 4;
}

static bool find_build_id(const struct place *place, const Elf64_Phdr *notes, char *build_id)
{
    struct {
        Elf64_Nhdr header;
        char owner[sizeof ELF_NOTE_GNU];
    } note;
    uint8_t bytes[PROF_HSA_BUILD_ID_SIZE / 2];
    for (uint64_t at = 0;
         at < notes->p_filesz && read_part(place, notes->p_offset + at, &note, sizeof note);
         at += sizeof note.header + padded(note.header.n_namesz) + padded(note.header.n_descsz)) {
        size_t size = note.header.n_descsz;
        if (note.header.n_type != NT_GNU_BUILD_ID ||
            memcmp(note.owner, ELF_NOTE_GNU, sizeof note.owner) != 0 || size > sizeof bytes ||
            !read_part(place, notes->p_offset + at + sizeof note, bytes, size))
            continue;
        for (size_t i = 0; i < size; i++)
            snprintf(build_id + 2 * i, sizeof "00", "%02x", bytes[i]);
        return size > 0;
    }
    return false;
}

bool prof_hsa_image_build_id(const char *uri, char build_id[PROF_HSA_BUILD_ID_SIZE])
{
    struct place place;
    if (!open_place(uri, &place))
        return false;
    Elf64_Ehdr header;
    bool is_found = false;
    size_t count = read_header(&place, &header) ? header.e_phnum : 0;
    for (size_t i = 0; i < count && !is_found; i++) {
        Elf64_Phdr segment;
        is_found =
            read_part(&place, header.e_phoff + i * sizeof segment, &segment, sizeof segment) &&
            segment.p_type == PT_NOTE && find_build_id(&place, &segment, build_id);
    }
    close(place.descriptor);
    return is_found;
}

char *prof_hsa_image_read(const char *uri, size_t *size)
{
    struct place place;
    if (!open_place(uri, &place))
        return NULL;
    Elf64_Ehdr header;
    char *image =
        place.size <= LARGEST_IMAGE && read_header(&place, &header) ? malloc(place.size) : NULL;
    if (image && !read_part(&place, 0, image, place.size)) {
        free(image);
        image = NULL;
    }
    close(place.descriptor);
    *size = place.size;
    return image;
}

static struct prof_input input_at(const char *image, size_t size, uint64_t offset)
{
    struct prof_input input = prof_input_of(image, size);
    prof_input_take(&input, offset);
    return input;
}

static bool take_copy(struct prof_input *input, void *copy, size_t size)
{
    const uint8_t *taken = prof_input_take(input, size);
    if (taken)
        memcpy(copy, taken, size);
    return taken != NULL;
}

void prof_hsa_image_visit_functions(const char *image, size_t size,
                                    prof_hsa_function_visitor *visit, void *data)
{
    Elf64_Ehdr header;
    memcpy(&header, image, sizeof header);
    struct prof_input sections = input_at(image, size, header.e_shoff);
    Elf64_Shdr section;
    for (size_t i = 0; i < header.e_shnum && take_copy(&sections, &section, sizeof section); i++) {
        if (section.sh_type != SHT_SYMTAB && section.sh_type != SHT_DYNSYM)
            continue;
        struct prof_input symbols = input_at(image, size, section.sh_offset);
        Elf64_Sym symbol;
        for (uint64_t left = section.sh_size / sizeof symbol;
             left > 0 && take_copy(&symbols, &symbol, sizeof symbol); left--)
            if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size)
                visit(symbol.st_value, symbol.st_size, data);
    }
}
