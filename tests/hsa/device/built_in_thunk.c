/* From 6.3 on the runtime has libhsakmt built in, so no library can take its place. When this one
 * is preloaded beside such a runtime, it makes each hsaKmt function in the runtime's symbol table
 * jump to the one of the same name here. Only this process's copy of the code changes. */
#include "internal.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __x86_64__

static void require(bool condition)
{
    if (!condition) {
        perror("putting the simulated GPUs under the HSA runtime");
        abort();
    }
}

static void write_jump(uintptr_t from, const void *to)
{
    /* movabs $to, %rax; jmp *%rax */
    unsigned char code[] = {0x48, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xe0};
    memcpy(&code[2], &to, sizeof to);

    uintptr_t page = from - from % (uintptr_t)getpagesize();
    size_t length = from + sizeof code - page;
    require(mprotect((void *)page, length, PROT_READ | PROT_WRITE) == 0);
    memcpy((void *)from, code, sizeof code);
    require(mprotect((void *)page, length, PROT_READ | PROT_EXEC) == 0);
}

static void redirect_symbols(uintptr_t load_address, const char *file, const Elf64_Shdr *table,
                             const Elf64_Shdr *names)
{
    const Elf64_Sym *symbols = (const void *)(file + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
        const char *name = file + names->sh_offset + symbols[i].st_name;
        if (symbols[i].st_shndx == SHN_UNDEF || strncmp(name, "hsaKmt", strlen("hsaKmt")) != 0)
            continue;
        const void *ours = dlsym(RTLD_DEFAULT, name);
        if (ours)
            write_jump(load_address + symbols[i].st_value, ours);
    }
}

static int redirect_if_runtime(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    if (!strstr(library->dlpi_name, "libhsa-runtime64"))
        return 0;

    int descriptor = open(library->dlpi_name, O_RDONLY | O_CLOEXEC);
    require(descriptor >= 0);
    size_t bytes = (size_t)lseek(descriptor, 0, SEEK_END);
    char *file = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, descriptor, 0);
    require(file != MAP_FAILED);
    close(descriptor);

    const Elf64_Ehdr *header = (const void *)file;
    const Elf64_Shdr *sections = (const void *)(file + header->e_shoff);
    for (size_t i = 0; i < header->e_shnum; i++)
        if (sections[i].sh_type == SHT_SYMTAB)
            redirect_symbols(library->dlpi_addr, file, &sections[i],
                             &sections[sections[i].sh_link]);
    munmap(file, bytes);
    return 1;
}

__attribute__((constructor)) static void redirect_built_in_thunk(void)
{
    dl_iterate_phdr(redirect_if_runtime, NULL);
}

#endif
