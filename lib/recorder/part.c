#include "recorder/part.h"

#include "base/error.h"
#include "model/encoding.h"
#include "recorder/hub.h"
#include "recorder/identity.h"

#include <stdlib.h>

/* Descriptors, say, come free as other parts are closed. */
#define RETRY_INTERVAL (100 * PROF_MILLISECOND)

enum {
    MOST_WAITING_DESCRIPTIONS = 1 << 20
};

void prof_tracee_part_free(struct prof_tracee_part *part)
{
    prof_bytes_free(&part->descriptions);
    prof_bytes_free(&part->log);
    prof_bytes_free(&part->scratch);
    prof_map_free(&part->ranges);
    prof_names_free(&part->client_names);
    prof_names_free(&part->names);
    free(part);
}

static struct prof_store_sink *create_store(struct prof_tracee *tracee)
{
    struct prof_identity identity;
    prof_tracer_lock();
    char **environment = prof_identity_copy(&tracee->identity, &identity)
                             ? prof_identity_environment(&identity)
                             : NULL;
    const struct prof_tracee *root = prof_tracee_find(prof_tracer.opts.pid);
    bool is_child = root && root->pid != tracee->pid && !root->identity.is_left_out &&
                    root->identity.rank == identity.rank;
    prof_pool_begin_wait();
    prof_tracer_unlock();
    struct prof_part_subject subject = {tracee->pid, is_child, tracee->start_ns, environment};
    struct prof_store_sink *store = NULL;
    int error = environment ? prof_store_sink_create(prof_tracer.opts.store, identity.settings,
                                                     &tracee->part->names, &subject, &store)
                            : PROF_FAIL_SYSTEM(ENOMEM, "cannot create the store");
    prof_tracer_lock();
    prof_pool_end_wait();
    prof_tracer_unlock();
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    if (error && !atomic_flag_test_and_set(&has_warned))
        prof_warn("%s", prof_local_last_error());
    free(environment);
    prof_identity_free(&identity);
    return store;
}

/* Under the part's lock. */
static void open_store(struct prof_tracee *tracee)
{
    struct prof_tracee_part *part = tracee->part;
    if (part->store || prof_local_now() < part->retry_ns)
        return;
    if (prof_tracee_is_root(tracee))
        prof_tracer.root_has_part = true;
    struct prof_store_sink *store = create_store(tracee);
    part->retry_ns = prof_local_now() + RETRY_INTERVAL;
    if (!store)
        return;
    prof_tracer.has_part = true;
    struct prof_input input = prof_input_of(part->descriptions.data, part->descriptions.size);
    for (union prof_any_record record; input.left;)
        if (prof_decode_record(&input, NULL, &part->names, &part->scratch, &record))
            store->sink.ops->describe(&store->sink, &record.header);
    prof_bytes_free(&part->descriptions);
    store->was_ever_used = true;
    part->store = store;
}

struct prof_store_sink *prof_tracee_part_open(struct prof_tracee *tracee)
{
    struct prof_tracee_part *part = tracee->part;
    if (!part->store && prof_local_now() >= part->retry_ns) {
        prof_lock(&part->mutex);
        open_store(tracee);
        prof_unlock(&part->mutex);
    }
    return part->store;
}

/* Under the part's lock. The record has the part's names. */
static void add_description(struct prof_tracee *tracee, const prof_record *record)
{
    struct prof_tracee_part *part = tracee->part;
    struct prof_store_sink *store = part->store;
    if (store)
        store->sink.ops->describe(&store->sink, record);
    else if (part->descriptions.size <= MOST_WAITING_DESCRIPTIONS)
        prof_encode_record(&part->descriptions, NULL, record);
    if (part->descriptions.size > MOST_WAITING_DESCRIPTIONS)
        open_store(tracee);
}

void prof_tracee_part_describe(struct prof_tracee *tracee, const prof_record *description)
{
    struct prof_tracee_part *part = tracee->part;
    union prof_any_record record;
    prof_lock(&part->mutex);
    if (prof_record_import(description, &part->names, &part->scratch, &record) == 0)
        add_description(tracee, &record.header);
    prof_unlock(&part->mutex);
}

void prof_tracee_part_describe_source(struct prof_tracee *tracee, const char *source,
                                      const struct prof_source_status *status)
{
    prof_source_info info = prof_source_info_of(source, status);
    prof_tracee_part_describe(tracee, &info.header);
}

void prof_tracee_part_set_metadata(struct prof_tracee *tracee, const char *key, const char *value)
{
    prof_metadata_info info = {
        .header = {.size = sizeof info, .kind = PROF_KIND_METADATA}, .key = key, .value = value};
    prof_tracee_part_describe(tracee, &info.header);
}

/* The recorder describes threads itself, with what they have said of themselves. */
static void take_thread_info(struct prof_tracee *tracee, const prof_thread_info *info)
{
    prof_tracer_lock();
    struct prof_tracee_thread *thread = tracee->threads;
    while (thread && thread->id != info->id)
        thread = thread->next;
    if (thread && info->name) {
        free(thread->name);
        thread->name = strdup(info->name);
    }
    if (thread && !thread->parent)
        thread->parent = info->parent;
    if (thread)
        thread->is_described = false;
    prof_tracer_unlock();
}

static void take_description(struct prof_tracee *tracee, struct prof_input entry)
{
    struct prof_tracee_part *part = tracee->part;
    union prof_any_record record;
    if (!prof_decode_record(&entry, NULL, &part->client_names, &part->scratch, &record) ||
        !prof_kind_is_description(record.header.kind))
        return;
    const prof_metadata_info *metadata = (const void *)&record;
    if (record.header.kind == PROF_KIND_METADATA) {
        part->has_news = true;
        part->has_mpi_adapter |= metadata->key && strncmp(metadata->key, "mpi.", 4) == 0;
    }
    const prof_source_info *source = (const void *)&record;
    if (record.header.kind == PROF_KIND_SOURCE && source->state != PROF_SOURCE_AVAILABLE &&
        source->name && !prof_source_is_built_in(source->name)) {
        part->has_news = true;
        part->has_mpi_adapter |= strcmp(source->name, "mpi") == 0;
    }
    if (record.header.kind == PROF_KIND_THREAD)
        take_thread_info(tracee, (const void *)&record);
    else if (record.header.kind != PROF_KIND_NODE && record.header.kind != PROF_KIND_PROCESS)
        add_description(tracee, &record.header);
}

void prof_tracee_part_read_log(struct prof_tracee *tracee)
{
    struct prof_tracee_part *part = tracee->part;
    prof_lock(&part->mutex);
    prof_tracer_lock();
    prof_hub_empty_log(tracee);
    prof_bytes_put(&part->log, tracee->inbox.data, tracee->inbox.size);
    prof_bytes_free(&tracee->inbox);
    prof_tracer_unlock();

    struct prof_input rest = prof_input_of(part->log.data, part->log.size);
    for (struct prof_input next = rest; next.at && next.left; rest = next) {
        uint64_t type = prof_input_varint(&next);
        struct prof_input entry = prof_input_section(&next);
        if (next.failed)
            break;
        if (type == PROF_LOG_NAMES)
            prof_names_merge(&part->names, &part->client_names, entry);
        else
            take_description(tracee, entry);
    }
    if (part->log.data && rest.at)
        memmove(part->log.data, rest.at, rest.left);
    part->log.size = rest.left;
    prof_unlock(&part->mutex);
}
