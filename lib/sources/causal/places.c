#include "sources/causal/places.h"

#include "base/demangle.h"
#include "base/file.h"
#include "base/isolation.h"
#include "base/libdw.h"
#include "base/text.h"
#include "sources/causal/names.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EACH_FUNCTION(X)            \
    X(dwfl_begin)                   \
    X(dwfl_end)                     \
    X(dwfl_report_begin)            \
    X(dwfl_report_end)              \
    X(dwfl_linux_proc_report)       \
    X(dwfl_build_id_find_debuginfo) \
    X(dwfl_addrmodule)              \
    X(dwfl_module_info)             \
    X(dwfl_module_addrname)         \
    X(dwfl_module_addrdie)          \
    X(dwfl_module_nextcu)           \
    X(dwarf_haspc)                  \
    X(dwarf_getsrc_die)             \
    X(dwarf_lineno)                 \
    X(dwarf_linesrc)

static struct {
    EACH_FUNCTION(PROF_LIBDW_MEMBER)
} dw;

static pthread_once_t load_once = PTHREAD_ONCE_INIT;
static bool is_loaded;

struct prof_places {
    Dwfl_Callbacks callbacks;
    Dwfl *modules;
    bool wants_lines;
};

static void load(void)
{
    is_loaded = PROF_LIBDW_LOAD(dw, EACH_FUNCTION);
}

bool prof_places_are_available(void)
{
    pthread_once(&load_once, load);
    return is_loaded;
}

/* That of elfutils would leave its descriptor to the programs that the host executes. */
static int open_module(Dwfl_Module *module, void **user, const char *path, Dwarf_Addr base,
                       char **file_name, Elf **elf)
{
    (void)module, (void)user, (void)base, (void)elf;
    int descriptor = path[0] == '/' ? prof_open(path, O_RDONLY) : -1;
    if (descriptor < 0)
        return -1;
    *file_name = strdup(path);
    return descriptor;
}

struct prof_places *prof_places_create(bool wants_lines)
{
    struct prof_places *places = prof_places_are_available() ? calloc(1, sizeof *places) : NULL;
    if (!places)
        return NULL;
    /* By build id only: the standard search would go on to ask a server. */
    places->callbacks = (Dwfl_Callbacks){.find_elf = open_module,
                                         .find_debuginfo = dw.dwfl_build_id_find_debuginfo};
    places->wants_lines = wants_lines;
    places->modules = dw.dwfl_begin(&places->callbacks);
    if (!places->modules) {
        free(places);
        return NULL;
    }
    return places;
}

/* It closes the files that the sampler's thread opened. */
static void close_modules(void *modules)
{
    dw.dwfl_end(modules);
}

void prof_places_destroy(struct prof_places *places)
{
    if (places)
        prof_run_isolated(close_modules, places->modules);
    free(places);
}

void prof_places_refresh(struct prof_places *places)
{
    dw.dwfl_report_begin(places->modules);
    dw.dwfl_linux_proc_report(places->modules, getpid());
    dw.dwfl_report_end(places->modules, NULL, NULL);
}

static const char *file_name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static enum prof_place_owner owner_of(const char *path, const char *symbol)
{
    if (prof_starts_with(file_name_of(path), "libprof_preload") ||
        prof_starts_with(file_name_of(path), "libprof-causal") ||
        (symbol && prof_starts_with(symbol, "prof_causal_pause")))
        return PROF_PLACE_PROFILER;
    bool is_library = strstr(file_name_of(path), ".so") != NULL;
    if (path[0] != '/' ||
        (is_library && (prof_starts_with(path, "/lib") || prof_starts_with(path, "/usr/lib"))))
        return PROF_PLACE_SYSTEM;
    return PROF_PLACE_PROGRAM;
}

static const char *name_function(const char *path, const char *symbol)
{
    char *text = NULL;
    if (symbol)
        text = prof_demangle(symbol);
    else if (asprintf(&text, "[%s]", path[0] == '/' ? file_name_of(path) : "vdso") < 0)
        return NULL;
    const char *name = prof_causal_keep_name(text);
    free(text);
    return name;
}

static Dwarf_Line *find_line(Dwfl_Module *module, uint64_t address)
{
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = dw.dwfl_module_addrdie(module, address, &bias);
    if (unit && dw.dwarf_haspc(unit, address - bias) > 0)
        return dw.dwarf_getsrc_die(unit, address - bias);
    /* Clang writes no index of addresses. */
    for (unit = NULL; (unit = dw.dwfl_module_nextcu(module, unit, &bias));)
        if (dw.dwarf_haspc(unit, address - bias) > 0)
            return dw.dwarf_getsrc_die(unit, address - bias);
    return NULL;
}

static const char *name_line(Dwfl_Module *module, uint64_t address, const char *function)
{
    Dwarf_Line *line = find_line(module, address);
    const char *file = line ? dw.dwarf_linesrc(line, NULL, NULL) : NULL;
    int number = 0;
    char *text = NULL;
    if (!file || dw.dwarf_lineno(line, &number) != 0 || !number ||
        asprintf(&text, "%s (%s:%d)", function, file_name_of(file), number) < 0)
        return function;
    const char *name = prof_causal_keep_name(text);
    free(text);
    return name;
}

struct prof_place prof_places_find(struct prof_places *places, uint64_t address)
{
    Dwfl_Module *module = dw.dwfl_addrmodule(places->modules, address);
    if (!module)
        return (struct prof_place){.owner = PROF_PLACE_SYSTEM};
    const char *path = dw.dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    const char *symbol = dw.dwfl_module_addrname(module, address);
    struct prof_place place = {.owner = owner_of(path, symbol)};
    place.line = place.function = name_function(path, symbol);
    if (places->wants_lines && place.function && place.owner == PROF_PLACE_PROGRAM)
        place.line = name_line(module, address, place.function);
    return place;
}
