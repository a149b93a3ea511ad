#include "symbols/core/elfutils.h"

#include "base/file.h"
#include "base/sync.h"
#include "symbols/core/image.h"
#include "symbols/core/object.h"
#include "symbols/core/search.h"

#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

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

bool prof_elf_has_section(Elf *elf, const char *wanted)
{
    size_t names;
    if (prof_dw.elf_getshdrstrndx(elf, &names))
        return false;
    for (Elf_Scn *section = NULL; (section = prof_dw.elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name = prof_dw.gelf_getshdr(section, &header)
                               ? prof_dw.elf_strptr(elf, names, header.sh_name)
                               : NULL;
        if (name && strcmp(name, wanted) == 0)
            return true;
    }
    return false;
}

Elf *prof_elf_map(int descriptor)
{
    if (descriptor < 0)
        return NULL;
    Elf *elf = prof_dw.elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    prof_dw.elf_cntl(elf, ELF_C_FDDONE);
    close(descriptor);
    return elf;
}

struct sought {
    bool needs_debug_section;
    char build_id[PROF_BUILD_ID_SIZE];
    Elf *elf;
};

static bool take_if_sought(const char *path, void *context)
{
    struct sought *sought = context;
    Elf *elf = prof_elf_map(prof_open(path, O_RDONLY));
    if (elf && prof_elf_has_build_id(elf, sought->build_id) &&
        (!sought->needs_debug_section || prof_elf_has_debug_section(elf)))
        sought->elf = elf;
    else
        prof_dw.elf_end(elf);
    return sought->elf != NULL;
}

Elf *prof_elf_find(const char *path, const void *id, ssize_t id_size, bool needs_debug_section)
{
    struct sought sought = {.needs_debug_section = needs_debug_section};
    if (id_size > 0 && prof_format_build_id(id, (size_t)id_size, sought.build_id))
        prof_symbol_search((struct prof_symbol_search){.path = path,
                                                       .build_id = sought.build_id,
                                                       .accept = take_if_sought,
                                                       .context = &sought});
    return sought.elf;
}
