#include "recorder/discovery.h"

#include "recorder/identity.h"
#include "recorder/tracee.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#define INTERVAL_WITH_NOTICES PROF_SECOND
/* With very many processes, sweeping still takes no more than this part of the time. */
#define REST_PER_WORK 200

static struct {
    struct prof_identity root;
    struct prof_map ancestors; /* of the root, one of which takes in the tree's orphans */
    struct prof_map strangers;
    uint32_t oldest_noted; /* 0 for none */
    uint64_t next_sweep_ns;
} discovery;

struct prof_tracee *prof_discovery_adopt(uint32_t pid)
{
    struct prof_proc_stat stat;
    if (prof_proc_read_stat(pid, 0, &stat) != 0)
        return NULL;
    const struct prof_tracee *parent = prof_tracee_find(stat.parent_pid);
    return prof_tracee_follow(pid, parent ? &parent->identity : &discovery.root, prof_local_now());
}

/* False for a stranger. */
static bool examine(uint32_t pid)
{
    struct prof_proc_stat stat;
    if (prof_tracee_find(pid))
        return true;
    if (pid == (uint32_t)getpid() || prof_proc_read_stat(pid, 0, &stat) != 0 ||
        !prof_proc_is_alive(&stat))
        return false;
    bool is_ours =
        prof_tracee_find(stat.parent_pid) ||
        (prof_map_get(&discovery.ancestors, stat.parent_pid) && prof_identity_is_ours(pid));
    return is_ours && prof_discovery_adopt(pid);
}

/* Calls `visit` for each process from `first` on, in rising order. */
static void list_processes(uint32_t first, void (*visit)(uint32_t pid, void *context),
                           void *context)
{
    DIR *directory = opendir("/proc");
    if (!directory)
        return;
    /* A process's position in /proc is a little above its pid, so this skips nearly all before it.
     */
    seekdir(directory, first);
    for (const struct dirent *entry; (entry = readdir(directory));) {
        uint32_t pid = (uint32_t)strtoul(entry->d_name, NULL, 10);
        if (pid && pid >= first)
            visit(pid, context);
    }
    closedir(directory);
}

static void add_to_set(uint32_t pid, void *set)
{
    prof_map_set(set, pid, 1);
}

static void examine_any(uint32_t pid, void *unused)
{
    (void)unused;
    examine(pid);
}

static void examine_if_new(uint32_t pid, void *strangers)
{
    if (prof_map_get(&discovery.strangers, pid) || !examine(pid))
        prof_map_set(strangers, pid, 1);
}

void prof_discovery_start(bool has_descendants)
{
    prof_identity_of_root(&discovery.root);
    struct prof_proc_stat stat = {.parent_pid = prof_tracer.opts.pid};
    while (prof_proc_read_stat(stat.parent_pid, 0, &stat) == 0 && stat.parent_pid)
        prof_map_set(&discovery.ancestors, stat.parent_pid, 1);
    /* Pids wrap around, so a child may come before its parent. */
    for (size_t known = 0; has_descendants && known != prof_tracer.living_by_pid.count;) {
        known = prof_tracer.living_by_pid.count;
        list_processes(0, examine_any, NULL);
    }
    list_processes(0, add_to_set, &discovery.strangers);
    discovery.next_sweep_ns =
        prof_local_now() + (prof_tracer.has_notices ? INTERVAL_WITH_NOTICES : 0);
}

void prof_discovery_note(const struct prof_tracee *tracee)
{
    /* A new thread's children are younger than it, and the newest thread is the first. */
    uint32_t id =
        tracee->threads && tracee->threads->tid > tracee->pid ? tracee->threads->tid : tracee->pid;
    if (!discovery.oldest_noted || id < discovery.oldest_noted)
        discovery.oldest_noted = id;
}

bool prof_discovery_catch_up(void)
{
    uint32_t oldest = discovery.oldest_noted;
    discovery.oldest_noted = 0;
    if (oldest)
        list_processes(oldest + 1, examine_any, NULL);
    return oldest;
}

void prof_discovery_sweep(bool must)
{
    uint64_t start_ns = prof_local_now();
    if (!must && start_ns < discovery.next_sweep_ns)
        return;
    struct prof_map strangers = {0};
    list_processes(0, examine_if_new, &strangers);
    prof_map_free(&discovery.strangers);
    discovery.strangers = strangers;
    uint64_t rest_ns = (prof_local_now() - start_ns) * REST_PER_WORK;
    if (prof_tracer.has_notices && rest_ns < INTERVAL_WITH_NOTICES)
        rest_ns = INTERVAL_WITH_NOTICES;
    discovery.next_sweep_ns = start_ns + rest_ns;
}

/* The last number of the line "NSpid:", which is the task's own in its innermost namespace. */
static uint32_t innermost_id(uint32_t id)
{
    struct prof_bytes text = {0};
    char *line =
        prof_proc_read(id, "status", &text) == 0 ? strstr((char *)text.data, "\nNSpid:") : NULL;
    if (line)
        line[1 + strcspn(line + 1, "\n")] = '\0';
    const char *last = line ? strrchr(line, '\t') : NULL;
    uint32_t innermost = last ? (uint32_t)strtoul(last, NULL, 10) : 0;
    prof_bytes_free(&text);
    return innermost;
}

static bool goes_by(uint32_t outer, uint64_t pid_namespace, uint32_t id)
{
    return prof_proc_pid_namespace(outer) == pid_namespace && innermost_id(outer) == id;
}

struct inner_process {
    uint64_t pid_namespace;
    uint32_t pid;
    uint32_t outer;
};

static void match_process(uint32_t outer, void *context)
{
    struct inner_process *process = context;
    if (!process->outer && goes_by(outer, process->pid_namespace, process->pid))
        process->outer = outer;
}

static uint32_t find_process(uint64_t pid_namespace, uint32_t pid)
{
    struct inner_process process = {.pid_namespace = pid_namespace, .pid = pid};
    for (const struct prof_tracee *tracee = prof_tracer.tracees; tracee; tracee = tracee->next)
        if (!tracee->end_ns)
            match_process(tracee->pid, &process);
    if (!process.outer)
        list_processes(0, match_process, &process);
    return process.outer;
}

static uint32_t find_thread(uint64_t pid_namespace, uint32_t pid, uint32_t tid)
{
    struct prof_list threads;
    prof_proc_list_threads(pid, &threads);
    const uint32_t *outer = threads.items;
    uint32_t found = 0;
    /* The one that asks is usually among the newest. */
    for (uint32_t i = threads.count; i-- > 0 && !found;)
        if (goes_by(outer[i], pid_namespace, tid))
            found = outer[i];
    prof_list_free(&threads);
    return found;
}

uint32_t prof_discovery_translate(uint64_t pid_namespace, uint32_t pid, uint32_t id)
{
    if (!pid_namespace || pid_namespace == prof_tracer.pid_namespace)
        return id;
    if (!pid)
        return find_process(pid_namespace, id);
    /* A thread that is not found loses its events, so one listing does not settle it. */
    uint32_t found = find_thread(pid_namespace, pid, id);
    return found ? found : find_thread(pid_namespace, pid, id);
}
