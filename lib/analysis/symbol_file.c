#include "analysis/symbol_file.h"

#if PROF_HAVE_ELFUTILS

#include "base/file.h"
#include "base/libdw.h"
#include "base/list.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                            \
    X(elf_begin) X(elf_end) X(dwelf_elf_gnu_build_id) X(dwfl_begin) X(dwfl_end)                 \
    X(dwfl_report_elf) X(dwfl_report_end) X(dwfl_module_addrname) X(dwfl_module_nextcu)         \
    X(dwarf_ranges) X(dwarf_getsrc_die) X(dwarf_linesrc) X(dwarf_lineno) X(dwarf_tag)           \
    X(dwarf_child) X(dwarf_siblingof) X(dwarf_haspc) X(dwarf_attr) X(dwarf_attr_integrate)      \
    X(dwarf_formstring) X(dwarf_formudata) X(dwarf_getsrcfiles) X(dwarf_filesrc)
/* clang-format on */

enum {
    DEEPEST_SCOPE = 256
};

static struct {
    FUNCTIONS(PROF_LIBDW_MEMBER)
} dw;

struct unit_range {
    uint64_t start;
    uint64_t end;
    Dwarf_Die *unit;
};

struct prof_symbol_file {
    Dwfl_Callbacks callbacks;
    const char *path;
    const char *build_id;
    const char *folders;
    Dwfl *session;
    Dwfl_Module *module;
    Dwarf_Addr bias;
    /* elfutils finds a unit by .debug_aranges, which Clang does not write. */
    struct prof_list units;
};

/* elfutils passes its callbacks no context before a module exists, and asks only in open. */
static const struct prof_symbol_file *opening;

const char *prof_symbol_files_prepare(void)
{
    static bool was_tried;
    static bool is_loaded;
    if (!was_tried)
        is_loaded = PROF_LIBDW_LOAD(dw, FUNCTIONS);
    was_tried = true;
    return is_loaded ? NULL : "libdw.so.1 cannot be loaded; install elfutils (libdw1)";
}

static bool has_build_id(Elf *elf, const char *wanted)
{
    const void *bytes;
    ssize_t size = dw.dwelf_elf_gnu_build_id(elf, &bytes);
    if (size <= 0 || !wanted)
        return size <= 0 && !wanted;
    bool matches = strlen(wanted) == 2 * (size_t)size;
    for (ssize_t i = 0; matches && i < size; i++) {
        char digits[3];
        snprintf(digits, sizeof digits, "%02x", ((const uint8_t *)bytes)[i]);
        matches = strncasecmp(digits, wanted + 2 * i, 2) == 0;
    }
    return matches;
}

/* A store names the path, which may be anything by now. Negative if it is not the file. */
static int open_matching(const char *path, const char *build_id)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return -1;
    int descriptor = prof_open(path, O_RDONLY);
    Elf *elf = descriptor >= 0 ? dw.elf_begin(descriptor, ELF_C_READ_MMAP, NULL) : NULL;
    bool matches = elf && has_build_id(elf, build_id);
    if (elf)
        dw.elf_end(elf);
    if (!matches && descriptor >= 0)
        close(descriptor);
    return matches ? descriptor : -1;
}

struct debug_search {
    const char *main_path;
    int descriptor;
    char *path;
};

static bool accept_debug_file(const char *candidate, void *context)
{
    struct debug_search *search = context;
    if (strcmp(candidate, search->main_path) == 0)
        return false;
    search->descriptor = open_matching(candidate, opening->build_id);
    search->path = search->descriptor >= 0 ? strdup(candidate) : NULL;
    return search->descriptor >= 0;
}

/* Not the standard one, which may ask a debuginfod server. */
static int find_debug_file(Dwfl_Module *module, void **was_asked, const char *name, Dwarf_Addr base,
                           const char *main_path, const char *link, GElf_Word checksum, char **path)
{
    (void)module, (void)name, (void)base;
    /* Without a checksum, the link is to a shared dwz file, which libdw then finds by itself. */
    if (!opening || !opening->build_id || *was_asked || (link && !checksum))
        return -1;
    *was_asked = was_asked;
    struct debug_search search = {main_path ? main_path : "", -1, NULL};
    prof_symbol_search(opening->path, opening->build_id, opening->folders, accept_debug_file,
                       &search);
    *path = search.path;
    return search.descriptor;
}

static int compare_starts(const void *left, const void *right)
{
    uint64_t left_start = ((const struct unit_range *)left)->start;
    uint64_t right_start = ((const struct unit_range *)right)->start;
    return (left_start > right_start) - (left_start < right_start);
}

static void index_units(struct prof_symbol_file *file)
{
    for (Dwarf_Die *unit = NULL; (unit = dw.dwfl_module_nextcu(file->module, unit, &file->bias));) {
        Dwarf_Addr base;
        Dwarf_Addr start;
        Dwarf_Addr end;
        for (ptrdiff_t at = 0; (at = dw.dwarf_ranges(unit, at, &base, &start, &end)) > 0;) {
            /* The linker moves the functions that it discards to address 0 or 1. */
            struct unit_range *range =
                start > 1 && end > start ? prof_list_append(&file->units, sizeof *range) : NULL;
            if (range)
                *range = (struct unit_range){start, end, unit};
        }
    }
    if (file->units.count)
        qsort(file->units.items, file->units.count, sizeof(struct unit_range), compare_starts);
}

struct prof_symbol_file *prof_symbol_file_open(const char *path, const char *build_id,
                                               const char *folders)
{
    int descriptor = open_matching(path, build_id);
    if (descriptor < 0)
        return NULL;
    struct prof_symbol_file *file = calloc(1, sizeof *file);
    if (file) {
        *file = (struct prof_symbol_file){.callbacks.find_debuginfo = find_debug_file,
                                          .path = path,
                                          .build_id = build_id,
                                          .folders = folders};
        file->session = dw.dwfl_begin(&file->callbacks);
    }
    /* At bias 0, so that its addresses are the file's own. */
    if (file && file->session)
        file->module = dw.dwfl_report_elf(file->session, path, path, descriptor, 0, true);
    if (!file || !file->module) {
        close(descriptor);
        prof_symbol_file_close(file);
        return NULL;
    }
    dw.dwfl_report_end(file->session, NULL, NULL);
    opening = file;
    index_units(file);
    opening = NULL;
    return file;
}

void prof_symbol_file_close(struct prof_symbol_file *file)
{
    if (!file)
        return;
    if (file->session)
        dw.dwfl_end(file->session);
    prof_list_free(&file->units);
    free(file);
}

static Dwarf_Die *unit_at(const struct prof_symbol_file *file, uint64_t address)
{
    const struct unit_range *ranges = file->units.items;
    uint32_t low = 0;
    for (uint32_t high = file->units.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (ranges[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < ranges[low - 1].end ? ranges[low - 1].unit : NULL;
}

struct nest {
    uint64_t address;
    size_t count;
    Dwarf_Die calls[PROF_MOST_INLINED - 1]; /* the inlined ones, outermost first */
};

/* These have no addresses of their own, but may hold functions. */
static bool is_container(int tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by `depth` */
static bool descend(Dwarf_Die *parent, struct nest *nest, unsigned depth)
{
    Dwarf_Die child;
    if (depth > DEEPEST_SCOPE || dw.dwarf_child(parent, &child) != 0)
        return false;
    do {
        int tag = dw.dwarf_tag(&child);
        bool is_call = tag == DW_TAG_inlined_subroutine;
        if (!is_call && !is_container(tag))
            continue;
        bool covers = dw.dwarf_haspc(&child, nest->address) > 0;
        if (covers && is_call && nest->count < PROF_MOST_INLINED - 1)
            nest->calls[nest->count++] = child;
        if (((covers || !is_call) && descend(&child, nest, depth + 1)) || covers)
            return true;
    } while (dw.dwarf_siblingof(&child, &child) == 0);
    return false;
}

static const char *name_of(Dwarf_Die *call)
{
    static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    const char *name = NULL;
    Dwarf_Attribute attribute;
    for (size_t i = 0; i < sizeof names / sizeof *names && !name; i++)
        name = dw.dwarf_formstring(dw.dwarf_attr_integrate(call, names[i], &attribute));
    return name;
}

static struct prof_location call_site(Dwarf_Die *unit, Dwarf_Die *call)
{
    struct prof_location site = {0};
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Files *files;
    if (dw.dwarf_formudata(dw.dwarf_attr(call, DW_AT_call_line, &attribute), &number) == 0)
        site.line = (uint32_t)number;
    if (dw.dwarf_formudata(dw.dwarf_attr(call, DW_AT_call_file, &attribute), &number) == 0 &&
        dw.dwarf_getsrcfiles(unit, &files, NULL) == 0)
        site.file = dw.dwarf_filesrc(files, number, NULL, NULL);
    return site;
}

size_t prof_symbol_file_locate(struct prof_symbol_file *file, uint64_t address,
                               struct prof_location locations[PROF_MOST_INLINED])
{
    struct nest nest = {.address = address - file->bias};
    Dwarf_Die *unit = unit_at(file, nest.address);
    Dwarf_Line *line = unit ? dw.dwarf_getsrc_die(unit, nest.address) : NULL;
    locations[0] = (struct prof_location){0};
    int number;
    if (line && dw.dwarf_lineno(line, &number) == 0)
        locations[0] = (struct prof_location){.file = dw.dwarf_linesrc(line, NULL, NULL),
                                              .line = (uint32_t)number};
    if (unit)
        descend(unit, &nest, 0);
    for (size_t i = 0; i < nest.count; i++) {
        Dwarf_Die *call = &nest.calls[nest.count - 1 - i];
        locations[i].function = name_of(call);
        locations[i].is_inlined = true;
        locations[i + 1] = call_site(unit, call);
    }
    locations[nest.count].function = dw.dwfl_module_addrname(file->module, address);
    return nest.count + 1;
}

#else

const char *prof_symbol_files_prepare(void)
{
    return "prof was built without elfutils; build it with libdw-dev";
}

struct prof_symbol_file *prof_symbol_file_open(const char *path, const char *build_id,
                                               const char *folders)
{
    (void)path, (void)build_id, (void)folders;
    return NULL;
}

void prof_symbol_file_close(struct prof_symbol_file *file)
{
    (void)file;
}

size_t prof_symbol_file_locate(struct prof_symbol_file *file, uint64_t address,
                               struct prof_location locations[PROF_MOST_INLINED])
{
    (void)file, (void)address;
    locations[0] = (struct prof_location){0};
    return 1;
}

#endif
