#include "analysis/run/catalog.h"

#include "model/record.h"

#include <errno.h>
#include <inttypes.h>
#include <prof/gpu.h>
#include <stdlib.h>

struct entry {
    prof_record *record;
    const char *label;
};

static const union prof_any_record undescribed;

int prof_catalog_keep(struct prof_catalog *catalog, const char **name)
{
    if (!*name)
        return 0;
    const char **recent = &catalog->recent[prof_mix((uintptr_t)*name) % PROF_RECENT_NAMES];
    if ((!*recent || strcmp(*recent, *name) != 0) &&
        prof_strings_keep(catalog->strings, *name, recent))
        return -ENOMEM;
    *name = *recent;
    return 0;
}

static int keep_names(struct prof_catalog *catalog, prof_record *copy, bool and_texts)
{
    const prof_schema *schema = &prof_kind_row(copy->kind)->schema;
    int err = 0;
    for (uint32_t i = 0; i < schema->field_count && !err; i++) {
        const prof_field *field = &schema->fields[i];
        if (field->type == PROF_FIELD_NAME || (field->type == PROF_FIELD_TEXT && and_texts)) {
            const char *text = prof_field_string(copy, field);
            err = prof_catalog_keep(catalog, &text);
            PROF_FIELD_SET(copy, field, text);
        } else if (field->type == PROF_FIELD_ARGS) {
            const struct prof_field_list args = prof_field_list(copy, field);
            for (uint64_t k = 0; k < args.count && !err; k++) {
                prof_arg *arg = (prof_arg *)args.items + k;
                err = prof_catalog_keep(catalog, &arg->key);
                if (!err && and_texts && arg->type == PROF_ARG_STRING)
                    err = prof_catalog_keep(catalog, &arg->value.s);
            }
        }
    }
    return err;
}

prof_record *prof_catalog_copy(struct prof_catalog *catalog, const prof_record *record,
                               struct prof_bytes *copy)
{
    const size_t size = prof_record_deep_size(record);
    prof_bytes_clear(copy);
    void *room = prof_bytes_room(copy, size);
    if (!room)
        return NULL;
    prof_record_deep_copy(record, size, room);
    return keep_names(catalog, room, false) ? NULL : room;
}

static int label_agent(struct prof_catalog *catalog, struct entry *entry)
{
    const prof_agent_info *agent = (const prof_agent_info *)entry->record;
    if (agent->pci_address)
        entry->label = agent->pci_address;
    if (agent->pci_address || (agent->type != PROF_AGENT_CPU && agent->type != PROF_AGENT_GPU))
        return 0;
    return prof_strings_print(catalog->strings, &entry->label, "%s%" PRIu32,
                              prof_word_for(PROF_KIND_AGENT, "type", agent->type), agent->index);
}

static int label(struct prof_catalog *catalog, struct entry *entry)
{
    const prof_record *record = entry->record;
    entry->label = prof_role_text(record, prof_kind_row(record->kind)->at.name);
    if (record->kind == PROF_KIND_KERNEL && !entry->label)
        entry->label = ((const prof_kernel_info *)record)->mangled_name;
    if (record->kind == PROF_KIND_AGENT)
        return label_agent(catalog, entry);
    if (record->kind != PROF_KIND_COUNTER)
        return 0;
    uint32_t *id = prof_keyed_obtain(&catalog->counter_ids, (uintptr_t)entry->label, sizeof *id);
    if (id)
        *id = prof_description_id(record);
    return id ? 0 : -ENOMEM;
}

/* Metadata has no id, and goes by the address of its kept key. */
static uint64_t key_of_metadata(const struct prof_catalog *catalog, const char *key)
{
    return key ? (uintptr_t)prof_strings_find(catalog->strings, key) : 0;
}

static uint64_t key_of(const struct prof_catalog *catalog, const prof_record *description)
{
    return description->kind == PROF_KIND_METADATA
               ? key_of_metadata(catalog, ((const prof_metadata_info *)description)->key)
               : prof_description_id(description);
}

int prof_catalog_add(struct prof_catalog *catalog, const prof_record *description)
{
    const size_t size = prof_record_deep_size(description);
    prof_record *copy = malloc(size);
    if (copy)
        prof_record_deep_copy(description, size, copy);
    struct entry *entry = copy && !keep_names(catalog, copy, true)
                              ? prof_keyed_obtain(&catalog->of_kind[copy->kind - PROF_KIND_NODE],
                                                  key_of(catalog, copy), sizeof *entry)
                              : NULL;
    if (!entry) {
        free(copy);
        return -ENOMEM;
    }
    free(entry->record);
    entry->record = copy;
    return label(catalog, entry);
}

static const struct entry *find(const struct prof_catalog *catalog, uint32_t kind, uint64_t key)
{
    static const struct entry none;
    const struct entry *entry =
        kind - PROF_KIND_NODE < PROF_DESCRIPTION_KINDS
            ? prof_keyed_find(&catalog->of_kind[kind - PROF_KIND_NODE], key, sizeof *entry)
            : NULL;
    return entry ? entry : &none;
}

bool prof_catalog_covers(const struct prof_catalog *catalog, const prof_record *description)
{
    return find(catalog, description->kind, key_of(catalog, description))->record != NULL;
}

const void *prof_catalog_find(const struct prof_catalog *catalog, uint32_t kind, uint32_t id)
{
    return id ? find(catalog, kind, id)->record : NULL;
}

const void *prof_catalog_get(const struct prof_catalog *catalog, uint32_t kind, uint32_t id)
{
    const void *description = prof_catalog_find(catalog, kind, id);
    return description ? description : &undescribed;
}

const void *prof_catalog_at(const struct prof_catalog *catalog, uint32_t kind, uint32_t index)
{
    const struct prof_list *list = &catalog->of_kind[kind - PROF_KIND_NODE].list;
    return index < list->count ? ((const struct entry *)list->items)[index].record : NULL;
}

const char *prof_catalog_label(const struct prof_catalog *catalog, uint32_t kind, uint32_t id)
{
    return id ? find(catalog, kind, id)->label : NULL;
}

const char *prof_catalog_metadata(const struct prof_catalog *catalog, const char *key)
{
    const uint64_t kept = key_of_metadata(catalog, key);
    const void *fact = kept ? find(catalog, PROF_KIND_METADATA, kept)->record : NULL;
    return fact ? ((const prof_metadata_info *)fact)->value : NULL;
}

const prof_counter_info *prof_catalog_counter_named(const struct prof_catalog *catalog,
                                                    const char *name)
{
    const char *kept =
        catalog->counter_ids.list.count ? prof_strings_find(catalog->strings, name) : NULL;
    const uint32_t *id =
        kept ? prof_keyed_find(&catalog->counter_ids, (uintptr_t)kept, sizeof *id) : NULL;
    return prof_catalog_get(catalog, PROF_KIND_COUNTER, id ? *id : 0);
}

prof_thread_info prof_catalog_thread(const struct prof_catalog *catalog, uint32_t id)
{
    prof_thread_info thread =
        *(const prof_thread_info *)prof_catalog_get(catalog, PROF_KIND_THREAD, id);
    thread.id = id;
    return thread;
}

const prof_process_info *prof_catalog_process(const struct prof_catalog *catalog, uint32_t id)
{
    const void *process = prof_catalog_find(catalog, PROF_KIND_PROCESS, id);
    if (!process)
        process = prof_catalog_at(catalog, PROF_KIND_PROCESS, 0);
    return process ? process : &undescribed;
}

static bool has_rank(const prof_process_info *process)
{
    return process->rank || process->rank_count;
}

int64_t prof_catalog_rank(const struct prof_catalog *catalog, const prof_process_info *process)
{
    if (catalog->launcher_rank >= 0)
        return catalog->launcher_rank;
    return has_rank(process) ? (int64_t)process->rank : -1;
}

bool prof_catalog_has_rank(const struct prof_catalog *catalog)
{
    const prof_process_info *process;
    for (uint32_t i = 0; (process = prof_catalog_at(catalog, PROF_KIND_PROCESS, i)); i++) {
        if (has_rank(process))
            return true;
    }
    return false;
}

void prof_catalog_view(const struct prof_catalog *catalog, const prof_record *record,
                       struct prof_view *view)
{
    prof_view_of(record, view);
    const bool is_counter = view->kind->at.counter;
    if (view->kernel && !view->kernel_name && (is_counter || !view->name))
        view->kernel_name = prof_catalog_label(catalog, PROF_KIND_KERNEL, view->kernel);
    if (!is_counter) {
        view->name = view->name ? view->name : view->kernel_name;
        return;
    }
    const prof_counter_info *counter = prof_catalog_get(catalog, PROF_KIND_COUNTER, view->counter);
    view->name = view->name ? view->name : counter->name;
    view->unit = counter->unit;
    view->is_cumulative = counter->cumulative && view->kind->shape == PROF_SHAPE_VALUE;
    view->agent = view->agent ? view->agent : counter->header.agent;
}

void prof_catalog_free(struct prof_catalog *catalog)
{
    for (uint32_t kind = 0; kind < PROF_DESCRIPTION_KINDS; kind++) {
        const struct entry *entries = catalog->of_kind[kind].list.items;
        for (uint32_t i = 0; i < catalog->of_kind[kind].list.count; i++)
            free(entries[i].record);
        prof_keyed_free(&catalog->of_kind[kind]);
    }
    prof_keyed_free(&catalog->counter_ids);
}
