#include "sources/sampling/method.h"

#include "base/file.h"
#include "base/isolation.h"
#include "base/module.h"
#include "sources/sampling/perf.h"
#include "symbols/core/object.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static void add_sentence(char *text, size_t size, const char *sentence)
{
    size_t length = strlen(text);
    snprintf(text + length, size - length, "%s%s", length ? "; " : "", sentence);
}

static void remark(struct prof_source_status *status, uint32_t state, const char *reason,
                   const char *remedy)
{
    status->state = state > status->state ? state : status->state;
    add_sentence(status->reason, sizeof status->reason, reason);
    if (remedy)
        add_sentence(status->remedy, sizeof status->remedy, remedy);
}

static const char *remedy_for_perf(int error)
{
    char text[16];
    if (error != -EACCES && error != -EPERM)
        return "use a kernel and container that have perf_event, or set cpu-sample-method=timer";
    if (prof_read_text("/proc/sys/kernel/perf_event_paranoid", text, sizeof text) > 0 &&
        strtol(text, NULL, 10) > 2)
        return "set the sysctl kernel.perf_event_paranoid to 2, or set cpu-sample-method=timer";
    return "allow perf_event_open in the container's policy, or set cpu-sample-method=timer";
}

struct negotiation {
    struct prof_sample_plan *plan;
    int error;
};

static void negotiate(void *argument)
{
    struct negotiation *negotiation = argument;
    negotiation->error = prof_perf_negotiate(negotiation->plan);
}

static const char *remedy_for_libdw(void)
{
    return prof_program_is_static()
               ? "build the program with -fno-omit-frame-pointer, or link it dynamically"
               : "install elfutils (libdw1)";
}

static void try_perf(struct prof_sample_request *request, struct prof_source_status *status)
{
    struct negotiation negotiation = {.plan = &request->plan};
    prof_run_isolated(negotiate, &negotiation);
    int error = negotiation.error;
    if (!error && !request->plan.includes_kernel)
        remark(status, PROF_SOURCE_AVAILABLE, "time in the kernel is not sampled for this user",
               NULL);
    if (!error)
        return;
    bool falls_back = request->method == PROF_SAMPLE_AUTO;
    char reason[160];
    snprintf(reason, sizeof reason, "perf_event_open is refused (%s)%s", strerror(-error),
             falls_back ? ", so timers signal the threads, at most once a kernel tick" : "");
    remark(status, falls_back ? PROF_SOURCE_DEGRADED : PROF_SOURCE_UNAVAILABLE, reason,
           remedy_for_perf(error));
    request->method = PROF_SAMPLE_TIMER;
}

void prof_sample_method_choose(struct prof_sample_request *request,
                               struct prof_source_status *status)
{
    prof_source_status_set(status, PROF_SOURCE_AVAILABLE, NULL, NULL);
    if (request->method == PROF_SAMPLE_TIMER)
        remark(status, PROF_SOURCE_AVAILABLE, "by timers, at most once a kernel tick", NULL);
    else
        try_perf(request, status);
    const char *problem = request->plan.stack_bytes ? prof_elfutils_load() : NULL;
    if (problem) {
        char reason[128];
        snprintf(reason, sizeof reason, "%s, so stacks need frame pointers", problem);
        remark(status, PROF_SOURCE_DEGRADED, reason,
               PROF_HAVE_ELFUTILS ? remedy_for_libdw() : "build prof with libdw-dev");
    }
}
