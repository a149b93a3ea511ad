#include "symbols/core/elfutils.h"

#include "base/sync.h"
#include "symbols/core/image.h"
#include "symbols/core/object.h"

#include <string.h>
#include <strings.h>

enum load_state {
    UNTRIED,
    LOADED,
    MISSING
};

struct prof_elfutils prof_dw;
static _Atomic enum load_state state;

/* Not by pthread_once(): a caller that holds the loader's lock, in a library's constructor, would
 * wait there for a thread that waits for that lock. */
static void load(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    struct prof_elfutils found = {0};
    /* libelf opens nothing before elf_version(). */
    const bool works = !prof_bind_functions(prof_load_helper_library("libdw.so.1"),
                                            PROF_ELFUTILS_FUNCTIONS(PROF_FUNCTION_NAME), &found) &&
                       found.elf_version(EV_CURRENT) != EV_NONE;
    prof_lock(&mutex);
    if (state == UNTRIED) {
        prof_dw = found;
        state = works ? LOADED : MISSING;
    }
    prof_unlock(&mutex);
}

const char *prof_elfutils_load(void)
{
    if (state == UNTRIED)
        load();
    if (state == LOADED)
        return NULL;
    return prof_program_is_static() ? "a static program cannot load libdw.so.1"
                                    : "libdw.so.1 cannot be loaded";
}

bool prof_elfutils_is_loaded(void)
{
    return state == LOADED;
}

bool prof_elf_has_build_id(Elf *elf, const char *wanted)
{
    const void *bytes;
    ssize_t size = prof_dw.dwelf_elf_gnu_build_id(elf, &bytes);
    if (size <= 0 || !wanted)
        return size <= 0 && !wanted;
    char id[PROF_BUILD_ID_SIZE];
    return prof_format_build_id(bytes, (size_t)size, id) && strcasecmp(id, wanted) == 0;
}

bool prof_elf_has_debug_section(Elf *elf)
{
    size_t names;
    if (prof_dw.elf_getshdrstrndx(elf, &names))
        return false;
    for (Elf_Scn *section = NULL; (section = prof_dw.elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name = prof_dw.gelf_getshdr(section, &header)
                               ? prof_dw.elf_strptr(elf, names, header.sh_name)
                               : NULL;
        if (name && (strcmp(name, ".debug_info") == 0 || strcmp(name, ".zdebug_info") == 0))
            return true;
    }
    return false;
}
