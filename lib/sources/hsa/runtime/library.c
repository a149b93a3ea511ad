#include "sources/hsa/runtime/library.h"

#include "base/module.h"
#include "base/text.h"
#include "capture/protocol.h"
#include "session/inside.h"
#include "sources/hsa/runtime/api_calls.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <gnu/lib-names.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

#define LIBRARY_STEM "libhsa-runtime64"
#define LIBRARY_NAME LIBRARY_STEM ".so.1"

struct search {
    const char *stem;
    const char *path;
};

static int match_module(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    const char *slash = module->dlpi_name ? strrchr(module->dlpi_name, '/') : NULL;
    if (slash && strncmp(slash + 1, search->stem, strlen(search->stem)) == 0)
        search->path = module->dlpi_name;
    return search->path != NULL;
}

/* By the start of its name, since Python packages ship copies with a suffix. */
static const char *loaded_path(const char *stem)
{
    struct search search = {.stem = stem};
    dl_iterate_phdr(match_module, &search);
    return search.path;
}

bool prof_hsa_library_is_loaded(void)
{
    return loaded_path(LIBRARY_STEM) != NULL;
}

static void *find_in_rocm(const char *name)
{
    const char *root = secure_getenv("ROCM_PATH");
    root = root && *root ? root : "/opt/rocm";
    return prof_find_library(name, &root, 1, (const char *[]){"lib", NULL});
}

void *prof_hsa_library(bool loads)
{
    const char *path = loaded_path(LIBRARY_STEM);
    if (path)
        return dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    return loads ? find_in_rocm(LIBRARY_NAME) : NULL;
}

void *prof_hsa_load_companion(const char *name)
{
    const char *runtime = loaded_path(LIBRARY_STEM);
    if (!runtime)
        return NULL;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s", (int)(prof_file_name(runtime) - runtime), runtime, name);
    void *library = prof_load_library(name, RTLD_NOW | RTLD_NOLOAD);
    if (!library)
        library = prof_load_library(path, RTLD_NOW);
    return library ? library : find_in_rocm(name);
}

/* ROCm's packages end the file's name with the release, as in .so.1.18.70002 for 7.0.2. */
bool prof_hsa_library_is_of_rocm_7_0(void)
{
    const char *path = loaded_path(LIBRARY_STEM);
    char file[PATH_MAX];
    return path && realpath(path, file) && fnmatch("*.so.1.*.700[0-9][0-9]", file, 0) == 0;
}

bool prof_hsa_is_in_library(const void *table, hsa_any_function *function)
{
    Dl_info of_table;
    Dl_info of_function;
    return dladdr(table, &of_table) && dladdr((void *)function, &of_function) &&
           of_table.dli_fbase == of_function.dli_fbase;
}

bool prof_hsa_library_functions(void *library, struct prof_hsa_functions *functions)
{
    static const enum prof_hsa_function basics[] = {
        PROF_HSA_FN_init,
        PROF_HSA_FN_shut_down,
        PROF_HSA_FN_status_string,
        PROF_HSA_FN_system_get_info,
        PROF_HSA_FN_iterate_agents,
        PROF_HSA_FN_agent_get_info,
        PROF_HSA_FN_amd_agent_iterate_memory_pools,
        PROF_HSA_FN_amd_memory_pool_get_info,
    };
    *functions = (struct prof_hsa_functions){0};
    for (size_t i = 0; i < sizeof basics / sizeof *basics; i++) {
        void *function = library ? dlsym(library, prof_hsa_function_name(basics[i])) : NULL;
        if (!function)
            return false;
        functions->at[basics[i]] = (hsa_any_function *)function;
    }
    return true;
}

bool prof_hsa_library_is_running(void)
{
    struct prof_hsa_functions functions;
    if (!prof_hsa_library_functions(prof_hsa_library(false), &functions))
        return false;
    uint64_t frequency;
    prof_hsa_hide_calls(true);
    hsa_status status =
        HSA_FUNCTION(&functions, system_get_info)(HSA_SYSTEM_TIMESTAMP_FREQUENCY, &frequency);
    prof_hsa_hide_calls(false);
    return status == HSA_SUCCESS;
}

/* ROCm 5.2 loads only the tools that a variable names. Nothing tells it from 5.3 before it starts,
 * so the variable is left out only for a runtime that has this function of 5.6. */
static bool needs_variable(void)
{
    void *library = prof_hsa_library(false);
    return !library || !dlsym(library, "hsa_amd_memory_async_copy_on_engine");
}

/* Children inherit the variable, and a name that they cannot load gets them an error message, or
 * with a descriptor's path some unrelated file. So the name is an odd spelling of the C library's
 * path. Here the loader matches it to the shim's soname before it looks at any file. In a child it
 * is the C library, which the runtime passes over in silence because it has no OnLoad. */
static void choose_soname(char *soname, size_t size)
{
    static const char padding[] = "/.";
    const char *libc = loaded_path("libc.so");
    const char *inherited = getenv(PROF_HSA_TOOLS_VARIABLE);
    bool is_usable = libc && *libc == '/' && !strpbrk(libc, " \"\\");
    /* The runtime may have opened a parent's spelling already, which then means the C library. */
    for (size_t length = 0; is_usable && length + strlen(libc) + sizeof padding <= size;
         length += strlen(padding)) {
        snprintf(soname + length, size - length, "%s%s", padding, libc);
        if (!inherited || !strstr(inherited, soname))
            return;
    }
    snprintf(soname, size, "libprof-hsa-hook.so");
}

/* Through the C library's own function. Bash defines another, and a call to that before its main()
 * hides every other variable from getenv(). */
static bool set_variable(const char *name, const char *value)
{
    void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    __typeof__(setenv) *set = libc ? (__typeof__(setenv) *)dlsym(libc, "setenv") : NULL;
    return (set ? set : setenv)(name, value, true) == 0;
}

static bool add_to_variable(const char *soname)
{
    const char *others = getenv(PROF_HSA_TOOLS_VARIABLE);
    if (!others || !*others)
        return set_variable(PROF_HSA_TOOLS_VARIABLE, soname);
    if (strstr(others, soname))
        return true;
    char *all;
    if (asprintf(&all, "%s %s", others, soname) < 0)
        return false;
    bool is_set = set_variable(PROF_HSA_TOOLS_VARIABLE, all);
    free(all);
    return is_set;
}

void prof_hsa_allow_beside_sdk(void)
{
    const bool may_register =
        !prof_hsa_library_is_loaded() || loaded_path("librocprofiler-register");
    if (may_register && !getenv(PROF_HSA_BESIDE_SDK_VARIABLE))
        set_variable(PROF_HSA_BESIDE_SDK_VARIABLE, "1");
}

static _Atomic(const struct prof_hsa_tool *) tool_to_arm;
static struct prof_hsa_arming arming;

static void arm(void)
{
    const struct prof_hsa_tool *tool = atomic_load(&tool_to_arm);
    prof_pin_module(tool);
    /* Then the runtime loads a tool of ours by itself, however early it starts. */
    if (prof_inside_is_offered(PROF_HSA_TOOLS_VARIABLE))
        return;
    char soname[PROF_HSA_LONGEST_SONAME];
    choose_soname(soname, sizeof soname);
    arming.was_running = prof_hsa_library_is_running();
    if (prof_hsa_load_shim(tool, soname, arming.failure, sizeof arming.failure) &&
        needs_variable() && !add_to_variable(soname))
        snprintf(arming.failure, sizeof arming.failure,
                 "no memory to set " PROF_HSA_TOOLS_VARIABLE);
}

const struct prof_hsa_arming *prof_hsa_arm(const struct prof_hsa_tool *tool)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    atomic_store(&tool_to_arm, tool);
    pthread_once(&once, arm);
    return &arming;
}
