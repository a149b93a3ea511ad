#include "symbols/elf/elfutils.h"

#include "symbols/elf_file.h"

#include <pthread.h>

struct prof_elfutils prof_dw;
static bool is_loaded;

static void load(void)
{
    is_loaded = PROF_LIBDW_LOAD(prof_dw, PROF_ELFUTILS_FUNCTIONS);
}

const char *prof_elf_files_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return is_loaded ? NULL : "libdw.so.1 cannot be loaded; install elfutils (libdw1)";
}
