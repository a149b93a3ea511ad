#include "export/otf2/system.h"

#include <inttypes.h>
#include <stdio.h>

#define NO_GROUP OTF2_UNDEFINED_LOCATION_GROUP

enum {
    ROOT_NODE = 0
};

struct group {
    struct group_key {
        const char *device; /* NULL for a process */
        int64_t rank;       /* -1 if the store gives none */
        uint32_t node;
        uint32_t pid;
        uint32_t creator;
        uint32_t agent;
    } key;
    OTF2_StringRef name;
    OTF2_LocationGroupRef self;
    int64_t rank;
    bool communicates;
    OTF2_LocationRef representative; /* the thread that stands for it */
};

struct property {
    struct property_key {
        const char *name;
        uint64_t group;
    } key;
    OTF2_StringRef name;
    OTF2_StringRef value;
};

struct location {
    uint32_t group;
    OTF2_StringRef name;
    OTF2_LocationType type;
    uint32_t tid; /* 0 if it has none */
    uint64_t events;
};

static struct group *group_at(const struct prof_otf2_system *system, uint32_t index)
{
    return (struct group *)system->groups.list.items + index;
}

static struct location *location_at(const struct prof_otf2_system *system, OTF2_LocationRef index)
{
    return (struct location *)system->locations.items + index;
}

static void write_node(struct prof_otf2_archive *archive, OTF2_SystemTreeNodeRef self,
                       const char *name)
{
    const bool is_root = self == ROOT_NODE;
    const OTF2_StringRef string = prof_otf2_string(archive, name);
    const OTF2_StringRef type = prof_otf2_string(archive, is_root ? "machine" : "node");
    PROF_OTF2_CALL(archive, OTF2_GlobalDefWriter_WriteSystemTreeNode(
                                archive->definitions, self, string, type,
                                is_root ? OTF2_UNDEFINED_SYSTEM_TREE_NODE : ROOT_NODE));
    PROF_OTF2_CALL(archive, OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(
                                archive->definitions, self,
                                is_root ? OTF2_SYSTEM_TREE_DOMAIN_MACHINE
                                        : OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY));
}

static void write_node_property(struct prof_otf2_archive *archive, OTF2_SystemTreeNodeRef node,
                                const char *name, const char *value)
{
    if (!value)
        return;
    const OTF2_StringRef key = prof_otf2_string(archive, name);
    const OTF2_AttributeValue string = {.stringRef = prof_otf2_string(archive, value)};
    PROF_OTF2_CALL(archive, OTF2_GlobalDefWriter_WriteSystemTreeNodeProperty(
                                archive->definitions, node, key, OTF2_TYPE_STRING, string));
}

static OTF2_SystemTreeNodeRef node_of(struct prof_otf2_system *system, const prof_node_info *info)
{
    struct prof_otf2_archive *archive = system->archive;
    const char *host = NULL;
    prof_otf2_fail(archive, prof_strings_keep(&archive->job->run->strings, info->hostname, &host));
    OTF2_SystemTreeNodeRef *node = prof_keyed_obtain(&system->hosts, (uintptr_t)host, sizeof *node);
    if (!prof_otf2_allocated(archive, node) || *node)
        return node ? *node : ROOT_NODE;
    *node = system->hosts.list.count;
    if (*node == ROOT_NODE + 1)
        write_node(archive, ROOT_NODE, "machine");
    write_node(archive, *node, host);
    write_node_property(archive, *node, "system", info->system);
    write_node_property(archive, *node, "architecture", info->architecture);
    write_node_property(archive, *node, "clock", info->clock);
    return *node;
}

/* True if it is new, and so needs a name. */
static bool is_new_group(struct prof_otf2_system *system, struct group_key key, uint32_t *index)
{
    if (!prof_otf2_is_new(system->archive, &system->groups, &key, sizeof key, sizeof(struct group),
                          index))
        return false;
    *group_at(system, *index) = (struct group){key, .self = NO_GROUP, .rank = key.rank,
                                               .representative = OTF2_UNDEFINED_LOCATION};
    return true;
}

/* Replaces one of that name, since some readers refuse a second. */
static void add_property(struct prof_otf2_system *system, uint32_t group, const char *name,
                         const char *value)
{
    struct prof_otf2_archive *archive = system->archive;
    if (!value)
        return;
    struct property_key key = {NULL, group};
    prof_otf2_fail(archive,
                   prof_strings_keep(&archive->job->run->strings, name ? name : "", &key.name));
    struct property *property =
        prof_keyed_match(&system->properties, &key, sizeof key, sizeof *property);
    if (!prof_otf2_allocated(archive, property))
        return;
    property->name = prof_otf2_string(archive, name);
    property->value = prof_otf2_string(archive, value);
}

uint32_t prof_otf2_process(struct prof_otf2_system *system, struct prof_scan *part, uint32_t id)
{
    struct prof_otf2_archive *archive = system->archive;
    const struct prof_owner owner = prof_scan_owner(part, id);
    const uint32_t pid = owner.process.pid;
    const struct group_key key = {NULL, owner.rank, node_of(system, &owner.node), pid, NO_GROUP, 0};
    uint32_t index;
    if (is_new_group(system, key, &index)) {
        group_at(system, index)->name = prof_otf2_string(
            archive, owner.rank < 0 ? prof_otf2_format_text(archive, "Process %" PRIu32, pid)
                                    : prof_otf2_format_text(archive, "Rank %" PRId64, owner.rank));
        add_property(system, index, "pid", prof_otf2_format_text(archive, "%" PRIu32, pid));
        add_property(system, index, "command", owner.process.command);
        add_property(system, index, "complete", "yes");
    }
    if (part->info.state != PROF_PART_COMPLETE)
        add_property(system, index, "complete", "no");
    return index;
}

uint32_t prof_otf2_device(struct prof_otf2_system *system, struct prof_scan *part, uint32_t process,
                          uint32_t agent)
{
    struct prof_otf2_archive *archive = system->archive;
    if (archive->err)
        return 0;
    const prof_agent_info *info = prof_catalog_get(&part->catalog, PROF_KIND_AGENT, agent);
    const char *address = prof_catalog_label(&part->catalog, PROF_KIND_AGENT, agent);
    const char *name = info->name ? info->name : "GPU";
    const struct group_key key = {name, -1, group_at(system, process)->key.node, 0, process, agent};
    uint32_t index;
    if (!is_new_group(system, key, &index))
        return index;
    group_at(system, index)->name = prof_otf2_string(
        archive, address ? prof_otf2_format_text(archive, "%s (%s)", name, address) : name);
    add_property(system, index, "vendor", info->vendor);
    add_property(system, index, "architecture", info->architecture);
    return index;
}

void prof_otf2_describe(struct prof_otf2_system *system, struct prof_scan *part,
                        const prof_record *description)
{
    if (description->kind == PROF_KIND_METADATA) {
        const prof_metadata_info *fact = (const prof_metadata_info *)description;
        add_property(system, prof_otf2_process(system, part, 0), fact->key, fact->value);
    } else if (description->kind == PROF_KIND_SOURCE) {
        const prof_source_info *source = (const prof_source_info *)description;
        const char *state = prof_word_for(PROF_KIND_SOURCE, "state", source->state);
        const uint32_t process = prof_otf2_process(system, part, 0);
        char name[128];
        snprintf(name, sizeof name, "source.%s", source->name ? source->name : PROF_UNNAMED);
        add_property(system, process, name,
                     prof_otf2_format_text(system->archive, "%s%s%s", state ? state : "unknown",
                                           source->reason ? ": " : "",
                                           source->reason ? source->reason : ""));
    }
}

OTF2_LocationRef prof_otf2_open_location(struct prof_otf2_system *system, uint32_t group,
                                         OTF2_LocationType type, const char *name, uint32_t tid)
{
    struct prof_otf2_archive *archive = system->archive;
    const OTF2_LocationRef self = system->locations.count;
    const struct location location = {group, prof_otf2_string(archive, name), type, tid, 0};
    prof_otf2_fail(archive,
                   prof_list_push(&system->locations, &location, sizeof location) ? 0 : -ENOMEM);
    if (archive->err)
        return 0;
    if (type == OTF2_LOCATION_TYPE_CPU_THREAD &&
        group_at(system, group)->representative == OTF2_UNDEFINED_LOCATION)
        group_at(system, group)->representative = self;
    if (!archive->err)
        archive->events =
            prof_otf2_allocated(archive, OTF2_Archive_GetEvtWriter(archive->handle, self));
    return self;
}

void prof_otf2_close_location(struct prof_otf2_system *system, OTF2_LocationRef location)
{
    if (!system->archive->err)
        location_at(system, location)->events = prof_otf2_close_events(system->archive, location);
}

uint32_t prof_otf2_note_communication(struct prof_otf2_system *system, OTF2_LocationRef location,
                                      uint32_t rank)
{
    if (system->archive->err)
        return rank;
    struct group *group = group_at(system, location_at(system, location)->group);
    if (!group->communicates)
        group->representative = location;
    group->communicates = true;
    if (group->rank < 0)
        group->rank = rank;
    return (uint32_t)group->rank;
}

static void add_empty_thread(struct prof_otf2_system *system, uint32_t group)
{
    const OTF2_LocationRef location =
        prof_otf2_open_location(system, group, OTF2_LOCATION_TYPE_CPU_THREAD, "(no events)", 0);
    prof_otf2_close_location(system, location);
}

static uint32_t add_absent_process(struct prof_otf2_system *system, uint32_t rank)
{
    struct prof_otf2_archive *archive = system->archive;
    const prof_node_info nowhere = {.hostname = "(not exported)"};
    const struct group_key key = {NULL, rank, node_of(system, &nowhere), 0, NO_GROUP, 0};
    uint32_t index;
    if (is_new_group(system, key, &index))
        group_at(system, index)->name =
            prof_otf2_string(archive, prof_otf2_format_text(archive, "Rank %" PRIu32, rank));
    return index;
}

/* A rank may have several processes, such as a wrapper script. One that communicates wins. */
static void find_ranks(struct prof_otf2_system *system, uint64_t *ranks, uint32_t rank_count)
{
    for (uint32_t i = 0; i < rank_count; i++)
        ranks[i] = NO_GROUP;
    for (uint32_t i = 0; i < system->groups.list.count; i++) {
        const struct group *group = group_at(system, i);
        if (group->rank < 0 || group->rank >= rank_count)
            continue;
        uint64_t *chosen = &ranks[group->rank];
        if (*chosen == NO_GROUP ||
            (group->communicates && !group_at(system, (uint32_t)*chosen)->communicates))
            *chosen = i;
    }
    for (uint32_t i = 0; i < rank_count && !system->archive->err; i++) {
        if (ranks[i] == NO_GROUP)
            ranks[i] = add_absent_process(system, i);
    }
}

static void write_group(struct prof_otf2_system *system, struct group *group, uint32_t *count)
{
    struct prof_otf2_archive *archive = system->archive;
    const bool is_device = group->key.device != NULL;
    group->self = (*count)++;
    PROF_OTF2_CALL(
        archive,
        OTF2_GlobalDefWriter_WriteLocationGroup(
            archive->definitions, group->self, group->name,
            is_device ? OTF2_LOCATION_GROUP_TYPE_ACCELERATOR : OTF2_LOCATION_GROUP_TYPE_PROCESS,
            group->key.node, is_device ? group_at(system, group->key.creator)->self : NO_GROUP));
}

static void write_groups(struct prof_otf2_system *system, uint64_t *ranks, uint32_t rank_count)
{
    struct prof_otf2_archive *archive = system->archive;
    uint32_t count = 0;
    for (uint32_t i = 0; i < rank_count && !archive->err; i++) {
        struct group *group = group_at(system, (uint32_t)ranks[i]);
        write_group(system, group, &count);
        ranks[i] = group->representative;
    }
    for (uint32_t i = 0; i < system->groups.list.count && !archive->err; i++) {
        if (group_at(system, i)->self == NO_GROUP)
            write_group(system, group_at(system, i), &count);
    }
    const struct property *properties = system->properties.list.items;
    for (uint32_t i = 0; i < system->properties.list.count; i++)
        PROF_OTF2_CALL(archive, OTF2_GlobalDefWriter_WriteLocationGroupProperty(
                                    archive->definitions,
                                    group_at(system, (uint32_t)properties[i].key.group)->self,
                                    properties[i].name, OTF2_TYPE_STRING,
                                    (OTF2_AttributeValue){.stringRef = properties[i].value}));
}

static void write_location(struct prof_otf2_system *system, OTF2_LocationRef self)
{
    struct prof_otf2_archive *archive = system->archive;
    const struct location *location = location_at(system, self);
    PROF_OTF2_CALL(archive, OTF2_GlobalDefWriter_WriteLocation(
                                archive->definitions, self, location->name, location->type,
                                location->events, group_at(system, location->group)->self));
    if (!location->tid)
        return;
    const OTF2_StringRef name = prof_otf2_string(archive, "tid");
    PROF_OTF2_CALL(archive, OTF2_GlobalDefWriter_WriteLocationProperty(
                                archive->definitions, self, name, OTF2_TYPE_UINT32,
                                (OTF2_AttributeValue){.uint32 = location->tid}));
}

void prof_otf2_finish_system(struct prof_otf2_system *system, uint64_t *ranks, uint32_t rank_count)
{
    struct prof_otf2_archive *archive = system->archive;
    find_ranks(system, ranks, rank_count);
    /* Readers need a location, and a thread in each process. */
    if (!system->groups.list.count)
        add_absent_process(system, 0);
    for (uint32_t i = 0; i < system->groups.list.count && !archive->err; i++) {
        if (!group_at(system, i)->key.device &&
            group_at(system, i)->representative == OTF2_UNDEFINED_LOCATION)
            add_empty_thread(system, i);
    }
    write_groups(system, ranks, rank_count);
    for (uint32_t i = 0; i < system->locations.count; i++)
        write_location(system, i);
    prof_keyed_free(&system->hosts);
    prof_keyed_free(&system->groups);
    prof_keyed_free(&system->properties);
    prof_list_free(&system->locations);
}
