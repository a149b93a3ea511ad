#include "sources/hsa/runtime/shim.h"

#include "base/file.h"
#include "base/module.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct jump {
    uint8_t code[16];
    uint64_t target;
};

#if defined(__x86_64__)
#define MACHINE EM_X86_64
/* endbr64; jmp *target(%rip) */
static const struct jump jump_code = {{0xF3, 0x0F, 0x1E, 0xFA, 0xFF, 0x25, 6, 0, 0, 0}, 0};
#elif defined(__aarch64__)
#define MACHINE EM_AARCH64
/* ldr x16, target; br x16 */
static const struct jump jump_code = {{0x90, 0x00, 0x00, 0x58, 0x00, 0x02, 0x1F, 0xD6}, 0};
#endif

/* The file is mapped twice: as code, and at this distance as data, since the loader writes to the
 * dynamic section. It is a multiple of every page size. */
#define DATA_DISTANCE 0x10000

/* Tools load by rising priority, so those of the user come first and see what prof asks of the
 * runtime no differently from what the program does. */
#define PRIORITY 1000

enum {
    SYMBOL_COUNT = 4
};

struct names {
    char none[1];
    char on_load[sizeof "OnLoad"];
    char on_unload[sizeof "OnUnload"];
    char priority[sizeof "HSA_AMD_TOOL_PRIORITY"];
    char soname[PROF_HSA_LONGEST_SONAME];
};

struct shim {
    Elf64_Ehdr header;
    Elf64_Phdr segments[4];
    Elf64_Dyn dynamic[7];
    Elf64_Sym symbols[SYMBOL_COUNT];
    struct jump on_load;
    struct jump on_unload;
    struct hash_table {
        uint32_t bucket_count;
        uint32_t chain_count;
        uint32_t bucket;
        uint32_t chain[SYMBOL_COUNT];
    } hash;
    uint32_t priority;
    struct names names;
};

#define AT(member) offsetof(struct shim, member)

/* Any section number but 0 says that the symbol is defined. */
#define SYMBOL(member, type)                                                                   \
    {                                                                                          \
        .st_name = offsetof(struct names, member), .st_info = ELF64_ST_INFO(STB_GLOBAL, type), \
        .st_shndx = 1, .st_value = AT(member), .st_size = sizeof shim_template.member          \
    }

#define SEGMENT(type, flags, offset, distance, size, alignment)                  \
    {                                                                            \
        .p_type = (type), .p_flags = (flags), .p_offset = (offset),              \
        .p_vaddr = (offset) + (distance), .p_filesz = (size), .p_memsz = (size), \
        .p_align = (alignment)                                                   \
    }

static const struct shim shim_template = {
    .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
               .e_type = ET_DYN,
               .e_machine = MACHINE,
               .e_version = EV_CURRENT,
               .e_phoff = AT(segments),
               .e_ehsize = sizeof(Elf64_Ehdr),
               .e_phentsize = sizeof(Elf64_Phdr),
               .e_phnum = sizeof shim_template.segments / sizeof(Elf64_Phdr),
               .e_shentsize = sizeof(Elf64_Shdr)},
    .segments = {SEGMENT(PT_LOAD, PF_R | PF_X, 0, 0, sizeof(struct shim), DATA_DISTANCE),
                 SEGMENT(PT_LOAD, PF_R | PF_W, 0, DATA_DISTANCE, sizeof(struct shim),
                         DATA_DISTANCE),
                 SEGMENT(PT_DYNAMIC, PF_R | PF_W, AT(dynamic), DATA_DISTANCE,
                         sizeof shim_template.dynamic, 8),
                 /* Without this segment, the loader would make every stack executable. */
                 SEGMENT(PT_GNU_STACK, PF_R | PF_W, 0, 0, 0, 16)},
    .dynamic = {{DT_SONAME, {offsetof(struct names, soname)}},
                {DT_HASH, {AT(hash)}},
                {DT_SYMTAB, {AT(symbols)}},
                {DT_SYMENT, {sizeof(Elf64_Sym)}},
                {DT_STRTAB, {AT(names)}},
                {DT_STRSZ, {sizeof(struct names)}},
                {DT_NULL, {0}}},
    .symbols = {{0},
                SYMBOL(on_load, STT_FUNC),
                SYMBOL(on_unload, STT_FUNC),
                SYMBOL(priority, STT_OBJECT)},
    /* One bucket, whose chain runs through all the symbols. */
    .hash = {.bucket_count = 1, .chain_count = SYMBOL_COUNT, .bucket = 1, .chain = {0, 2, 3, 0}},
    .priority = PRIORITY,
    .names = {"", "OnLoad", "OnUnload", "HSA_AMD_TOOL_PRIORITY", ""},
};

/* Never 0, 1 or 2: a host that closed those would print into the code. */
static int create_file(const struct shim *shim)
{
    int first = memfd_create("prof-hsa-hook", MFD_CLOEXEC);
    if (first < 0)
        return -errno;
    int descriptor = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int error = descriptor < 0 ? -errno : prof_write_at(descriptor, shim, sizeof *shim, 0);
    close(first);
    if (error && descriptor >= 0)
        close(descriptor);
    return error ? error : descriptor;
}

bool prof_hsa_load_shim(const struct prof_hsa_tool *tool, const char *soname, char *failure,
                        size_t failure_size)
{
    struct shim shim = shim_template;
    shim.on_load = jump_code;
    shim.on_load.target = (uintptr_t)tool->on_load;
    shim.on_unload = jump_code;
    shim.on_unload.target = (uintptr_t)tool->on_unload;
    snprintf(shim.names.soname, sizeof shim.names.soname, "%s", soname);

    int descriptor = create_file(&shim);
    if (descriptor < 0) {
        snprintf(failure, failure_size, "cannot make the HSA hook in memory: %s",
                 strerror(-descriptor));
        return false;
    }
    /* Debuggers open this path from outside, where "self" is the debugger. The descriptor stays
     * open for them, and so that the path never comes to mean another file. */
    char process[16] = "self";
    ssize_t length = readlink("/proc/self", process, sizeof process - 1);
    if (length > 0)
        process[length] = '\0';
    char path[64];
    snprintf(path, sizeof path, "/proc/%s/fd/%d", process, descriptor);
    if (prof_load_library(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE))
        return true;
    snprintf(failure, failure_size, "cannot load the HSA hook: %s", prof_library_error());
    close(descriptor);
    return false;
}
