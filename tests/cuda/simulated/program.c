/* A program for prof run, on the simulated device. It does not link prof, unless with ANNOTATES.
 * Usage: program STEP... After "fork", the child takes the remaining steps and then the parent
 * prints its threads. */
#include "device.h"

#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef ANNOTATES
#include <prof/annotate.h>
#else
#define PROF_BEGIN(name) nvtxRangePushA(name)
#define PROF_END() nvtxRangePop()
#endif

static void launch(void)
{
    CUpti_ActivityKernel9 kernel = {
        .kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
        .correlationId = simulated_call("cudaLaunchKernel", CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                                        NULL, "k", 0),
        .name = "k"};
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    kernel.start = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    kernel.end = kernel.start + 1000;
    simulated_complete(&kernel, sizeof kernel);
}

static void print_threads(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    for (char line[256]; status && fgets(line, sizeof line, status);)
        if (strncmp(line, "Threads:", 8) == 0)
            puts(strtol(line + 8, NULL, 10) == 1 ? "alone" : "threads");
    if (status)
        fclose(status);
}

static void go_on_in_child(void)
{
    pid_t child = fork();
    if (child == 0)
        return;
    int status = -1;
    waitpid(child, &status, 0);
    print_threads();
    exit(status != 0);
}

static void take_step(const char *step)
{
    if (strcmp(step, "threads") == 0)
        print_threads();
    else if (strcmp(step, "init") == 0)
        cuInit(0);
    else if (strcmp(step, "launch") == 0)
        launch();
    else if (strcmp(step, "begin") == 0)
        PROF_BEGIN("outer");
    else if (strcmp(step, "end") == 0)
        PROF_END();
    else if (strcmp(step, "fork") == 0)
        go_on_in_child();
    else if (strcmp(step, "_exit") == 0)
        _exit(0);
    else
        execl(step, step, NULL);
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    for (int i = 1; i < argc; i++)
        take_step(argv[i]);
    return 0;
}
