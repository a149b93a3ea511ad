#include "recorder/gpus.h"

#include "recorder/part.h"
#include "sources/gpu/absence.h"
#include "sources/gpu/options.h"

/* In any tracee. The main thread's store is sequentially consistent with the workers' loads. */
static atomic_bool has_loaded_hsa;

bool prof_gpus_matter(const struct prof_tracee *tracee)
{
    return !tracee->identity.is_left_out && prof_gpu_is_asked_for(tracee->identity.settings);
}

void prof_gpus_note(const char *paths)
{
    if (strstr(paths, "/libhsa-runtime64"))
        has_loaded_hsa = true;
}

void prof_gpus_explain_absence(struct prof_tracee *tracee)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    const struct prof_hub *hub = prof_tracer.opts.hub;
    prof_tracer_lock();
    /* The command and each rank report a missing GPU runtime on behalf of their descendants. */
    bool speaks = (prof_tracee_is_root(tracee) || tracee->leads_rank) && !tracee->is_replaced &&
                  prof_gpus_matter(tracee);
    prof_tracer_unlock();
    if (!speaks || !hub || hub->has_inside_session)
        return;
    struct prof_source_status status;
    if (prof_source_is_built_in("hsa")) {
        prof_gpu_explain_no_hsa(has_loaded_hsa, &status);
        prof_tracee_part_describe_source(tracee, "hsa", &status);
        if (!atomic_flag_test_and_set(&has_warned))
            prof_source_warn("hsa", &status);
    }
    if (prof_source_is_built_in("cuda")) {
        prof_gpu_explain_no_cuda(&status);
        prof_tracee_part_describe_source(tracee, "cuda", &status);
    }
}
