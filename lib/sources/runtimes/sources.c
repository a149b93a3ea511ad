/* The sources "openmp", "kokkos" and "roctx". The recording is done by adapters, which `prof run`
 * has the program load. These are their switches, and say whether they can work. */
#include "base/module.h"
#include "sources/runtimes/openmp.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define GNU_RUNTIME "libgomp.so.1"
#define LLVM_RUNTIME "libomp.so.5"
#define LLVM_ENTRY "__kmpc_fork_call"

/* Defined if the program links the OpenMP adapter. */
extern const char prof_ompt_linked __attribute__((weak, visibility("hidden")));

static bool variable_names(const char *variable, const char *library)
{
    const char *value = getenv(variable);
    return value && strstr(value, library);
}

static void set_unavailable(struct prof_source_status *status, const char *reason,
                            const char *remedy)
{
    prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, reason, remedy);
}

#define SET_NOT_BUILT(status, option) \
    set_unavailable(status, "prof was built without it", "build prof with -D" option "=ON")

/* ---- OpenMP ---- */

extern const struct prof_source prof_openmp_source;

static void probe_openmp(struct prof_source_status *status)
{
#ifdef PROF_HAVE_OMPT_ADAPTER
    static const char *const runtimes[] = {LLVM_RUNTIME, "libomp.so", "libiomp5.so"};
    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes; i++)
        if (prof_load_library(runtimes[i], RTLD_LAZY | RTLD_LOCAL))
            return;
    prof_source_status_set(status, PROF_SOURCE_DEGRADED,
                           "neither LLVM's nor Intel's runtime is on the loader's path, and GCC's "
                           "libgomp has no tool interface",
                           "for programs built with GCC, install LLVM's libomp (libomp-dev)");
#else
    SET_NOT_BUILT(status, "PROF_WITH_OMPT");
#endif
}

static const void *module_of(const void *function)
{
    Dl_info info;
    return function && dladdr(function, &info) ? info.dli_fbase : NULL;
}

/* LLVM's runtime has GCC's functions too, and may stand before it or go by its name. */
static bool runs_on_gnu_runtime(void)
{
    void *runtime = dlopen(GNU_RUNTIME, RTLD_LAZY | RTLD_NOLOAD);
    if (!runtime)
        return false;
    const void *first = module_of(dlsym(RTLD_DEFAULT, "GOMP_parallel"));
    bool is_used = !dlsym(runtime, LLVM_ENTRY) &&
                   (!first || first == module_of(dlsym(runtime, "GOMP_parallel")));
    dlclose(runtime);
    return is_used;
}

void prof_openmp_judge(const char *tool, bool runs_on_libgomp, struct prof_source_status *status)
{
    prof_source_status_set(status, PROF_SOURCE_AVAILABLE, NULL, NULL);
    if (tool && strcasecmp(tool, "disabled") == 0)
        set_unavailable(status, "OMP_TOOL is disabled", "unset OMP_TOOL");
    else if (runs_on_libgomp)
        set_unavailable(status, "the program uses GCC's libgomp, which has no tool interface",
                        "run it on LLVM's runtime, with LD_PRELOAD=" LLVM_RUNTIME);
}

static void check_openmp(struct prof_source_status *status)
{
    if (!&prof_ompt_linked && !variable_names("OMP_TOOL_LIBRARIES", "libprof-ompt"))
        set_unavailable(status, "the runtime is not given the adapter",
                        "use prof run --openmp, or link prof::ompt");
    else
        prof_openmp_judge(getenv("OMP_TOOL"), runs_on_gnu_runtime(), status);
}

static int create_openmp(const struct prof_settings *given, void **state)
{
    *state = prof_setting_number(given, "openmp") ? calloc(1, sizeof(bool)) : NULL;
    return 0;
}

static void start_openmp(void *was_available, struct prof_source_status *status)
{
    check_openmp(status);
    *(bool *)was_available = status->state == PROF_SOURCE_AVAILABLE;
}

/* The runtime may have come later, as with a Python module. */
static void stop_openmp(void *was_available, uint64_t timeout_ns)
{
    (void)timeout_ns;
    struct prof_source_status status = {.state = PROF_SOURCE_AVAILABLE};
    if (*(bool *)was_available && runs_on_gnu_runtime())
        check_openmp(&status);
    if (status.state != PROF_SOURCE_AVAILABLE)
        prof_source_report(&prof_openmp_source, &status);
}

const struct prof_source prof_openmp_source = {
    .name = "openmp",
    .settings = (const struct prof_setting[]){{"openmp", &prof_switch_type, 0,
                                               "record OpenMP constructs, tasks and waits", false},
                                              {0}},
    .probe = probe_openmp,
    .create = create_openmp,
    .start = start_openmp,
    .stop = stop_openmp,
    .destroy = free,
};

/* ---- Kokkos ---- */

#ifndef PROF_HAVE_KOKKOS_ADAPTER
static void probe_kokkos(struct prof_source_status *status)
{
    SET_NOT_BUILT(status, "PROF_WITH_KOKKOS");
}
#endif

static int create_kokkos(const struct prof_settings *given, void **state)
{
    static char is_on;
    *state = prof_setting_number(given, "kokkos") ? &is_on : NULL;
    return 0;
}

static void start_kokkos(void *state, struct prof_source_status *status)
{
    (void)state;
    if (!variable_names("KOKKOS_TOOLS_LIBS", "libprof-kokkos") &&
        !variable_names("KOKKOS_PROFILE_LIBRARY", "libprof-kokkos"))
        set_unavailable(status, "Kokkos is not given the connector",
                        "use prof run --kokkos, or put libprof-kokkos.so in KOKKOS_TOOLS_LIBS");
}

const struct prof_source prof_kokkos_source = {
    .name = "kokkos",
    .settings =
        (const struct prof_setting[]){{"kokkos", &prof_switch_type, 0,
                                       "record Kokkos kernels, regions, fences and memory", false},
                                      {0}},
#ifndef PROF_HAVE_KOKKOS_ADAPTER
    .probe = probe_kokkos,
#endif
    .create = create_kokkos,
    .start = start_kokkos,
};

/* ---- ROCTx ---- */

#ifndef PROF_HAVE_ROCTX_ADAPTER
static void probe_roctx(struct prof_source_status *status)
{
    SET_NOT_BUILT(status, "PROF_WITH_ROCTX");
}
#endif

const struct prof_source prof_roctx_source = {
    .name = "roctx",
    .settings =
        (const struct prof_setting[]){{"roctx", &prof_switch_type, 0,
                                       "under prof run, stand in for AMD's ROCTx library", false},
                                      {0}},
#ifndef PROF_HAVE_ROCTX_ADAPTER
    .probe = probe_roctx,
#endif
};
