#include "symbols/core/debug_info.h"

#include "symbols/core/ranges.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEEPEST_SCOPE = 256,
    MOST_REFERENCES = 8
};

struct unit {
    Dwarf_Die entry; /* with split DWARF the skeleton, which has the lines */
    bool is_indexed;
    bool is_fortran;
    struct prof_list functions;
};

/* Of a unit, by its index, or of a function. */
struct code {
    struct prof_address_range range;
    uint32_t unit;
    Dwarf_Die entry;
};

void prof_debug_info_note(struct prof_debug_info *info, const char *subject, const char *reason)
{
    if (!info->problem[0])
        snprintf(info->problem, sizeof info->problem, "%.300s: %.200s", subject, reason);
}

static int add_ranges(struct prof_list *list, Dwarf_Die *entry, uint32_t unit)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t at = 0; (at = prof_dw.dwarf_ranges(entry, at, &base, &start, &end)) > 0;) {
        /* The linker moves the functions that it discards to address 0 or 1. */
        if (start <= 1 || end <= start)
            continue;
        struct code *code = prof_list_append(list, sizeof *code);
        if (!code)
            return -ENOMEM;
        *code = (struct code){{start, end}, unit, *entry};
    }
    return 0;
}

/* Left to itself, libdw would open dwz's file later, whatever its build, and keep the descriptor.
 * False if it has done that. */
static bool attach_shared_file(struct prof_debug_info *info, const char *path)
{
    const char *link = NULL;
    const void *id = NULL;
    const ssize_t id_size = prof_dw.dwelf_dwarf_gnu_debugaltlink(info->dwarf, &link, &id);
    if (id_size <= 0)
        return true;
    char whole[2 * PATH_MAX];
    char *end = *link != '/' && realpath(path, whole) ? strrchr(whole, '/') + 1 : whole;
    snprintf(end, PATH_MAX, "%s", link);
    info->shared_file = prof_elf_find(whole, id, id_size, false);
    if (info->shared_file)
        info->shared = prof_dw.dwarf_begin_elf(info->shared_file, DWARF_C_READ, NULL);
    if (info->shared)
        prof_dw.dwarf_setalt(info->dwarf, info->shared);
    else
        prof_debug_info_note(info, link,
                             info->shared_file ? prof_dw.dwarf_errmsg(-1)
                                               : "it is missing, or belongs to another build");
    return prof_dw.dwarf_getalt(info->dwarf) == info->shared;
}

/* elfutils finds a unit by .debug_aranges, which Clang does not write. */
int prof_debug_info_read(struct prof_debug_info *info, Elf *elf, const char *path, bool opens_all)
{
    info->dwarf = prof_dw.dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (!info->dwarf || !attach_shared_file(info, path)) {
        prof_debug_info_note(
            info, ".debug_info",
            prof_elf_has_debug_section(elf)
                ? "it is damaged, or compressed in a way that this elfutils cannot read"
                : "its debug file has none");
        prof_debug_info_free(info);
        return 0;
    }
    Dwarf_Die entry;
    Dwarf_Die split;
    int status;
    for (Dwarf_CU *at = NULL;
         (status = prof_dw.dwarf_get_units(info->dwarf, at, &at, NULL, NULL, &entry,
                                           opens_all ? &split : NULL)) == 0;) {
        const int tag = entry.addr ? prof_dw.dwarf_tag(&entry) : 0;
        if (tag == DW_TAG_type_unit || tag == DW_TAG_partial_unit)
            continue;
        if (tag != DW_TAG_compile_unit && tag != DW_TAG_skeleton_unit) {
            prof_debug_info_note(info, ".debug_info",
                                 "a unit is damaged, or of an unknown version");
            continue;
        }
        struct unit *unit = prof_list_append(&info->units, sizeof *unit);
        if (!unit || add_ranges(&info->unit_ranges, &entry, info->units.count - 1)) {
            prof_debug_info_free(info);
            return -ENOMEM;
        }
        unit->entry = entry;
    }
    if (status < 0)
        prof_debug_info_note(info, ".debug_info", prof_dw.dwarf_errmsg(-1));
    prof_ranges_sort(&info->unit_ranges, sizeof(struct code));
    return 0;
}

void prof_debug_info_free(struct prof_debug_info *info)
{
    for (uint32_t i = 0; i < info->units.count; i++)
        prof_list_free(&((struct unit *)info->units.items)[i].functions);
    prof_list_free(&info->units);
    prof_list_free(&info->unit_ranges);
    prof_keyed_free(&info->parents);
    prof_dw.dwarf_end(info->dwarf);
    prof_dw.dwarf_end(info->shared);
    prof_dw.elf_end(info->shared_file);
    info->dwarf = info->shared = NULL;
    info->shared_file = NULL;
}

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return prof_dw.dwarf_formstring(prof_dw.dwarf_attr_integrate(entry, name, &attribute));
}

static uint32_t number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return prof_dw.dwarf_formudata(prof_dw.dwarf_attr_integrate(entry, name, &attribute), &number)
               ? 0
               : (uint32_t)number;
}

/* The number refers to the files of the attribute's unit, which need not be the entry's. */
static const char *file_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (prof_dw.dwarf_formudata(prof_dw.dwarf_attr_integrate(entry, name, &attribute), &number) ||
        prof_dw.dwarf_cu_info(attribute.cu, NULL, NULL, &unit, NULL, NULL, NULL, NULL) ||
        prof_dw.dwarf_getsrcfiles(&unit, &files, NULL))
        return NULL;
    return prof_dw.dwarf_filesrc(files, number, NULL, NULL);
}

static bool is_named_scope(int tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_subprogram;
}

/* `scope` is the nearest named scope that is or holds `parent`, or NULL.
 * NOLINTNEXTLINE(misc-no-recursion): bounded by `depth` */
static int index_children(struct prof_debug_info *info, struct unit *unit, Dwarf_Die *parent,
                          const Dwarf_Die *scope, unsigned depth)
{
    Dwarf_Die child;
    int status = depth < DEEPEST_SCOPE ? prof_dw.dwarf_child(parent, &child) : 1;
    for (; status == 0; status = prof_dw.dwarf_siblingof(&child, &child)) {
        const int tag = prof_dw.dwarf_tag(&child);
        const bool is_named = is_named_scope(tag);
        if (is_named && scope) {
            Dwarf_Die *kept =
                prof_keyed_obtain(&info->parents, (uintptr_t)child.addr, sizeof *kept);
            if (!kept)
                return -ENOMEM;
            *kept = *scope;
        }
        if (tag == DW_TAG_subprogram && add_ranges(&unit->functions, &child, 0))
            return -ENOMEM;
        if ((is_named || tag == DW_TAG_lexical_block) &&
            index_children(info, unit, &child, is_named ? &child : scope, depth + 1))
            return -ENOMEM;
    }
    if (status < 0)
        prof_debug_info_note(info, ".debug_info", prof_dw.dwarf_errmsg(-1));
    return 0;
}

static int index_unit(struct prof_debug_info *info, struct unit *unit)
{
    unit->is_indexed = true;
    uint8_t type = 0;
    Dwarf_Die split = {0};
    prof_dw.dwarf_cu_info(unit->entry.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    Dwarf_Die *root = type == DW_UT_skeleton ? &split : &unit->entry;
    if (!root->addr) {
        const char *name = text_of(&unit->entry, DW_AT_dwo_name);
        name = name ? name : text_of(&unit->entry, DW_AT_GNU_dwo_name);
        prof_debug_info_note(
            info, name ? name : "a .dwo file",
            "it is missing, or belongs to another build; a .dwp package needs elfutils 0.191");
        return 0;
    }
    const int language = prof_dw.dwarf_srclang(root);
    unit->is_fortran = language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
                       language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
                       language == DW_LANG_Fortran08;
    int err = index_children(info, unit, root, NULL, 0);
    prof_ranges_sort(&unit->functions, sizeof(struct code));
    return err;
}

static struct unit *unit_at(const struct prof_debug_info *info, uint64_t address)
{
    const struct code *code = prof_ranges_find(&info->unit_ranges, address, sizeof *code);
    return code ? (struct unit *)info->units.items + code->unit : NULL;
}

/* Moves `scope` to its inlined call or block that covers the address. */
static bool enter_child(Dwarf_Die *scope, uint64_t address)
{
    Dwarf_Die child;
    for (int status = prof_dw.dwarf_child(scope, &child); status == 0;
         status = prof_dw.dwarf_siblingof(&child, &child)) {
        const int tag = prof_dw.dwarf_tag(&child);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
            prof_dw.dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}

static void describe(struct prof_debug_function *function, Dwarf_Die *entry, bool is_fortran)
{
    Dwarf_Attribute attribute;
    function->entry = *entry;
    function->has_entry = true;
    function->is_fortran = is_fortran;
    function->is_static = !prof_dw.dwarf_attr_integrate(entry, DW_AT_external, &attribute);
    function->name = text_of(entry, DW_AT_name);
    function->linkage_name = text_of(entry, DW_AT_linkage_name);
    if (!function->linkage_name)
        function->linkage_name = text_of(entry, DW_AT_MIPS_linkage_name);
    function->declared_file = file_of(entry, DW_AT_decl_file);
    function->declared_line = number_of(entry, DW_AT_decl_line);
}

static uint32_t find_line(struct prof_debug_info *info, struct unit *unit, uint64_t address,
                          const char **file)
{
    Dwarf_Lines *lines;
    size_t count;
    if (prof_dw.dwarf_getsrclines(&unit->entry, &lines, &count))
        prof_debug_info_note(info, ".debug_line", prof_dw.dwarf_errmsg(-1));
    Dwarf_Line *line = prof_dw.dwarf_getsrc_die(&unit->entry, address);
    int number;
    if (!line || prof_dw.dwarf_lineno(line, &number))
        return 0;
    *file = prof_dw.dwarf_linesrc(line, NULL, NULL);
    return (uint32_t)number;
}

uint32_t prof_debug_info_line(struct prof_debug_info *info, uint64_t address, const char **file)
{
    struct unit *unit = unit_at(info, address);
    return unit ? find_line(info, unit, address, file) : 0;
}

int prof_debug_info_locate(struct prof_debug_info *info, uint64_t address,
                           struct prof_debug_function functions[PROF_MOST_INLINED])
{
    functions[0] = (struct prof_debug_function){0};
    struct unit *unit = unit_at(info, address);
    if (!unit)
        return 1;
    if (!unit->is_indexed && index_unit(info, unit))
        return -ENOMEM;
    functions[0].line = find_line(info, unit, address, &functions[0].file);
    const struct code *code = prof_ranges_find(&unit->functions, address, sizeof *code);
    if (!code)
        return 1;

    Dwarf_Die nest[PROF_MOST_INLINED] = {code->entry};
    int count = 1;
    for (Dwarf_Die scope = code->entry; count < PROF_MOST_INLINED && enter_child(&scope, address);)
        if (prof_dw.dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
            nest[count++] = scope;
    for (int i = 0; i < count; i++) {
        Dwarf_Die *entry = &nest[count - 1 - i];
        describe(&functions[i], entry, unit->is_fortran);
        if (i + 1 < count)
            functions[i + 1] = (struct prof_debug_function){
                .file = file_of(entry, DW_AT_call_file), .line = number_of(entry, DW_AT_call_line)};
    }
    return count;
}

/* Several rows may have one address, and dwarf_getsrc_die() gives the last of them. */
uint32_t prof_debug_info_first_line(const struct prof_debug_info *info, uint64_t address)
{
    struct unit *unit = unit_at(info, address);
    Dwarf_Lines *lines;
    size_t count;
    if (!unit || prof_dw.dwarf_getsrclines(&unit->entry, &lines, &count))
        return 0;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *line = prof_dw.dwarf_onesrcline(lines, i);
        Dwarf_Addr start;
        bool is_end;
        int number;
        if (!prof_dw.dwarf_lineaddr(line, &start) && start == address &&
            !prof_dw.dwarf_lineendsequence(line, &is_end) && !is_end &&
            !prof_dw.dwarf_lineno(line, &number))
            return (uint32_t)number;
    }
    return 0;
}

/* Only the declaration lies within the class or namespace. */
static Dwarf_Die declaration_of(Dwarf_Die entry)
{
    for (int i = 0; i < MOST_REFERENCES; i++) {
        Dwarf_Attribute attribute;
        Dwarf_Die next;
        if ((!prof_dw.dwarf_attr(&entry, DW_AT_abstract_origin, &attribute) &&
             !prof_dw.dwarf_attr(&entry, DW_AT_specification, &attribute)) ||
            !prof_dw.dwarf_formref_die(&attribute, &next))
            break;
        entry = next;
    }
    return entry;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by `depth` */
static void put_scoped(const struct prof_debug_info *info, Dwarf_Die entry, struct prof_bytes *text,
                       unsigned depth)
{
    entry = declaration_of(entry);
    const Dwarf_Die *parent = prof_keyed_find(&info->parents, (uintptr_t)entry.addr, sizeof entry);
    if (parent && depth < DEEPEST_SCOPE) {
        put_scoped(info, *parent, text, depth + 1);
        prof_bytes_put(text, "::", 2);
    }
    char unnamed[48] = "(anonymous namespace)";
    const char *name = text_of(&entry, DW_AT_name);
    if (!name && prof_dw.dwarf_tag(&entry) != DW_TAG_namespace) {
        /* GCC gives the class of a lambda no line, but the members that it declares for it do. */
        uint32_t line = number_of(&entry, DW_AT_decl_line);
        Dwarf_Die member;
        for (int status = prof_dw.dwarf_child(&entry, &member); !line && status == 0;
             status = prof_dw.dwarf_siblingof(&member, &member))
            line = number_of(&member, DW_AT_decl_line);
        snprintf(unnamed, sizeof unnamed, line ? "{lambda at line %u}" : "{lambda}", line);
    }
    name = name ? name : unnamed;
    prof_bytes_put(text, name, strlen(name));
}

void prof_debug_info_put_name(const struct prof_debug_info *info,
                              const struct prof_debug_function *function, struct prof_bytes *text)
{
    put_scoped(info, function->entry, text, 0);
}
