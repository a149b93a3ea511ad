#include "debug_info.h"

#if PROF_HAVE_ELFUTILS

#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* libdw reads a line table into arrays on the stack, of 150 KiB in its release 0.188. */
    STACK_NEEDED = 384 * 1024,
    /* A module, its separate debug file, and the one that dwz shares between modules. */
    MOST_FILES = 3
};

#define FUNCTIONS(X)                \
    X(dwfl_begin)                   \
    X(dwfl_report_elf)              \
    X(dwfl_report_end)              \
    X(dwfl_build_id_find_debuginfo) \
    X(dwfl_module_getdwarf)         \
    X(dwfl_module_getsymtab)        \
    X(dwfl_module_addrinfo)         \
    X(dwfl_module_nextcu)           \
    X(dwarf_haspc)                  \
    X(dwarf_getsrc_die)             \
    X(dwarf_lineno)                 \
    X(dwarf_linesrc)

#define MEMBER(name) __typeof__(name) *(name);
static struct {
    FUNCTIONS(MEMBER)
    Dwfl_Callbacks callbacks;
    bool is_complete;
} dw;

/* Only modules with OpenMP constructs are read, and they stay mapped. */
struct opened {
    struct opened *next;
    Dwfl *session;
    Dwfl_Module *module; /* NULL if it cannot be read */
    uintptr_t bias;
    char path[];
};

static struct opened *opened_modules;

/* The descriptors that libdw holds for the module that is being read. */
static struct {
    int descriptor;
    struct stat status;
} files[MOST_FILES];
static size_t file_count;

static int note_file(int descriptor)
{
    if (descriptor >= 0 && file_count < MOST_FILES &&
        fstat(descriptor, &files[file_count].status) == 0)
        files[file_count++].descriptor = descriptor;
    return descriptor;
}

/* libdw has itself closed a file that it refused, and the program may have that number by now. */
static void close_files(void)
{
    while (file_count) {
        const struct stat *noted = &files[--file_count].status;
        struct stat now;
        if (fstat(files[file_count].descriptor, &now) == 0 && now.st_dev == noted->st_dev &&
            now.st_ino == noted->st_ino)
            close(files[file_count].descriptor);
    }
}

/* By build id only: the standard search would go on to ask a server. */
static int find_debug_file(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word crc, char **found_path)
{
    return note_file(
        dw.dwfl_build_id_find_debuginfo(module, user, name, base, path, link, crc, found_path));
}

void prof_ompt_debug_info_prepare(void)
{
    void *library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
    dw.is_complete = library != NULL;
#define LOOK_UP(name) dw.is_complete &= library && (*(void **)&dw.name = dlsym(library, #name));
    FUNCTIONS(LOOK_UP)
    dw.callbacks.find_debuginfo = find_debug_file;
}

static void read_module(struct opened *opened)
{
    opened->session = dw.dwfl_begin(&dw.callbacks);
    int descriptor = opened->session ? open(opened->path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return;
    opened->module = dw.dwfl_report_elf(opened->session, opened->path, opened->path,
                                        note_file(descriptor), opened->bias, true);
    dw.dwfl_report_end(opened->session, NULL, NULL);
    /* Once these have mapped the sections, libdw needs its descriptors only to close them in
     * dwfl_end(), which is never called. So the program need not see them any longer. */
    if (opened->module) {
        dw.dwfl_module_getdwarf(opened->module, &(Dwarf_Addr){0});
        dw.dwfl_module_getsymtab(opened->module);
    }
    close_files();
}

static Dwfl_Module *module_of(const char *path, uintptr_t bias)
{
    for (const struct opened *known = opened_modules; known; known = known->next)
        if (known->bias == bias && strcmp(known->path, path) == 0)
            return known->module;
    size_t path_size = strlen(path) + 1;
    struct opened *opened = malloc(sizeof *opened + path_size);
    if (!opened)
        return NULL;
    *opened = (struct opened){.next = opened_modules, .bias = bias};
    memcpy(opened->path, path, path_size);
    opened_modules = opened;
    read_module(opened);
    return opened->module;
}

/* Not on a stack of the program's own making, such as a fiber's, whose end is unknown. */
static bool has_enough_stack(void)
{
    pthread_attr_t attributes;
    /* Without /proc, it fails for the main thread, which has megabytes. */
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return true;
    void *lowest = NULL;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    uintptr_t room = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest;
    return room >= STACK_NEEDED && room <= size;
}

struct prof_ompt_debug_info prof_ompt_debug_info_find(const char *path, uintptr_t bias,
                                                      uintptr_t address)
{
    struct prof_ompt_debug_info info = {0};
    Dwfl_Module *module = dw.is_complete && has_enough_stack() ? module_of(path, bias) : NULL;
    if (!module)
        return info;

    /* Unit by unit, since Clang writes no index of addresses. */
    Dwarf_Addr unit_bias = 0;
    Dwarf_Die *unit = dw.dwfl_module_nextcu(module, NULL, &unit_bias);
    while (unit && dw.dwarf_haspc(unit, address - unit_bias) <= 0)
        unit = dw.dwfl_module_nextcu(module, unit, &unit_bias);
    Dwarf_Line *line = unit ? dw.dwarf_getsrc_die(unit, address - unit_bias) : NULL;
    int number = 0;
    if (line && dw.dwarf_lineno(line, &number) == 0 && number > 0) {
        info.file = dw.dwarf_linesrc(line, NULL, NULL);
        info.line = (uint32_t)number;
    }
    if (!info.file)
        info.symbol = dw.dwfl_module_addrinfo(module, address, &info.symbol_offset, &(GElf_Sym){0},
                                              NULL, NULL, NULL);
    return info;
}

#else

void prof_ompt_debug_info_prepare(void)
{
}

struct prof_ompt_debug_info prof_ompt_debug_info_find(const char *path, uintptr_t bias,
                                                      uintptr_t address)
{
    (void)path, (void)bias, (void)address;
    return (struct prof_ompt_debug_info){0};
}

#endif
