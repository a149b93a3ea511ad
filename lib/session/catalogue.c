#include "session/catalogue.h"

#include "base/file.h"
#include "store/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

struct entry {
    prof_record *record;
    uint64_t version;
};

/* Under the engine's lock. */
static struct prof_bytes entries;
static struct prof_map number_by_key;
static uint64_t version;

static _Atomic int described_pid;

static struct entry *entry_at(size_t index)
{
    return (struct entry *)(void *)entries.data + index;
}

uint64_t prof_catalogue_key(const prof_record *record)
{
    return prof_pair(record->kind, record->kind == PROF_KIND_METADATA
                                       ? prof_name_id(((const prof_metadata_info *)record)->key)
                                       : prof_description_id(record));
}

static struct entry *entry_for(const prof_record *record)
{
    uint64_t number = prof_map_get(&number_by_key, prof_catalogue_key(record));
    if (!number) {
        struct entry empty = {0};
        number = entries.size / sizeof empty + 1;
        if (!prof_bytes_room(&entries, sizeof empty) ||
            !prof_map_set(&number_by_key, prof_catalogue_key(record), number))
            return NULL;
        prof_bytes_put(&entries, &empty, sizeof empty);
    }
    return entry_at(number - 1);
}

static void give(struct prof_session_state *session, const prof_record *record)
{
    for (struct prof_sink *sink = session->sinks; sink; sink = sink->next)
        sink->ops->describe(sink, record);
}

void prof_catalogue_announce(const prof_record *record)
{
    for (struct prof_session_state *session = prof_engine.sessions; session;
         session = session->next)
        if (session->phase == PROF_PHASE_STARTED)
            give(session, record);
}

bool prof_consumer_describe(const prof_record *record)
{
    size_t size = prof_record_deep_size(record);
    prof_record *copy = malloc(size);
    if (!copy)
        return false;
    prof_record_deep_copy(record, size, copy);

    prof_engine_lock();
    struct entry *entry = entry_for(copy);
    prof_record *unused = entry ? entry->record : copy;
    if (entry) {
        *entry = (struct entry){copy, ++version};
        for (struct prof_session_state *session = prof_engine.sessions; session;
             session = session->next) {
            if (session->phase != PROF_PHASE_STARTED)
                continue;
            give(session, copy);
            session->catalogue_version = version;
        }
    }
    prof_engine_unlock();
    free(unused);
    return entry != NULL;
}

/* A kind's number is lower than those of the kinds that refer to it. */
void prof_catalogue_catch_up(struct prof_session_state *session)
{
    for (int kind = PROF_KIND_NODE; kind < PROF_KIND_LIMIT && session->catalogue_version < version;
         kind++) {
        for (size_t i = 0; i < entries.size / sizeof(struct entry); i++) {
            const struct entry *entry = entry_at(i);
            if (entry->version > session->catalogue_version && entry->record->kind == kind)
                give(session, entry->record);
        }
    }
    session->catalogue_version = version;
}

void prof_catalogue_repeat_metadata(struct prof_sink *sink)
{
    for (size_t i = 0; i < entries.size / sizeof(struct entry); i++)
        if (entry_at(i)->record->kind == PROF_KIND_METADATA)
            sink->ops->describe(sink, entry_at(i)->record);
}

static bool describe_node(void)
{
    struct utsname names = {0};
    uname(&names);
    char system[sizeof names.sysname + sizeof names.release];
    snprintf(system, sizeof system, "%s %s", names.sysname, names.release);
    prof_node_info node = {.header = {.size = sizeof node, .kind = PROF_KIND_NODE},
                           .id = PROF_OWN_NODE,
                           .cpu_count = prof_online_cpus(),
                           .hostname = names.nodename,
                           .system = system,
                           .architecture = names.machine,
                           .clock = prof_clock_name()};
    return prof_consumer_describe(&node.header);
}

bool prof_catalogue_describe_process(void)
{
    pid_t pid = getpid();
    if (atomic_load(&described_pid) == pid)
        return true;
    char command[4096];
    ssize_t length = prof_read_text("/proc/self/cmdline", command, sizeof command);
    for (ssize_t i = 0; i + 1 < length; i++)
        if (!command[i])
            command[i] = ' ';
    int32_t rank = prof_job_rank();
    prof_process_info process = {.header = {.size = sizeof process, .kind = PROF_KIND_PROCESS},
                                 .id = PROF_OWN_PROCESS,
                                 .node = PROF_OWN_NODE,
                                 .pid = (uint32_t)pid,
                                 .parent_pid = (uint32_t)getppid(),
                                 .rank = rank > 0 ? (uint32_t)rank : 0,
                                 .rank_count = prof_job_rank_count(),
                                 .command = command};
    if (!describe_node() || !prof_consumer_describe(&process.header))
        return false;
    atomic_store(&described_pid, pid);
    return true;
}
