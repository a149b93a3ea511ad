#include "symbols/core/object.h"

#include "base/file.h"
#include "symbols/core/debug_info.h"
#include "symbols/core/image.h"
#include "symbols/core/search.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct file {
    Elf *elf;
    Dwarf *dwarf;
    char build_id[PROF_BUILD_ID_SIZE];
};

struct prof_object {
    char *adopted;
    struct file main;   /* the debug file, where there is one */
    struct file shared; /* what dwz has moved out of it */
    struct prof_debug_info lines;
};

static Elf *map_file(int descriptor)
{
    if (descriptor < 0)
        return NULL;
    Elf *elf = prof_dw.elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    prof_dw.elf_cntl(elf, ELF_C_FDDONE);
    close(descriptor);
    return elf;
}

static bool take_debug_file(const char *path, void *context)
{
    struct file *file = context;
    Elf *elf = map_file(prof_open(path, O_RDONLY));
    const bool fits = elf && prof_elf_has_build_id(elf, file->build_id) &&
                      (!file->elf || prof_elf_has_debug_section(elf));
    prof_dw.elf_end(fits ? file->elf : elf);
    if (fits)
        file->elf = elf;
    return fits;
}

static void find_debug_file(struct file *file, const char *path, const void *id, ssize_t id_size)
{
    if (id_size > 0 && prof_format_build_id(id, (size_t)id_size, file->build_id))
        prof_symbol_search((struct prof_symbol_search){
            .path = path, .build_id = file->build_id, .accept = take_debug_file, .context = file});
}

static void read_lines(struct prof_object *object)
{
    Dwarf *dwarf = object->main.dwarf =
        prof_dw.dwarf_begin_elf(object->main.elf, DWARF_C_READ, NULL);
    if (!dwarf)
        return;
    /* Left to itself, libdw would open that file later, and keep the descriptor. */
    const char *path = NULL;
    const void *id = NULL;
    const ssize_t id_size = prof_dw.dwelf_dwarf_gnu_debugaltlink(dwarf, &path, &id);
    find_debug_file(&object->shared, path, id, id_size);
    if (object->shared.elf)
        object->shared.dwarf = prof_dw.dwarf_begin_elf(object->shared.elf, DWARF_C_READ, NULL);
    if (object->shared.dwarf)
        prof_dw.dwarf_setalt(dwarf, object->shared.dwarf);
    if (prof_debug_info_read(&object->lines, dwarf, 0))
        prof_debug_info_free(&object->lines);
}

struct prof_object *prof_object_open(int descriptor, const char *path, bool wants_lines)
{
    struct prof_object *object = prof_elfutils_is_loaded() ? calloc(1, sizeof *object) : NULL;
    if (object)
        object->main.elf = map_file(descriptor);
    else if (descriptor >= 0)
        close(descriptor);
    if (!object || !object->main.elf) {
        free(object);
        return NULL;
    }
    const void *id = NULL;
    const ssize_t id_size = prof_dw.dwelf_elf_gnu_build_id(object->main.elf, &id);
    if (!prof_elf_has_debug_section(object->main.elf))
        find_debug_file(&object->main, path, id, id_size);
    if (wants_lines)
        read_lines(object);
    return object;
}

struct prof_object *prof_object_adopt(char *bytes, size_t size)
{
    struct prof_object *object = prof_elfutils_is_loaded() ? calloc(1, sizeof *object) : NULL;
    if (!object) {
        free(bytes);
        return NULL;
    }
    object->adopted = bytes;
    object->main.elf = prof_dw.elf_memory(bytes, size);
    if (object->main.elf)
        read_lines(object);
    if (object->main.dwarf)
        return object;
    prof_object_close(object);
    return NULL;
}

void prof_object_close(struct prof_object *object)
{
    if (!object)
        return;
    prof_debug_info_free(&object->lines);
    prof_dw.dwarf_end(object->main.dwarf);
    prof_dw.dwarf_end(object->shared.dwarf);
    prof_dw.elf_end(object->main.elf);
    prof_dw.elf_end(object->shared.elf);
    free(object->adopted);
    free(object);
}

struct match {
    uint64_t address;
    Elf64_Sym symbol;
    const char *name;
};

/* Of several names for one function, the first, but a global before a weak before a local one. */
static void match_symbol(const Elf64_Sym *symbol, const char *name, void *data)
{
    struct match *best = data;
    const int binding = ELF64_ST_BIND(symbol->st_info);
    const int known = ELF64_ST_BIND(best->symbol.st_info);
    if (best->address - symbol->st_value < symbol->st_size &&
        (!best->name || (binding != known && (binding == STB_GLOBAL || known == STB_LOCAL))))
        *best = (struct match){best->address, *symbol, name};
}

const char *prof_object_symbol(const struct prof_object *object, uint64_t address, uint64_t *offset)
{
    struct match best = {.address = address};
    size_t size = 0;
    const char *bytes = object ? prof_dw.elf_rawfile(object->main.elf, &size) : NULL;
    if (bytes)
        prof_image_visit_functions(bytes, size, match_symbol, &best);
    *offset = address - best.symbol.st_value;
    return best.name;
}

uint32_t prof_object_line(struct prof_object *object, uint64_t address, const char **file)
{
    const char *found = NULL;
    const uint32_t line = object ? prof_debug_info_line(&object->lines, address, &found) : 0;
    if (line && found)
        *file = found;
    return found ? line : 0;
}
