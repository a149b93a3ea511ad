#include "symbols/core/image.h"

#include "base/file.h"

#include <stdio.h>
#include <string.h>

#define MOST_NOTE_BYTES 2048

bool prof_format_build_id(const uint8_t *id, size_t size, char text[PROF_BUILD_ID_SIZE])
{
    if (2 * size >= PROF_BUILD_ID_SIZE)
        return false;
    for (size_t i = 0; i < size; i++)
        snprintf(text + 2 * i, sizeof "00", "%02x", id[i]);
    return true;
}

bool prof_image_copy(struct prof_image_span span, uint64_t offset, void *data, size_t size)
{
    if (offset > span.size || size > span.size - offset)
        return false;
    if (!span.memory)
        return prof_read_at(span.descriptor, data, size, span.offset + offset) == (ssize_t)size;
    memcpy(data, span.memory + offset, size);
    return true;
}

bool prof_image_read_headers(struct prof_image_span span, struct prof_elf_headers *headers)
{
    Elf64_Ehdr *file = &headers->file;
    return prof_image_copy(span, 0, file, sizeof *file) &&
           memcmp(file->e_ident, ELFMAG, SELFMAG) == 0 && file->e_ident[EI_CLASS] == ELFCLASS64 &&
           file->e_phnum <= PROF_MOST_SEGMENTS &&
           prof_image_copy(span, file->e_phoff, headers->segments,
                           file->e_phnum * sizeof(Elf64_Phdr));
}

static void find_build_id(struct prof_image_span span, const Elf64_Phdr *segment,
                          struct prof_image *image)
{
    uint8_t notes[MOST_NOTE_BYTES];
    size_t size = segment->p_filesz < sizeof notes ? segment->p_filesz : sizeof notes;
    size_t mask = segment->p_align == 8 ? 7 : 3;
    if (!prof_image_copy(span, segment->p_offset, notes, size))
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
            prof_format_build_id(notes + value, note.n_descsz, image->build_id))
            return;
        at = (value + note.n_descsz + mask) & ~mask;
    }
}

bool prof_image_read(struct prof_image_span span, struct prof_image *image)
{
    memset(image, 0, sizeof *image);
    struct prof_elf_headers headers;
    if (!prof_image_read_headers(span, &headers))
        return false;
    image->machine = headers.file.e_machine;
    image->size = headers.file.e_shoff + (uint64_t)headers.file.e_shnum * headers.file.e_shentsize;
    for (size_t i = 0; i < headers.file.e_phnum; i++) {
        const Elf64_Phdr *segment = &headers.segments[i];
        if (segment->p_type == PT_NOTE && !image->build_id[0])
            find_build_id(span, segment, image);
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
            image->segment_count < PROF_MOST_CODE_SEGMENTS)
            image->segments[image->segment_count++] =
                (struct prof_code_segment){segment->p_offset, segment->p_filesz, segment->p_vaddr};
    }
    return true;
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

void prof_image_visit_functions(const char *bytes, size_t size, prof_function_visitor *visit,
                                void *data)
{
    const struct prof_image_span span = {.memory = bytes, .size = size};
    Elf64_Ehdr file;
    Elf64_Shdr table;
    Elf64_Shdr names;
    Elf64_Sym symbol;
    const size_t count = prof_image_copy(span, 0, &file, sizeof file) ? file.e_shnum : 0;
    for (size_t i = 0; i < count; i++) {
        if (!prof_image_copy(span, file.e_shoff + i * sizeof table, &table, sizeof table) ||
            (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) ||
            !prof_image_copy(span, file.e_shoff + table.sh_link * sizeof names, &names,
                             sizeof names) ||
            names.sh_offset > size || names.sh_size - 1 >= size - names.sh_offset ||
            bytes[names.sh_offset + names.sh_size - 1])
            continue;
        for (uint64_t at = 0; at < table.sh_size &&
                              prof_image_copy(span, table.sh_offset + at, &symbol, sizeof symbol);
             at += sizeof symbol)
            if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size &&
                symbol.st_shndx != SHN_UNDEF && symbol.st_name < names.sh_size)
                visit(&symbol, bytes + names.sh_offset + symbol.st_name, data);
    }
}
