#include "symbols/core/object.h"

#include "symbols/core/debug_info.h"
#include "symbols/core/image.h"

#include <stdlib.h>
#include <unistd.h>

struct prof_object {
    char *adopted;
    Elf *elf; /* the debug file, where there is one */
    struct prof_debug_info lines;
};

struct prof_object *prof_object_open(int descriptor, const char *path, bool wants_lines)
{
    struct prof_object *object = prof_elfutils_is_loaded() ? calloc(1, sizeof *object) : NULL;
    if (object)
        object->elf = prof_elf_map(descriptor);
    else if (descriptor >= 0)
        close(descriptor);
    if (!object || !object->elf) {
        free(object);
        return NULL;
    }
    const void *id = NULL;
    const ssize_t id_size = prof_dw.dwelf_elf_gnu_build_id(object->elf, &id);
    Elf *debug =
        prof_elf_has_debug_section(object->elf) ? NULL : prof_elf_find(path, id, id_size, true);
    if (debug) {
        prof_dw.elf_end(object->elf);
        object->elf = debug;
    }
    if (wants_lines)
        prof_debug_info_read(&object->lines, object->elf, path, false);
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
    object->elf = prof_dw.elf_memory(bytes, size);
    if (object->elf)
        prof_debug_info_read(&object->lines, object->elf, "", false);
    if (object->lines.dwarf)
        return object;
    prof_object_close(object);
    return NULL;
}

void prof_object_close(struct prof_object *object)
{
    if (!object)
        return;
    prof_debug_info_free(&object->lines);
    prof_dw.elf_end(object->elf);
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
    const char *bytes = object ? prof_dw.elf_rawfile(object->elf, &size) : NULL;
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
