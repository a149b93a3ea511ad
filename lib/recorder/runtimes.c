#include "recorder/runtimes.h"

#include "base/text.h"
#include "recorder/identity.h"
#include "recorder/part.h"
#include "session/settings/settings.h"
#include "sources/gpu/absence.h"
#include "sources/gpu/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum runtime {
    GNU_OPENMP = 1,
    OTHER_OPENMP = 2,
    MPI = 4
};

/* A job may hold programs that link MPI and never call it. So once any process has had its calls
 * recorded, no other is warned of. */
static atomic_bool has_recorded_mpi;

/* In any tracee. The main thread's store is sequentially consistent with the workers' loads. */
static atomic_bool has_loaded_hsa;

static bool asks_for(const struct prof_tracee *tracee, const char *setting)
{
    return !tracee->identity.is_left_out && prof_setting_number(tracee->identity.settings, setting);
}

static bool asks_for_gpus(const struct prof_tracee *tracee)
{
    return !tracee->identity.is_left_out && prof_gpu_is_asked_for(tracee->identity.settings);
}

bool prof_runtimes_matter(const struct prof_tracee *tracee)
{
    return asks_for(tracee, "mpi") || asks_for(tracee, "openmp") || asks_for_gpus(tracee);
}

void prof_runtimes_note(struct prof_tracee *tracee, const char *paths)
{
    /* LLVM's runtime has GCC's functions too, so the one that is loaded first gets the calls. */
    if (!(tracee->runtimes & (GNU_OPENMP | OTHER_OPENMP))) {
        if (strstr(paths, "/libomp.so") || strstr(paths, "/libiomp"))
            tracee->runtimes |= OTHER_OPENMP;
        else if (strstr(paths, "/libgomp"))
            tracee->runtimes |= GNU_OPENMP;
    }
    if (strstr(paths, "/libmpi.so") || strstr(paths, "/libmpich.so") || strstr(paths, "/libmpi_"))
        tracee->runtimes |= MPI;
    if (strstr(paths, "/libhsa-runtime64"))
        has_loaded_hsa = true;
}

bool prof_runtimes_have_news(const struct prof_tracee *tracee)
{
    return (tracee->runtimes & GNU_OPENMP && asks_for(tracee, "openmp")) ||
           (tracee->runtimes & MPI && asks_for(tracee, "mpi"));
}

/* Every part gets the state, but only the first one is warned of. */
static void report(struct prof_tracee *tracee, const char *source,
                   const struct prof_source_status *status, atomic_flag *has_warned)
{
    prof_tracee_part_describe_source(tracee, source, status);
    if (!atomic_flag_test_and_set(has_warned))
        prof_source_warn(source, status);
}

/* The adapter reports its own state, so this tells only why a runtime will not start it. `tool` is
 * the value of OMP_TOOL, or NULL. */
static void judge_openmp(const char *tool, bool runs_on_libgomp, struct prof_source_status *status)
{
    if (tool && strcasecmp(tool, "disabled") == 0)
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, "OMP_TOOL is disabled",
                               "unset OMP_TOOL");
    else if (runs_on_libgomp)
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE,
                               "the program uses GCC's libgomp, which has no tool interface",
                               "run it on LLVM's runtime, with LD_PRELOAD=libomp.so.5");
}

static bool review_openmp(struct prof_tracee *tracee, const struct prof_source_status *status)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    if (tracee->part->has_openmp_state)
        return false;
    tracee->part->has_openmp_state = true;
    report(tracee, "openmp", status, &has_warned);
    return true;
}

static bool review_mpi(struct prof_tracee *tracee, const char *program)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    if (has_recorded_mpi)
        return false;
    struct prof_source_status status;
    prof_source_status_set(&status, PROF_SOURCE_UNAVAILABLE, NULL,
                           "call MPI through the dynamic loader by its MPI_ names, or link "
                           "prof::mpi");
    snprintf(status.reason, sizeof status.reason,
             "%s loaded an MPI library, but none of its calls was seen", program);
    report(tracee, "mpi", &status, &has_warned);
    return true;
}

/* A process that starts a GPU runtime says itself what it could trace. If none does, the recorder
 * says why there are no GPU records. */
static void review_gpus(struct prof_tracee *tracee)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    const struct prof_hub *hub = prof_tracer.opts.hub;
    prof_tracer_lock();
    /* The command and each rank report a missing GPU runtime on behalf of their descendants. */
    bool speaks = (prof_tracee_is_root(tracee) || tracee->leads_rank) && !tracee->is_replaced &&
                  asks_for_gpus(tracee);
    prof_tracer_unlock();
    if (!speaks || !hub || hub->has_inside_session)
        return;
    struct prof_source_status status;
    if (prof_source_is_built_in("hsa")) {
        prof_gpu_explain_no_hsa(has_loaded_hsa, &status);
        report(tracee, "hsa", &status, &has_warned);
    }
    if (prof_source_is_built_in("cuda")) {
        prof_gpu_explain_no_cuda(&status);
        prof_tracee_part_describe_source(tracee, "cuda", &status);
    }
}

bool prof_runtimes_review(struct prof_tracee *tracee, bool is_last)
{
    struct prof_source_status openmp = {0};
    char program[PROF_COMM_SIZE];
    prof_lock(&tracee->part->mutex);
    if (tracee->part->has_mpi_adapter)
        has_recorded_mpi = true;
    prof_unlock(&tracee->part->mutex);

    prof_tracer_lock();
    bool has_mpi = tracee->runtimes & MPI && asks_for(tracee, "mpi");
    char **environment =
        asks_for(tracee, "openmp") && tracee->runtimes & (GNU_OPENMP | OTHER_OPENMP)
            ? prof_identity_environment(&tracee->identity)
            : NULL;
    if (environment)
        judge_openmp(prof_variable_in(environment, "OMP_TOOL"), tracee->runtimes & GNU_OPENMP,
                     &openmp);
    memcpy(program, tracee->name, sizeof program);
    prof_tracer_unlock();
    free(environment);

    bool is_wrong = openmp.state && review_openmp(tracee, &openmp);
    is_wrong |= is_last && has_mpi && review_mpi(tracee, program);
    if (is_last)
        review_gpus(tracee);
    return is_wrong;
}
