#include "base/module.h"

#include "base/clock.h"
#include "base/isolation.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#define LOAD_TIMEOUT (500 * PROF_MILLISECOND)

void prof_pin_module(const void *address)
{
    Dl_info info;
    struct link_map *module = NULL;
    /* The program itself has no name here, and needs no pin. */
    if (dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP) && module && module->l_name[0])
        dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

bool prof_program_is_static(void)
{
    const ElfW(Phdr) *segments = (const void *)getauxval(AT_PHDR);
    for (size_t i = 0; segments && i < getauxval(AT_PHNUM); i++)
        if (segments[i].p_type == PT_INTERP)
            return false;
    return segments != NULL;
}

static int stop_at_once(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)module, (void)size, (void)unused;
    return 1;
}

static void try_loader(void *unused)
{
    (void)unused;
    dl_iterate_phdr(stop_at_once, NULL);
}

bool prof_loader_is_usable(void)
{
    pthread_t thread;
    if (_r_debug.r_state != RT_CONSISTENT || prof_spawn(&thread, "prof-loader", try_loader, NULL))
        return false;
    struct timespec end = prof_timespec_of(prof_unix_now() + LOAD_TIMEOUT);
    if (pthread_timedjoin_np(thread, NULL, &end) == 0)
        return true;
    pthread_detach(thread);
    return false;
}

void *prof_load_library(const char *path, int flags)
{
    return prof_program_is_static() ? NULL : dlopen(path, flags);
}

const char *prof_library_error(void)
{
    return prof_program_is_static() ? "a static program cannot load libraries" : dlerror();
}

const char *prof_library_remedy(const char *usual)
{
    return prof_program_is_static() ? "link the program dynamically" : usual;
}

void *prof_find_library(const char *name, const char *const *roots, size_t root_count,
                        const char *const *folders)
{
    void *library = prof_load_library(name, RTLD_LAZY);
    for (size_t i = 0; i < root_count; i++) {
        for (const char *const *folder = folders; roots[i] && *folder && !library; folder++) {
            char path[PATH_MAX];
            snprintf(path, sizeof path, "%s/%s/%s", roots[i], *folder, name);
            library = prof_load_library(path, RTLD_LAZY);
        }
    }
    return library;
}

const char *prof_bind_functions(void *library, const char *names, void *table)
{
    for (char *slot = table; *names; names += strlen(names) + 1, slot += sizeof(void *)) {
        void *function = library ? dlsym(library, names) : NULL;
        if (!function) {
            /* The host's next dlerror() must not be about us. */
            dlerror();
            return names;
        }
        memcpy(slot, &function, sizeof function);
    }
    return NULL;
}

static void *load_here(const char *name)
{
    void *library = prof_load_library(name, RTLD_NOW | RTLD_LOCAL);
    /* The host's next dlerror() must not be about us. */
    if (!library)
        dlerror();
    return library;
}

enum loading_state {
    LOADING,
    LOADED,
    ABANDONED
};

struct loading {
    const char *name;
    void *library;
    /* The two threads' exchanges are sequentially consistent. The later thread frees the struct. */
    _Atomic uint32_t state;
};

static void load(void *argument)
{
    struct loading *loading = argument;
    loading->library = load_here(loading->name);
    if (atomic_exchange(&loading->state, LOADED) == ABANDONED)
        free(loading);
    else
        prof_futex_wake(&loading->state, 1);
}

void *prof_load_helper_library(const char *name)
{
    bool delegates = prof_isolation_is_retained() && !prof_is_isolated();
    struct loading *loading = delegates ? calloc(1, sizeof *loading) : NULL;
    if (!loading)
        return load_here(name);
    loading->name = name;
    pthread_t thread;
    if (prof_spawn_isolated(&thread, "prof-loader", load, loading) != 0) {
        free(loading);
        return load_here(name);
    }
    uint64_t end_ns = prof_local_now() + LOAD_TIMEOUT;
    while (atomic_load(&loading->state) == LOADING && prof_local_now() < end_ns)
        prof_futex_wait(&loading->state, LOADING, LOAD_TIMEOUT / 10);
    /* In a library's constructor, the caller has the lock that the thread is waiting for. */
    if (atomic_exchange(&loading->state, ABANDONED) == LOADING) {
        pthread_detach(thread);
        return load_here(name);
    }
    pthread_join(thread, NULL);
    void *library = loading->library;
    free(loading);
    return library;
}
