#include "places.h"

#include "base/file.h"
#include "base/isolation.h"
#include "base/linkage.h"
#include "base/list.h"
#include "base/text.h"
#include "symbols/core/object.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* libdw reads a line table into arrays on the stack, of 150 KiB in its release 0.188. */
#define STACK_NEEDED (384 * 1024)

#define LONGEST_CALL_SETUP 256
#ifdef __x86_64__
#define IS_X86_64 true
#else
#define IS_X86_64 false
#endif

struct opened {
    const char *path; /* valid only while the object is being opened */
    struct prof_object *object;
};

struct search {
    uintptr_t address;
    struct dl_phdr_info module;
};

/* Only modules with OpenMP constructs are read, and they stay mapped. */
static struct prof_keyed_list opened_modules;
static uintptr_t runtime_address;
static char *(*demangle)(const char *name, char *buffer, size_t *size, int *status);

void prof_ompt_places_prepare(uintptr_t address_in_runtime)
{
    runtime_address = address_in_runtime;
    demangle = (__typeof__(demangle))dlsym(RTLD_DEFAULT, "__cxa_demangle");
    prof_elfutils_load();
}

static bool holds(const struct dl_phdr_info *module, uintptr_t address)
{
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static int take_if_holder(struct dl_phdr_info *module, size_t size, void *user)
{
    (void)size;
    struct search *search = user;
    search->module = *module;
    return holds(module, search->address);
}

static bool imports(const struct dl_phdr_info *module, const char *symbol)
{
    const struct prof_linkage linkage = prof_linkage_of(module);
    return linkage.names && memmem(linkage.names, linkage.names_size, symbol, strlen(symbol) + 1);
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

static void open_object(void *argument)
{
    struct opened *opened = argument;
    opened->object = prof_object_open(prof_open(opened->path, O_RDONLY), opened->path, true);
}

static struct prof_object *object_of(const struct dl_phdr_info *module)
{
    const char *path = module->dlpi_name[0] ? module->dlpi_name : "/proc/self/exe";
    struct opened *opened = prof_keyed_obtain(
        &opened_modules, prof_key_of_bytes(path, strlen(path)) + module->dlpi_addr, sizeof *opened);
    if (opened && !opened->path) {
        opened->path = path;
        prof_run_isolated(open_object, opened);
    }
    return opened ? opened->object : NULL;
}

static void name_by_offset(struct prof_ompt_place *place, const char *start, uint64_t offset)
{
    int status;
    char *plain =
        demangle && strncmp(start, "_Z", 2) == 0 ? demangle(start, NULL, NULL, &status) : NULL;
    snprintf(place->text, sizeof place->text, "%.480s+0x%" PRIx64, plain ? plain : start, offset);
    free(plain);
}

/* LLVM's ident_t. */
struct ident {
    int32_t reserved;
    int32_t flags;
    int32_t more_reserved[2];
    const char *text; /* ";file;function;line;column;;", with the line 0 unless built with -g */
};

/* The text of the ident_t that this x86-64 instruction makes the first argument, or NULL. */
static const char *ident_loaded_at(const struct dl_phdr_info *module, const unsigned char *code)
{
    static const unsigned char lea_to_rdi[] = {0x48, 0x8d, 0x3d};
    static const unsigned char move_to_edi = 0xbf;
    const bool is_relative = memcmp(code, lea_to_rdi, sizeof lea_to_rdi) == 0;
    if (!is_relative && code[0] != move_to_edi)
        return NULL;
    const unsigned char *at = code + (is_relative ? sizeof lea_to_rdi : 1);
    int32_t operand;
    memcpy(&operand, at, sizeof operand);
    const uintptr_t address = (uintptr_t)operand + (is_relative ? (uintptr_t)at + 4 : 0);
    const struct ident *ident = (const struct ident *)address;
    if (address % _Alignof(struct ident) || !holds(module, address) ||
        !holds(module, address + sizeof *ident - 1) || ident->reserved != 0 ||
        !holds(module, (uintptr_t)ident->text))
        return NULL;
    return ident->text[0] == ';' ? ident->text : NULL;
}

/* Clang gives the call of a target construct no line, or an earlier statement's. It passes the
 * place as the first argument, which OMPT does not hand on, so that is found in the code before. */
static bool find_passed_place(const struct dl_phdr_info *module, uintptr_t return_address,
                              struct prof_ompt_place *place)
{
    const char *text = NULL;
    /* The load and the call take 10 bytes at least. */
    for (uintptr_t at = return_address - 10;
         IS_X86_64 && !text && at > return_address - LONGEST_CALL_SETUP && holds(module, at); at--)
        text = ident_loaded_at(module, (const unsigned char *)at);
    const char *function = text ? strchr(text + 1, ';') : NULL;
    const char *line = function ? strchr(function + 1, ';') : NULL;
    place->line = line ? (uint32_t)strtoul(line + 1, NULL, 10) : 0;
    if (place->line)
        place->file = strndup(text + 1, (size_t)(function - text - 1));
    return place->file != NULL;
}

bool prof_ompt_place_find(uintptr_t return_address, bool is_target, struct prof_ompt_place *place)
{
    /* The instruction after the call may belong to another line. */
    struct search search = {.address = return_address - 1};
    if (!return_address || !dl_iterate_phdr(take_if_holder, &search))
        return false;
    const struct dl_phdr_info *module = &search.module;
    bool is_program = !module->dlpi_name[0];
    if (!is_program &&
        (holds(module, runtime_address) || strstr(module->dlpi_name, "/libomptarget")))
        return false;

    struct prof_object *object = has_enough_stack() ? object_of(module) : NULL;
    const uintptr_t address = search.address - module->dlpi_addr;
    if (!is_target || !find_passed_place(module, return_address, place))
        place->line = prof_object_line(object, address, &place->file);
    place->uses_gnu_single = imports(module, "GOMP_single_start");
    uint64_t offset = 0;
    const char *symbol = place->line ? NULL : prof_object_symbol(object, address, &offset);
    if (place->line)
        snprintf(place->text, sizeof place->text, "%s:%" PRIu32, prof_file_name(place->file),
                 place->line);
    else if (symbol)
        name_by_offset(place, symbol, offset);
    else
        name_by_offset(
            place, is_program ? program_invocation_short_name : prof_file_name(module->dlpi_name),
            address);
    return true;
}
