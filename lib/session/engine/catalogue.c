#include "session/engine/catalogue.h"

#include "base/file.h"
#include "base/proc.h"
#include "capture/client.h"
#include "store/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LONGEST_COMMAND = 4096
};

struct entry {
    prof_record *record;
    uint64_t version;
};

/* Under the engine's lock. */
static struct prof_keyed_list entries;
static uint64_t version;

static _Atomic int described_pid;

static struct entry *entry_at(size_t index)
{
    return (struct entry *)entries.list.items + index;
}

uint64_t prof_catalogue_key(const prof_record *record)
{
    return prof_pair(record->kind, record->kind == PROF_KIND_METADATA
                                       ? prof_name_id(((const prof_metadata_info *)record)->key)
                                       : prof_description_id(record));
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

bool prof_catalogue_add(const prof_record *record)
{
    size_t size = prof_record_deep_size(record);
    prof_record *copy = malloc(size);
    if (!copy)
        return false;
    prof_record_deep_copy(record, size, copy);

    prof_engine_lock();
    struct entry *entry = prof_keyed_obtain(&entries, prof_catalogue_key(copy), sizeof *entry);
    prof_record *unused = entry ? entry->record : copy;
    if (entry) {
        *entry = (struct entry){copy, ++version};
        prof_client_describe(copy);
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
        for (size_t i = 0; i < entries.list.count; i++) {
            const struct entry *entry = entry_at(i);
            if (entry->version > session->catalogue_version && entry->record->kind == kind)
                give(session, entry->record);
        }
    }
    session->catalogue_version = version;
}

void prof_catalogue_repeat_metadata(struct prof_sink *sink)
{
    for (size_t i = 0; i < entries.list.count; i++)
        if (entry_at(i)->record->kind == PROF_KIND_METADATA)
            sink->ops->describe(sink, entry_at(i)->record);
}

void prof_catalogue_send_to_recorder(void)
{
    prof_engine_lock();
    for (size_t i = 0; i < entries.list.count; i++)
        prof_client_describe(entry_at(i)->record);
    prof_engine_unlock();
}

void prof_describe_node(struct prof_node_description *node)
{
    node->names = (struct utsname){0};
    uname(&node->names);
    snprintf(node->system, sizeof node->system, "%s %s", node->names.sysname, node->names.release);
    node->info = (prof_node_info){.header = {.size = sizeof node->info, .kind = PROF_KIND_NODE},
                                  .id = PROF_OWN_NODE,
                                  .cpu_count = prof_online_cpus(),
                                  .hostname = node->names.nodename,
                                  .system = node->system,
                                  .architecture = node->names.machine,
                                  .clock = prof_clock_name()};
}

prof_process_info prof_describe_process(struct prof_bytes *command, bool with_arguments,
                                        char *const *environment)
{
    char *text = command->size ? (char *)command->data : NULL;
    size_t length = command->size < LONGEST_COMMAND ? command->size : LONGEST_COMMAND;
    for (size_t i = 0; with_arguments && i + 1 < length; i++)
        if (!text[i])
            text[i] = ' ';
    if (text)
        text[length - 1] = '\0';
    int32_t rank = prof_job_rank_in(environment);
    return (prof_process_info){
        .header = {.size = sizeof(prof_process_info), .kind = PROF_KIND_PROCESS},
        .id = PROF_OWN_PROCESS,
        .node = PROF_OWN_NODE,
        .rank = rank > 0 ? (uint32_t)rank : 0,
        .rank_count = prof_job_rank_count_in(environment),
        .command = text ? text : ""};
}

static prof_process_info describe_own_process(struct prof_bytes *command, bool with_arguments)
{
    /* The NUL that follows, for a program that has overwritten its own. */
    if (prof_proc_read(0, "cmdline", command) == 0 && command->size &&
        command->data[command->size - 1])
        command->size++;
    prof_process_info process = prof_describe_process(command, with_arguments, environ);
    process.pid = (uint32_t)getpid();
    process.parent_pid = (uint32_t)getppid();
    return process;
}

bool prof_catalogue_describe_process(void)
{
    pid_t pid = getpid();
    if (atomic_load(&described_pid) == pid)
        return true;
    struct prof_node_description node;
    prof_describe_node(&node);
    struct prof_bytes command = {0};
    prof_process_info process = describe_own_process(&command, false);
    bool is_described =
        prof_catalogue_add(&node.info.header) && prof_catalogue_add(&process.header);
    prof_bytes_free(&command);
    if (is_described)
        atomic_store(&described_pid, pid);
    return is_described;
}

void prof_catalogue_give_arguments(struct prof_session_state *session)
{
    struct prof_bytes command = {0};
    prof_process_info process = describe_own_process(&command, true);
    prof_engine_lock();
    give(session, &process.header);
    prof_engine_unlock();
    prof_bytes_free(&command);
}
