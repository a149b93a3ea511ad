/* LTTng-UST with a session daemon of its own, and a channel that blocks when it is full. */
#include "peers/isolation.h"
#include "peers/peers.h"
#include "support/check.h"
#include "support/process.h"

#include <inttypes.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define DAEMON_START_SECONDS 30

/* Without --no-sessiond, lttng would start a daemon of its own if it found none. */
#define LTTNG(...) \
    free(bench_process_output((const char *[]){"lttng", "--no-sessiond", __VA_ARGS__, NULL}))

static bench_path workload_program(void)
{
    bench_path own = bench_own_program();
    return bench_path_join(dirname(own.text), "lttng-workload");
}

static pid_t fork_or_fail(void)
{
    fflush(stdout);
    pid_t child = fork();
    bench_check_system(child, "fork");
    return child;
}

/* Returns what bench_isolate does, without changing this process. */
static int try_isolation(void)
{
    pid_t child = fork_or_fail();
    if (child == 0)
        _exit(bench_isolate());
    int status = 0;
    bench_check_system(waitpid(child, &status, 0), "waitpid");
    return WEXITSTATUS(status);
}

const char *bench_lttng_unavailable(void)
{
    if (!bench_program_exists("lttng") || !bench_program_exists("lttng-sessiond"))
        return "lttng-tools is not installed";
    if (!bench_program_exists("babeltrace2"))
        return "babeltrace2 is not installed";
    bench_path workload = workload_program();
    if (access(workload.text, X_OK) != 0)
        return "lttng-workload is not beside this program";

    static char reason[160];
    int error = try_isolation();
    if (error == 0)
        return NULL;
    snprintf(reason, sizeof reason, "its daemon needs user namespaces, which are refused here: %s",
             strerror(error));
    return reason;
}

static pid_t start_daemon(void)
{
    sigset_t ready;
    sigemptyset(&ready);
    sigaddset(&ready, SIGUSR1);
    sigprocmask(SIG_BLOCK, &ready, NULL);

    /* --load keeps it from loading the machine's saved sessions. */
    const char *command[] = {
        "lttng-sessiond",    "--no-kernel", "--sig-parent", "--quiet", "--load",
        BENCH_ISOLATED_HOME, NULL};
    pid_t daemon_pid = bench_process_start(command, STDOUT_FILENO);
    const struct timespec patience = {.tv_sec = DAEMON_START_SECONDS};
    bench_check_system(sigtimedwait(&ready, NULL, &patience), "waiting for lttng-sessiond");
    return daemon_pid;
}

static bench_sample run_workload(uint64_t regions)
{
    char count[32];
    snprintf(count, sizeof count, "%" PRIu64, regions);
    bench_path program = workload_program();
    char *output = bench_process_output((const char *[]){program.text, count, NULL});

    char *rest = NULL;
    bench_sample totals = {.wall_ns = strtod(output, &rest)};
    totals.cpu_ns = strtod(rest, NULL);
    free(output);
    return totals;
}

static bench_sample trace_in_isolation(uint64_t regions)
{
    int error = bench_isolate();
    if (error)
        bench_fail("isolating LTTng: %s", strerror(error));
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setenv("LTTNG_HOME", BENCH_ISOLATED_HOME, 1);
    setenv("LTTNG_UST_ALLOW_BLOCKING", "1", 1);
    setenv("LTTNG_UST_REGISTER_TIMEOUT", "30000", 1);

    pid_t daemon_pid = start_daemon();
    LTTNG("create", "bench", "--output", BENCH_ISOLATED_SCRATCH);
    LTTNG("enable-channel", "--userspace", "--subbuf-size=1M", "--num-subbuf=8",
          "--blocking-timeout=inf", "regions");
    LTTNG("enable-event", "--userspace", "--channel=regions", "bench:*");
    LTTNG("start");
    bench_sample totals = run_workload(regions);
    LTTNG("destroy");

    /* The daemon waits for its consumer daemon, so that one's time is in here too. */
    kill(daemon_pid, SIGTERM);
    totals.cpu_ns += bench_process_wait(daemon_pid, "lttng-sessiond");
    return totals;
}

/* The counter prints lines such as "  2000 Event messages". */
static uint64_t count_events(void)
{
    char *output = bench_process_output((const char *[]){"babeltrace2", bench_scratch(),
                                                         "--component=sink.utils.counter",
                                                         "--params=step=+0", NULL});
    const char *line = strstr(output, " Event message");
    if (!line)
        bench_fail("babeltrace2 printed no count of events: %s", output);
    while (line > output && line[-1] != '\n')
        line--;
    uint64_t count = strtoull(line, NULL, 10);
    free(output);
    return count;
}

bench_sample bench_run_lttng(const bench_case *self)
{
    bench_sample *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        bench_fail("out of memory");

    pid_t child = fork_or_fail();
    if (child == 0) {
        *shared = trace_in_isolation(self->events);
        _exit(0);
    }
    bench_process_wait(child, "the LTTng run");
    bench_sample totals = *shared;
    munmap(shared, sizeof *shared);

    bench_check_count("events in the LTTng trace", count_events(), 2 * self->events);
    totals.bytes = (double)bench_bytes_under(bench_scratch());
    return bench_per_region(totals, self->events);
}
