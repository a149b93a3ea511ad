/* The recorder's main thread: it waits for notices, keeps time, and decides when to leave. */
#include "base/error.h"
#include "base/isolation.h"
#include "recorder/discovery.h"
#include "recorder/hub.h"
#include "recorder/identity.h"
#include "recorder/notices.h"
#include "recorder/tracee.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#define IDLE_TICK (100 * PROF_MILLISECOND)
/* A helper such as Python's fork server ends just after the command, and its part is waited for. */
#define STRAGGLER_WAIT (300 * PROF_MILLISECOND)

/* Those of threads start at 2. */
enum token {
    CONTROL_TOKEN,
    WAKE_TOKEN
};

enum {
    EVENTS_AT_ONCE = 64
};

struct prof_tracer prof_tracer = {.mutex = PTHREAD_MUTEX_INITIALIZER};

/* Whether the process that waits for the command has been told that it may return. */
static bool has_reported;
static uint64_t command_end_ns;

void prof_tracer_wake(void)
{
    eventfd_write(prof_tracer.wake, 1);
}

static void tell(enum prof_recorder_news news)
{
    if (prof_tracer.opts.command && !has_reported)
        send(prof_tracer.opts.control, &(char){(char)news}, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static bool has_news(const struct prof_tracee *tracee)
{
    return tracee->exec_ns || tracee->may_have_missed_threads || !tracee->living_by_tid.count;
}

/* An update may follow new tracees, which need one too. Each comes first in the list. */
static void update_tracees(bool looks)
{
    enum {
        MOST_ROUNDS = 16
    };
    bool goes_on = true;
    for (int round = 0; goes_on && round < MOST_ROUNDS; round++, looks = false) {
        for (struct prof_tracee *tracee = prof_tracer.tracees, *next; tracee; tracee = next) {
            next = tracee->next;
            if (looks || has_news(tracee))
                prof_tracee_update(tracee, looks);
        }
        goes_on = prof_discovery_catch_up();
    }
}

/* A SIGSTOP for the group of `prof run` stops the supervisor and the witness too, so the recorder
 * passes it on to the command. */
static void pass_on_group_stop(void)
{
    uint32_t witness = prof_tracer.opts.witness;
    uint32_t command = prof_tracer.opts.pid;
    if (!witness || prof_tracer.command_has_ended || !prof_proc_is_stopped(witness) ||
        prof_proc_is_stopped(command))
        return;
    kill(-(pid_t)command, SIGSTOP);
    if (!prof_proc_is_stopped(witness))
        kill(-(pid_t)command, SIGCONT);
}

static void tick(uint64_t now_ns)
{
    pass_on_group_stop();
    prof_clock_sync();
    if (prof_tracer.opts.hub)
        prof_tracer.opts.hub->heartbeat++;
    prof_discovery_sweep(false);
    update_tracees(true);
    prof_tracer.next_tick_ns = now_ns + IDLE_TICK;
    for (struct prof_tracee *tracee = prof_tracer.tracees; tracee; tracee = tracee->next) {
        uint64_t next_ns = tracee->end_ns ? PROF_FOREVER : prof_tracee_tick(tracee, now_ns);
        if (next_ns < prof_tracer.next_tick_ns)
            prof_tracer.next_tick_ns = next_ns;
    }
    if (prof_tracer.command_has_ended)
        tell(PROF_RECORDER_IS_BUSY);
}

static void cut_off_all(void)
{
    uint64_t now_ns = prof_local_now();
    for (struct prof_tracee *tracee = prof_tracer.tracees, *next; tracee; tracee = next) {
        next = tracee->next;
        if (!tracee->end_ns)
            prof_tracee_end(tracee, now_ns, true);
    }
}

static void take_command_end(void)
{
    struct prof_command_end *end = &prof_tracer.end;
    int control = prof_tracer.opts.control;
    epoll_ctl(prof_tracer.epoll, EPOLL_CTL_DEL, control, NULL);
    prof_tracer.command_has_ended = true;
    command_end_ns = prof_local_now();
    /* `prof run` was killed. The kernel passes that on, but not to a command that has changed its
     * user. */
    bool was_group_killed =
        prof_tracer.opts.command && read(control, end, sizeof *end) != sizeof *end;
    bool was_killed = was_group_killed || end->was_killed;
    if (was_group_killed && prof_tracer.opts.witness)
        kill(-(pid_t)prof_tracer.opts.pid, SIGKILL);
    prof_discovery_sweep(true);
    update_tracees(true);
    if (was_killed)
        *end = (struct prof_command_end){.wait_status = SIGKILL, .was_executed = true};
    if (was_killed && prof_tracee_find(prof_tracer.opts.pid))
        kill((pid_t)prof_tracer.opts.pid, SIGKILL);
    if (!prof_tracer.opts.command)
        cut_off_all();
    for (struct prof_tracee *tracee = prof_tracer.tracees; tracee; tracee = tracee->next) {
        if (!tracee->is_engaged)
            continue;
        tracee->wants_sync = !tracee->end_ns;
        if (tracee->wants_sync)
            prof_tracee_flush(tracee);
        prof_pool_request(&tracee->upkeep, false);
    }
}

static void take_event(const struct epoll_event *event)
{
    eventfd_t count;
    if (event->data.u64 == CONTROL_TOKEN)
        take_command_end();
    if (event->data.u64 == WAKE_TOKEN)
        eventfd_read(prof_tracer.wake, &count);
    struct prof_tracee_thread *thread =
        (void *)(uintptr_t)prof_map_get(&prof_tracer.thread_by_key, event->data.u64 / 2);
    if (!thread || thread->end_ns)
        return;
    prof_notices_read(thread);
    if (event->events & EPOLLHUP && !thread->tracee->exec_ns)
        prof_tracee_end_thread(thread, prof_local_now());
    else if (event->data.u64 % 2 && !thread->end_ns && prof_tracee_engage(thread->tracee))
        prof_tracee_order(thread, PROF_URGENCY_NONE);
    if (thread->tracee->needs_identity)
        prof_tracee_update(thread->tracee, false);
}

/* The terminal or pipe must not be kept open for the sake of processes in the background. */
static void let_go_of_standard_error(void)
{
    int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (null >= 0 && dup2(null, STDERR_FILENO) != null)
        close(null);
}

/* Also tells `prof run` once it may return. */
static bool is_finished(void)
{
    if (!prof_tracer.command_has_ended)
        return !prof_tracer.opts.command && !prof_tracer.tracees;
    bool stays = false;
    bool waits = prof_local_now() - command_end_ns < STRAGGLER_WAIT;
    for (const struct prof_tracee *tracee = prof_tracer.tracees; tracee; tracee = tracee->next) {
        if (tracee->end_ns || tracee->wants_sync || (waits && tracee->is_engaged))
            return false;
        stays |= !tracee->identity.is_left_out;
    }
    if (!stays && !has_reported && !prof_tracer.has_part && prof_tracer.end.was_executed &&
        prof_is_launcher(prof_tracer.opts.command[0], prof_tracer.opts.command[1]))
        prof_warn("nothing was recorded on this node: %s is taken for a launcher, and started no "
                  "rank here",
                  prof_tracer.opts.command[0]);
    if (stays && !has_reported)
        let_go_of_standard_error();
    tell(stays ? PROF_RECORDER_STAYS : PROF_RECORDER_LEAVES);
    has_reported = true;
    return !stays;
}

/* A last look, since a process may have forked and ended before its notices were open. */
static bool may_leave(void)
{
    if (has_reported && !prof_tracer.tracees)
        prof_discovery_sweep(true);
    return is_finished();
}

static void serve(void)
{
    while (!may_leave()) {
        uint64_t now_ns = prof_local_now();
        if (now_ns >= prof_tracer.next_tick_ns)
            tick(now_ns);
        int timeout_ms = (int)((prof_tracer.next_tick_ns - now_ns) / PROF_MILLISECOND) + 1;
        struct epoll_event events[EVENTS_AT_ONCE];
        prof_tracer_unlock();
        int count = epoll_wait(prof_tracer.epoll, events, EVENTS_AT_ONCE, timeout_ms);
        prof_tracer_lock();
        for (int i = 0; i < count; i++)
            take_event(&events[i]);
        update_tracees(false);
    }
}

static int watch(int descriptor, enum token token)
{
    struct epoll_event event = {.events = EPOLLIN, .data.u64 = token};
    return epoll_ctl(prof_tracer.epoll, EPOLL_CTL_ADD, descriptor, &event);
}

int prof_recorder_check_access(uint32_t pid)
{
    int refusal = prof_notices_probe(pid);
    if (!refusal)
        return 0;
    if (refusal == -ESRCH)
        return PROF_FAIL(ESRCH, "there is no process %u", pid);
    if (prof_notices_probe(0) == 0)
        return PROF_FAIL(-refusal,
                         "cannot attach to process %u: it is another user's, or has made itself "
                         "unreadable; run prof as that user or as root",
                         pid);
    return PROF_FAIL(-refusal,
                     "cannot attach to process %u: perf_event_open is refused (%s); set the sysctl "
                     "kernel.perf_event_paranoid to 2, or start the program under prof run",
                     pid, strerror(-refusal));
}

static int follow_root(const struct prof_identity *root)
{
    const struct prof_recorder_opts *opts = &prof_tracer.opts;
    prof_tracer.has_notices = prof_notices_probe(opts->pid) == 0;
    struct prof_tracee *tracee = prof_tracee_follow(opts->pid, root, prof_local_now());
    if (!tracee)
        return PROF_FAIL(ESRCH, "there is no process %u in /proc", opts->pid);
    /* Until the exec, /proc shows `prof run` itself. */
    tracee->needs_identity = !opts->command;
    prof_discovery_start(!opts->command);
    update_tracees(false);
    return 0;
}

static int start(void)
{
    /* Each thread of the tree takes up to two descriptors, and each part a few. */
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    prof_tracer.descriptor_limit = limit.rlim_max < INT_MAX ? (int)limit.rlim_max : INT_MAX;
    /* glibc takes 64 MiB of address space for each thread's arena. */
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);
    prof_isolation_disable();
    prof_clock_sync();
    char self[16] = "";
    if (readlink("/proc/self", self, sizeof self - 1) < 0 || strtol(self, NULL, 10) != getpid())
        return PROF_FAIL(ESRCH, "the recorder cannot start: /proc is not mounted for this pid "
                                "namespace");
    prof_tracer.pid_namespace = prof_proc_pid_namespace(0);
    if ((prof_tracer.epoll = epoll_create1(EPOLL_CLOEXEC)) < 0 ||
        (prof_tracer.wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0 ||
        watch(prof_tracer.opts.control, CONTROL_TOKEN) || watch(prof_tracer.wake, WAKE_TOKEN))
        return PROF_FAIL_SYSTEM(errno, "the recorder cannot start");
    struct prof_identity root;
    int error = prof_identity_of_root(&root)
                    ? prof_pool_start()
                    : PROF_FAIL_SYSTEM(ENOMEM, "the recorder cannot start");
    if (!error)
        error = prof_hub_serve(root.settings);
    if (!error)
        error = follow_root(&root);
    prof_identity_free(&root);
    return error;
}

int prof_recorder_run(const struct prof_recorder_opts *opts)
{
    prof_tracer.opts = *opts;
    prof_tracer_lock();
    int error = start();
    if (!error) {
        tell(PROF_RECORDER_IS_READY);
        serve();
    }
    prof_tracer_unlock();
    return error;
}
