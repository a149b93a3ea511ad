/* Has the command load the libraries that its settings need. By default there is none. */
#include "base/printing.h"
#include "base/text.h"
#include "cli/run/run.h"
#include "report/text/output.h"
#include "session/inside.h"
#include "store/job.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* For a runtime that takes only one tool. */
static int replace_tool(const char *runtime, const char *variable, const char *path)
{
    const char *before = prof_variable_in(environ, variable);
    if (before && !strstr(before, strrchr(path, '/')))
        prof_tell("%s takes one tool, so %s is left out", runtime, before);
    return prof_run_set(variable, path, true);
}

/* This replaces the user's list, since the runtime takes only the first tool that accepts. */
static int offer_to_openmp(const char *path)
{
    return replace_tool("an OpenMP runtime", "OMP_TOOL_LIBRARIES", path);
}

/* Kokkos before 3.7 knows only the second. Later ones abort if the two differ. */
static int offer_to_kokkos(const char *path)
{
    const int status = replace_tool("Kokkos", "KOKKOS_TOOLS_LIBS", path);
    return status ? status : replace_tool("Kokkos", "KOKKOS_PROFILE_LIBRARY", path);
}

/* NVTX loads this at its first call, if a program makes any. */
static int offer_to_nvtx(const char *path)
{
    return prof_run_set("NVTX_INJECTION64_PATH", path, false);
}

/* The driver takes one library, so ours calls the user's. */
static int offer_to_cuda(const char *path)
{
    const char *before = getenv(PROF_CUDA_INJECTION_VARIABLE);
    int status = PROF_EXIT_DONE;
    if (!before || !*before)
        unsetenv(PROF_RUN_CUDA_INJECTION_VARIABLE);
    else if (!prof_inside_is_offered(PROF_CUDA_INJECTION_VARIABLE))
        status = prof_run_set(PROF_RUN_CUDA_INJECTION_VARIABLE, before, true);
    return status ? status : prof_run_set(PROF_CUDA_INJECTION_VARIABLE, path, true);
}

/* Last, so that the user's tools see what prof asks of the runtime as they see the program's calls.
 * The list is split at spaces, and a backslash protects the next character. */
static int offer_to_hsa(const char *path)
{
    if (prof_inside_is_offered(PROF_HSA_TOOLS_VARIABLE))
        return PROF_EXIT_DONE;
    const char *before = getenv(PROF_HSA_TOOLS_VARIABLE);
    struct prof_bytes list = {0};
    if (before && *before)
        prof_append_format(&list, "%s ", before);
    for (; *path; path++) {
        if (strchr(" \"\\", *path))
            prof_bytes_put(&list, "\\", 1);
        prof_bytes_put(&list, path, 1);
    }
    const char *text = prof_bytes_as_text(&list);
    int status = list.failed ? prof_fail("out of memory")
                             : prof_run_set(PROF_HSA_TOOLS_VARIABLE, text, true);
    prof_bytes_free(&list);
    return status;
}

static int offer_to_gpu_runtimes(const char *path)
{
    int status = offer_to_cuda(path);
    /* Beside a rocprofiler-sdk tool, which PyTorch always brings, HSA would load no other. */
    if (!status)
        status = prof_run_set(PROF_HSA_BESIDE_SDK_VARIABLE, "1", false);
    return status ? status : offer_to_hsa(path);
}

static int offer_relay(const char *path)
{
    char prof[PATH_MAX];
    int status =
        realpath("/proc/self/exe", prof) ? prof_run_set(PROF_RUN_PROF_VARIABLE, prof, true) : 0;
    return status ? status : prof_run_preload(path);
}

const struct prof_run_adapter prof_run_adapters[] = {
    {"mpi", "libprof-mpi.so", "PROF_WITH_MPI", prof_run_preload},
    {"openmp", "libprof-ompt.so", "PROF_WITH_OMPT", offer_to_openmp},
    {"kokkos", "libprof-kokkos.so", "PROF_WITH_KOKKOS", offer_to_kokkos},
    {"roctx", "libprof-roctx.so", "PROF_WITH_ROCTX", prof_run_preload},
    {0},
};

/* Whether the variable of that setting is set to anything but off. */
static bool is_on(const char *setting)
{
    char variable[PROF_LONGEST_SETTING];
    prof_setting_variable(&(struct prof_setting){.name = setting}, variable);
    const char *value = getenv(variable);
    char copy[PROF_LONGEST_SETTING];
    snprintf(copy, sizeof copy, "%s", value ? value : "");
    const char *text = prof_trim(copy);
    bool is_set = *text && !prof_same_word(text, "none");
    prof_parse_boolean(text, &is_set);
    return is_set;
}

static const char *gpu_setting(void)
{
    for (size_t i = 0; prof_setting_at(i); i++)
        if (strncmp(prof_setting_at(i)->name, "gpu", 3) == 0 && is_on(prof_setting_at(i)->name))
            return prof_setting_at(i)->name;
    return NULL;
}

/* The first thing that the recorder cannot do from outside, or NULL. */
static const char *beyond_recorder(void)
{
    /* The recorder warns of bad variables. */
    prof_set_logger(prof_run_stay_silent, NULL);
    struct prof_settings settings;
    prof_settings_resolve(&(prof_session_opts){0}, &settings);
    prof_set_logger(NULL, NULL);
    const char *needs = prof_recorder_cannot_count(&settings) ? "counters" : NULL;
    if (!needs && prof_recorder_cannot_sample(&settings))
        needs = "sampling by timers";
    prof_settings_free(&settings);
    return needs;
}

/* The first option that needs a session in every process, or NULL. */
static const char *needs_sessions_throughout(void)
{
    static const char *const inside[] = {"causal", "region-counters"};
    for (size_t i = 0; i < PROF_LENGTH_OF(inside); i++)
        if (is_on(inside[i]))
            return inside[i];
    if (prof_variable_in(environ, "PROF_TOOLS"))
        return "PROF_TOOLS";
    return beyond_recorder();
}

const char *prof_run_needs_preload(void)
{
    for (const struct prof_run_adapter *adapter = prof_run_adapters; adapter->setting; adapter++)
        if (is_on(adapter->setting))
            return adapter->setting;
    return gpu_setting() ? gpu_setting() : needs_sessions_throughout();
}

/* A script in a batch job may call a launcher, as may anything that is to record MPI. */
static bool may_reach_other_nodes(char *const *command)
{
    static const char *const allocations[] = {"SLURM_JOB_ID", "PBS_JOBID",    "LSB_JOBID",
                                              "FLUX_URI",     "COBALT_JOBID", "PE_HOSTFILE"};
    bool may = is_on("mpi");
    for (size_t i = 0; i < PROF_LENGTH_OF(allocations); i++)
        may |= getenv(allocations[i]) != NULL;
    /* A batch script has a rank of its own, but is no step of the job. */
    bool is_batch_script = getenv("SLURM_PROCID") && !getenv("SLURM_STEP_ID") &&
                           !getenv("PMIX_RANK") && !getenv("PMI_RANK");
    return prof_is_launcher(command[0], command[1]) ||
           (may && (prof_job_rank() < 0 || is_batch_script));
}

/* Without an adapter to name, a missing file is passed over. */
static int offer_file(const char *file, int (*offer)(const char *path),
                      const struct prof_run_adapter *adapter)
{
    char path[PATH_MAX];
    if (prof_run_find_library(file, path))
        return offer(path);
    if (!*path)
        return prof_fail("cannot find " PROF_PRELOAD_NAME " beside prof; install prof again");
    return adapter ? prof_fail("--%s needs %s, which is missing; build prof with -D%s=ON",
                               adapter->setting, path, adapter->build_option)
                   : PROF_EXIT_DONE;
}

int prof_run_offer_libraries(char *const *command)
{
    int status = PROF_EXIT_DONE;
    /* The variable may be left from another prof run around this one. */
    unsetenv(PROF_RUN_INSIDE_VARIABLE);
    bool is_throughout = needs_sessions_throughout() != NULL;
    if (is_throughout || gpu_setting()) {
        status = prof_run_set(PROF_RUN_INSIDE_VARIABLE,
                              is_throughout ? PROF_INSIDE_ALL : PROF_INSIDE_GPU_USERS, true);
        /* With GPU options alone, it only has CUPTI's last records fetched at _exit() and exec. */
        if (!status)
            status = offer_file(PROF_PRELOAD_NAME, prof_run_preload, NULL);
    }
    if (!status && gpu_setting())
        status = offer_file(PROF_GPU_LIBRARY, offer_to_gpu_runtimes, NULL);
    if (!status && is_on("causal"))
        status = offer_file("libprof-causal.so", prof_run_preload, NULL);
    if (!status && gpu_setting())
        status = offer_file("libprof-nvtx.so", offer_to_nvtx, NULL);
    for (const struct prof_run_adapter *adapter = prof_run_adapters; adapter->setting; adapter++)
        if (!status && is_on(adapter->setting))
            status = offer_file(adapter->file, adapter->offer, adapter);
    if (!status && may_reach_other_nodes(command))
        status = offer_file("libprof-relay.so", offer_relay, NULL);
    return status;
}
