#include "sources/hsa/hip/hip.h"

#include "sources/hsa/hip/redirection.h"
#include "sources/hsa/runtime/api_calls.h"

#include <errno.h>
#include <stdlib.h>

enum stage {
    DETACHED,
    ATTACHING,
    ATTACHED
};

static _Atomic enum stage stage;
static struct prof_source_status status; /* constant once attached */
static _Atomic bool has_untied_kernel;

static bool is_wanted(void)
{
    return prof_gpu_wants(&prof_hsa.selection,
                          prof_gpu_has_callbacks() ? PROF_GPU_TRACE : PROF_GPU_TRACE_API);
}

/* HIP takes any value but "true" and a number other than 0 for off. */
static bool launches_on_own_threads(void)
{
    const char *direct = getenv("AMD_DIRECT_DISPATCH");
    return direct && strcmp(direct, "true") != 0 && strtol(direct, NULL, 10) == 0;
}

void prof_hip_attach(void)
{
    enum stage expected = DETACHED;
    if (!is_wanted() || atomic_load(&stage) != DETACHED || !prof_hip_is_loaded() ||
        !atomic_compare_exchange_strong(&stage, &expected, ATTACHING))
        return;
    int saved_errno = errno;
    prof_hip_redirect(&status);
    if (status.state == PROF_SOURCE_AVAILABLE && launches_on_own_threads())
        prof_source_status_set(&status, PROF_SOURCE_DEGRADED,
                               "HIP launches from threads of its own, so kernels and copies lack "
                               "their call, stream and region",
                               "unset AMD_DIRECT_DISPATCH");
    atomic_store(&stage, ATTACHED);
    prof_source_report("hip", &status);
    errno = saved_errno;
}

static hsa_status init(void)
{
    prof_hip_attach();
    return HSA(init)();
}

void prof_hip_hook(void)
{
    HSA_HOOK(init, init);
}

void prof_hip_start(void)
{
    if (atomic_load(&stage) == ATTACHED && is_wanted())
        prof_source_report("hip", &status);
    prof_hip_attach();
}

void prof_hip_note_untied_kernel(void)
{
    if (atomic_load(&stage) == ATTACHED && !atomic_load(&has_untied_kernel) &&
        prof_hsa_reports_calls())
        atomic_store(&has_untied_kernel, true);
}

void prof_hip_stop(void)
{
    if (!atomic_exchange(&has_untied_kernel, false) || status.state != PROF_SOURCE_AVAILABLE)
        return;
    struct prof_source_status outcome;
    prof_source_status_set(&outcome, PROF_SOURCE_DEGRADED,
                           "some kernels came from no recorded HIP call: they are another "
                           "runtime's, or the program took the function's address from dlsym "
                           "before prof traced HIP",
                           NULL);
    prof_source_report("hip", &outcome);
}
