#include "symbols/core/reconstruct.h"

#include "base/file.h"
#include "symbols/core/image.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_DYNAMIC_ENTRIES = 256,
    BLOCK_SIZE = 64 * 1024,
    /* Linkers leave gaps between segments in memory that the file does not have. */
    WIDEST_GAP = 4 * 1024 * 1024
};

struct loaded {
    int memory;
    uint64_t bias;
    struct prof_elf_headers headers;
};

static bool read_memory(const struct loaded *loaded, void *data, size_t size, uint64_t address)
{
    return prof_read_at(loaded->memory, data, size, address) == (ssize_t)size;
}

/* Whether the headers at `address` are those of the file whose code is at `start`. */
static bool read_headers(struct loaded *loaded, uint64_t address, uint64_t start,
                         uint64_t file_offset)
{
    if (!prof_image_read_headers(prof_span_of_file(loaded->memory, address), &loaded->headers))
        return false;
    bool has_bias = false;
    for (size_t i = 0; i < loaded->headers.file.e_phnum; i++) {
        const Elf64_Phdr *segment = &loaded->headers.segments[i];
        if (segment->p_type != PT_LOAD)
            continue;
        if (!has_bias)
            loaded->bias = address + segment->p_offset - segment->p_vaddr;
        has_bias = true;
        if (segment->p_flags & PF_X &&
            loaded->bias + segment->p_vaddr - segment->p_offset == start - file_offset)
            return true;
    }
    return false;
}

static bool copy_segment(const struct loaded *loaded, const Elf64_Phdr *segment, int file)
{
    char *block = malloc(BLOCK_SIZE);
    bool is_whole = block != NULL;
    for (uint64_t done = 0; is_whole && done < segment->p_filesz; done += BLOCK_SIZE) {
        const uint64_t left = segment->p_filesz - done;
        const size_t size = left < BLOCK_SIZE ? left : BLOCK_SIZE;
        is_whole = read_memory(loaded, block, size, loaded->bias + segment->p_vaddr + done) &&
                   prof_write_at(file, block, size, segment->p_offset + done) == 0;
    }
    free(block);
    return is_whole;
}

/* Keeps the entries that lead to the symbols, to which glibc has added the bias. */
static bool copy_dynamic(const struct loaded *loaded, const Elf64_Phdr *segment, int file)
{
    Elf64_Dyn entries[MOST_DYNAMIC_ENTRIES];
    const size_t size = segment->p_filesz < sizeof entries ? segment->p_filesz : sizeof entries;
    if (!read_memory(loaded, entries, size, loaded->bias + segment->p_vaddr))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < size / sizeof *entries && entries[i].d_tag != DT_NULL; i++) {
        const Elf64_Sxword tag = entries[i].d_tag;
        const bool is_address =
            tag == DT_SYMTAB || tag == DT_STRTAB || tag == DT_HASH || tag == DT_GNU_HASH;
        if (is_address && entries[i].d_un.d_ptr >= loaded->bias)
            entries[i].d_un.d_ptr -= loaded->bias;
        if (is_address || tag == DT_STRSZ)
            entries[kept++] = entries[i];
    }
    memset(entries + kept, 0, size - kept * sizeof *entries);
    return prof_write_at(file, entries, size, segment->p_offset) == 0;
}

int prof_image_reconstruct(int memory, uint64_t start, uint64_t file_offset)
{
    struct loaded loaded = {.memory = memory};
    bool is_whole = false;
    for (uint64_t gap = 0; !is_whole && gap <= WIDEST_GAP; gap += (uint64_t)getpagesize())
        is_whole = read_headers(&loaded, start - file_offset - gap, start, file_offset);
    const int file = is_whole ? memfd_create("prof-image", MFD_CLOEXEC) : -1;
    if (file < 0)
        return -1;
    /* Writable segments are left out: they hold the program's data. */
    for (size_t i = 0; is_whole && i < loaded.headers.file.e_phnum; i++) {
        const Elf64_Phdr *segment = &loaded.headers.segments[i];
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W))
            is_whole = copy_segment(&loaded, segment, file);
        else if (segment->p_type == PT_DYNAMIC)
            is_whole = copy_dynamic(&loaded, segment, file);
    }
    /* Section headers are not loaded. */
    loaded.headers.file.e_shoff = 0;
    loaded.headers.file.e_shnum = 0;
    loaded.headers.file.e_shstrndx = SHN_UNDEF;
    if (is_whole && prof_write_at(file, &loaded.headers.file, sizeof(Elf64_Ehdr), 0) == 0)
        return file;
    close(file);
    return -1;
}
