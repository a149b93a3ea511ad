/* Takes the place of this folder in a build without elfutils, where no file is ever open. */
#include "symbols/elf_file.h"

#include <errno.h>

int prof_elf_file_open(const struct prof_elf_request *request, struct prof_elf_file **result)
{
    (void)request, (void)result;
    return -ENOTSUP;
}

void prof_elf_file_close(struct prof_elf_file *file)
{
    (void)file;
}

int prof_elf_file_locate(struct prof_elf_file *file, uint64_t address,
                         struct prof_location locations[PROF_MOST_INLINED])
{
    (void)file, (void)address, (void)locations;
    return -ENOTSUP;
}

const char *prof_elf_file_problem(const struct prof_elf_file *file)
{
    (void)file;
    return NULL;
}
