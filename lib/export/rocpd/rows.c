#include "export/rocpd/rows.h"

#include "export/rocpd/agent_json.h"

#include <errno.h>
#include <stdio.h>

#define OWNER(place) PROF_INTEGER_CELL(nid, (place).nid), PROF_INTEGER_CELL(pid, (place).pid)

struct node {
    uint32_t row;
    uint32_t agent_count;
};

/* The parts of one process share its row, since readers select events by node and pid. */
struct process {
    struct process_key {
        uint32_t nid;
        uint32_t pid;
        int64_t rank;
    } key;
    uint32_t row;
    uint32_t parent_pid;
    uint32_t rank_count;
    bool is_complete;
    const char *command;
    struct prof_period life;
};

/* So do the processes that use one device. The partitions of a GPU have one address, and differ in
 * the driver's node, which counters do not know. */
struct agent {
    struct agent_key {
        uint32_t nid;
        uint32_t type;
        const char *address;
        const char *name;   /* of one that has no PCI address */
        uint64_t partition; /* the driver's node, but 0 for the first that was seen */
    } key;
    uint32_t row;
    struct prof_rocpd_place owner;
    struct prof_bytes info; /* its fullest description */
};

struct other {
    struct other_key {
        uint32_t table;
        uint32_t id;
        uint64_t owner;
        const char *name;
    } key;
    uint64_t row;
};

static void *allocated(struct prof_rocpd_rows *rows, void *item)
{
    prof_rocpd_fail(rows->database, item ? 0 : -ENOMEM);
    return item;
}

static const char *kept(struct prof_rocpd_rows *rows, const char *text)
{
    prof_rocpd_fail(rows->database, prof_strings_keep(&rows->part->run->strings, text, &text));
    return text;
}

static const void *described(const struct prof_rocpd_rows *rows, uint32_t kind, uint32_t id)
{
    return prof_catalog_find(&rows->part->catalog, kind, id);
}

static void begin_json(struct prof_rocpd_rows *rows)
{
    prof_bytes_clear(&rows->text);
    rows->json = (struct prof_json){.out = &rows->text};
    prof_json_begin_object(&rows->json, NULL);
}

/* Leaves out a string that is NULL. */
static void add_member(struct prof_rocpd_rows *rows, prof_arg member)
{
    if (member.type != PROF_ARG_STRING || member.value.s)
        prof_json_members(&rows->json, &member, 1);
}

/* Valid until the next begins. */
static const char *end_json(struct prof_rocpd_rows *rows)
{
    prof_json_end_object(&rows->json);
    return prof_rocpd_text(rows->database, &rows->text);
}

static uint32_t node_row(struct prof_rocpd_rows *rows, const prof_node_info *info)
{
    const char *host = kept(rows, info->hostname);
    struct node *node =
        allocated(rows, prof_keyed_obtain(&rows->nodes, (uintptr_t)host, sizeof *node));
    if (!node || node->row)
        return node ? node->row : 0;
    char system[256];
    snprintf(system, sizeof system, "%s", info->system ? info->system : "");
    char *release = strchrnul(system, ' ');
    if (*release)
        *release++ = '\0';
    /* The low bits keep the hashes of two hosts apart. */
    node->row = rows->nodes.list.count;
    const uint64_t hash = prof_pair((uint32_t)prof_key_of_bytes(host, strlen(host)) / 2, node->row);
    PROF_ROCPD_INSERT(rows->database, NODE, PROF_INTEGER_CELL(id, node->row),
                      PROF_INTEGER_CELL(hash, hash), PROF_TEXT_CELL(machine_id, host),
                      PROF_TEXT_CELL(hostname, host), PROF_TEXT_CELL(system_name, system),
                      PROF_TEXT_CELL(release, release),
                      PROF_TEXT_CELL(hardware_name, info->architecture));
    return node->row;
}

static struct prof_rocpd_place place_of(struct prof_rocpd_rows *rows, struct prof_owner owner)
{
    const struct process_key key = {node_row(rows, &owner.node), owner.process.pid, owner.rank};
    struct process *process =
        allocated(rows, prof_keyed_match(&rows->processes, &key, sizeof key, sizeof *process));
    if (!process)
        return (struct prof_rocpd_place){0};
    if (!process->row) {
        process->row = rows->processes.list.count;
        process->is_complete = true;
        process->life = PROF_PERIOD_NONE;
    }
    process->parent_pid = owner.process.parent_pid;
    process->rank_count = owner.process.rank_count;
    process->is_complete &= rows->part->info.state == PROF_PART_COMPLETE;
    process->command = kept(rows, owner.process.command);
    return (struct prof_rocpd_place){key.nid, process->row, 0};
}

static struct prof_rocpd_place process_place(struct prof_rocpd_rows *rows, uint32_t id)
{
    return place_of(rows, prof_scan_owner(rows->part, id));
}

void prof_rocpd_cover(struct prof_rocpd_rows *rows, struct prof_rocpd_place place,
                      struct prof_period span)
{
    if (place.pid)
        prof_period_cover(&((struct process *)rows->processes.list.items)[place.pid - 1].life,
                          span);
}

struct prof_rocpd_place prof_rocpd_thread(struct prof_rocpd_rows *rows, uint32_t id)
{
    struct prof_rocpd_place *place =
        allocated(rows, prof_keyed_obtain(&rows->threads, id, sizeof *place));
    if (!place || place->tid)
        return place ? *place : (struct prof_rocpd_place){0};
    const prof_thread_info thread = prof_catalog_thread(&rows->part->catalog, id);
    const struct prof_owner owner = prof_scan_owner(rows->part, thread.process);
    *place = place_of(rows, owner);
    place->tid = PROF_ROCPD_INSERT(
        rows->database, THREAD, OWNER(*place), PROF_INTEGER_CELL(ppid, owner.process.parent_pid),
        PROF_INTEGER_CELL(tid, thread.tid ? thread.tid : id),
        PROF_TEXT_CELL(name, id ? thread.name : "(no thread)"),
        PROF_OPTIONAL_TIME_CELL(start,
                                prof_align_if_known(&rows->part->alignment, thread.start_ns)),
        PROF_OPTIONAL_TIME_CELL(end, prof_align_if_known(&rows->part->alignment, thread.end_ns)));
    return *place;
}

/* Its row is 0 if it is new. Valid until the next call; NULL after a failure. */
static struct other *other_of(struct prof_rocpd_rows *rows, struct other_key key)
{
    return allocated(rows, prof_keyed_match(&rows->others, &key, sizeof key, sizeof(struct other)));
}

static const char *type_of(const prof_agent_info *info)
{
    if (info && info->type == PROF_AGENT_CPU)
        return "CPU";
    return info && info->type == PROF_AGENT_GPU ? "GPU" : NULL;
}

static const prof_agent_info *info_of(const struct agent *agent)
{
    return (const prof_agent_info *)(const void *)agent->info.data;
}

static struct agent *agent_of(struct prof_rocpd_rows *rows, struct agent_key key, uint32_t node)
{
    struct agent *agent = prof_keyed_match(&rows->agents, &key, sizeof key, sizeof *agent);
    const uint32_t first_node =
        agent && agent->row ? prof_rocpd_agent_property(info_of(agent), "driver_node") : 0;
    if (node && first_node && node != first_node) {
        key.partition = node;
        agent = prof_keyed_match(&rows->agents, &key, sizeof key, sizeof *agent);
    }
    return allocated(rows, agent);
}

uint64_t prof_rocpd_agent(struct prof_rocpd_rows *rows, struct prof_rocpd_place place, uint32_t id,
                          enum prof_agent_type stand_in)
{
    struct prof_catalog *catalog = &rows->part->catalog;
    const prof_agent_info unknown = {.header = {.size = sizeof unknown, .kind = PROF_KIND_AGENT},
                                     .type = stand_in,
                                     .name = stand_in == PROF_AGENT_CPU ? "(host)" : "(device)"};
    const prof_agent_info *info = described(rows, PROF_KIND_AGENT, id);
    const struct agent_key key = {place.nid, info ? info->type : stand_in,
                                  prof_catalog_label(catalog, PROF_KIND_AGENT, id),
                                  info && !info->pci_address ? info->name : NULL, 0};
    info = info ? info : &unknown;
    struct agent *agent = rows->database->err
                              ? NULL
                              : agent_of(rows, key, prof_rocpd_agent_property(info, "driver_node"));
    if (!agent)
        return 0;
    if (!agent->row || info->property_count > info_of(agent)->property_count)
        allocated(rows, prof_catalog_copy(catalog, &info->header, &agent->info));
    if (!agent->row) {
        agent->row = rows->agents.list.count;
        agent->owner = place;
    }
    return agent->row;
}

uint64_t prof_rocpd_lane(struct prof_rocpd_rows *rows, struct prof_rocpd_place place,
                         enum prof_rocpd_table table, uint32_t kind, uint32_t id)
{
    struct other *other =
        other_of(rows, (struct other_key){table, id, prof_pair(place.pid, id ? kind : 0), NULL});
    if (!other || other->row)
        return other ? other->row : 0;
    const char *name = prof_catalog_label(&rows->part->catalog, kind, id);
    char numbered[64];
    if (id)
        snprintf(numbered, sizeof numbered, "%s %u", prof_local_kind_schema(kind)->name, id);
    else
        snprintf(numbered, sizeof numbered, "Default %s",
                 table == PROF_ROCPD_QUEUE ? "Queue" : "Stream");
    /* A kind's name is in lower case, and toupper() would follow the program's locale. */
    numbered[0] &= ~('a' - 'A');
    const struct prof_rocpd_cell cells[] = {
        OWNER(place), PROF_TEXT_CELL(name, name ? name : numbered), {0}};
    return other->row = prof_rocpd_insert(rows->database, table, cells);
}

static const char *storage_of(const char *uri)
{
    if (uri && strncmp(uri, "file:", 5) == 0)
        return "FILE";
    return uri && strncmp(uri, "memory:", 7) == 0 ? "MEMORY" : NULL;
}

static uint64_t code_object_row(struct prof_rocpd_rows *rows, struct prof_rocpd_place place,
                                uint32_t id)
{
    struct other *other =
        other_of(rows, (struct other_key){PROF_ROCPD_CODE_OBJECT, id, place.pid, NULL});
    if (!other || other->row)
        return other ? other->row : 0;
    const prof_code_object_info *info =
        prof_catalog_get(&rows->part->catalog, PROF_KIND_CODE_OBJECT, id);
    const uint32_t agent = info->header.agent;
    const uint64_t agent_row = agent ? prof_rocpd_agent(rows, place, agent, PROF_AGENT_GPU) : 0;
    begin_json(rows);
    add_member(rows, prof_text_arg("build_id", info->build_id));
    return other->row = PROF_ROCPD_INSERT(
               rows->database, CODE_OBJECT, OWNER(place), PROF_OPTIONAL_CELL(agent_id, agent_row),
               PROF_TEXT_CELL(uri, info->uri), PROF_INTEGER_CELL(load_base, info->load_address),
               PROF_INTEGER_CELL(load_size, info->load_bytes),
               PROF_INTEGER_CELL(load_delta, info->load_delta),
               PROF_TEXT_CELL(storage_type, storage_of(info->uri)),
               PROF_JSON_CELL(extdata, end_json(rows)));
}

uint64_t prof_rocpd_kernel(struct prof_rocpd_rows *rows, struct prof_rocpd_place place, uint32_t id,
                           const char *name)
{
    const prof_kernel_info *info = prof_catalog_get(&rows->part->catalog, PROF_KIND_KERNEL, id);
    const uint64_t code_object = code_object_row(rows, place, info->code_object);
    struct other *other =
        other_of(rows, (struct other_key){PROF_ROCPD_KERNEL_SYMBOL, id, place.pid, name});
    if (!other || other->row)
        return other ? other->row : 0;
    begin_json(rows);
    add_member(rows, prof_text_arg("formatted_kernel_name", name));
    add_member(rows, prof_text_arg("demangled_kernel_name", name));
    return other->row = PROF_ROCPD_INSERT(
               rows->database, KERNEL_SYMBOL, OWNER(place),
               PROF_INTEGER_CELL(code_object_id, code_object),
               PROF_TEXT_CELL(kernel_name, info->mangled_name ? info->mangled_name : name),
               PROF_TEXT_CELL(display_name, name), PROF_INTEGER_CELL(kernel_object, info->address),
               PROF_INTEGER_CELL(kernarg_segment_size, info->argument_bytes),
               PROF_INTEGER_CELL(group_segment_size, info->group_segment_bytes),
               PROF_INTEGER_CELL(private_segment_size, info->private_segment_bytes),
               PROF_INTEGER_CELL(sgpr_count, info->scalar_registers),
               PROF_INTEGER_CELL(arch_vgpr_count, info->vector_registers),
               PROF_INTEGER_CELL(accum_vgpr_count, info->accumulator_registers),
               PROF_JSON_CELL(extdata, end_json(rows)));
}

uint64_t prof_rocpd_counter(struct prof_rocpd_rows *rows, struct prof_rocpd_place place,
                            uint32_t id, const char *name, uint32_t agent)
{
    const prof_counter_info *info = prof_catalog_get(&rows->part->catalog, PROF_KIND_COUNTER, id);
    struct other *other =
        other_of(rows, (struct other_key){PROF_ROCPD_PMC, id, prof_pair(place.pid, agent), name});
    if (!other || other->row)
        return other ? other->row : 0;
    const char *target = agent ? type_of(described(rows, PROF_KIND_AGENT, agent)) : "CPU";
    const uint64_t agent_row =
        prof_rocpd_agent(rows, place, agent, agent ? PROF_AGENT_GPU : PROF_AGENT_CPU);
    return other->row = PROF_ROCPD_INSERT(
               rows->database, PMC, OWNER(place), PROF_INTEGER_CELL(agent_id, agent_row),
               PROF_TEXT_CELL(target_arch, target), PROF_TEXT_CELL(name, name),
               PROF_TEXT_CELL(symbol, name), PROF_TEXT_CELL(description, info->description),
               PROF_TEXT_CELL(component, "prof"),
               PROF_TEXT_CELL(units, info->unit ? info->unit : ""),
               PROF_TEXT_CELL(value_type, info->cumulative ? "ACCUM" : "ABS"),
               PROF_INTEGER_CELL(is_constant, 0), PROF_INTEGER_CELL(is_derived, 0));
}

uint64_t prof_rocpd_track(struct prof_rocpd_rows *rows, struct prof_rocpd_place place,
                          const char *name, uint32_t agent)
{
    struct other *other =
        other_of(rows, (struct other_key){PROF_ROCPD_TRACK, agent, place.tid, name});
    if (!other || other->row)
        return other ? other->row : 0;
    const uint64_t name_row = prof_rocpd_string(rows->database, name);
    return other->row = PROF_ROCPD_INSERT(rows->database, TRACK, OWNER(place),
                                          PROF_INTEGER_CELL(tid, place.tid),
                                          PROF_INTEGER_CELL(name_id, name_row));
}

static void add_field(struct prof_rocpd_rows *rows, const prof_record *record,
                      const prof_field *field)
{
    if (field->type == PROF_FIELD_NAME || field->type == PROF_FIELD_TEXT) {
        add_member(rows, prof_text_arg(field->name, prof_field_string(record, field)));
    } else if (field->type == PROF_FIELD_ARGS) {
        const struct prof_field_list args = prof_field_list(record, field);
        prof_json_args(&rows->json, field->name, args.items, args.count);
    } else if (field->type == PROF_FIELD_U64S) {
        const struct prof_field_list words = prof_field_list(record, field);
        prof_json_words(&rows->json, field->name, words.items, words.count);
    } else if (!field->refers_to) {
        const uint64_t value = prof_field_integer(record, field);
        const char *word = prof_word_for(record->kind, field->name, value);
        add_member(rows,
                   word ? prof_text_arg(field->name, word) : prof_number_arg(field->name, value));
    }
}

static void add_metadata(struct prof_rocpd_rows *rows, const prof_record *description)
{
    const prof_schema *schema = prof_local_kind_schema(description->kind);
    const struct prof_rocpd_place place = process_place(rows, 0);
    begin_json(rows);
    add_member(rows, prof_number_arg("process_row", place.pid));
    if (description->kind == PROF_KIND_AGENT) {
        const uint32_t id = ((const prof_agent_info *)description)->id;
        add_member(rows,
                   prof_number_arg("agent_row", prof_rocpd_agent(rows, place, id, PROF_AGENT_GPU)));
    }
    for (uint32_t i = 0; i < schema->field_count; i++)
        add_field(rows, description, &schema->fields[i]);
    char tag[64];
    snprintf(tag, sizeof tag, "prof.%s", schema->name);
    prof_rocpd_metadata(rows->database, tag, end_json(rows));
}

void prof_rocpd_describe(struct prof_rocpd_rows *rows, const prof_record *description)
{
    switch (description->kind) {
    case PROF_KIND_PROCESS:
        process_place(rows, ((const prof_process_info *)description)->id);
        break;
    case PROF_KIND_THREAD:
        prof_rocpd_thread(rows, ((const prof_thread_info *)description)->id);
        break;
    case PROF_KIND_CODE_OBJECT: {
        const prof_code_object_info *info = (const prof_code_object_info *)description;
        code_object_row(rows, process_place(rows, info->process), info->id);
        break;
    }
    case PROF_KIND_NODE:
    case PROF_KIND_QUEUE:
    case PROF_KIND_STREAM:
    case PROF_KIND_KERNEL:
    case PROF_KIND_TRACK:
    case PROF_KIND_COUNTER:
        /* These come with the first thing that refers to them. */
        break;
    default:
        add_metadata(rows, description);
    }
}

void prof_rocpd_forget_part(struct prof_rocpd_rows *rows)
{
    prof_keyed_free(&rows->threads);
    prof_keyed_free(&rows->others);
}

static void add_process(struct prof_rocpd_rows *rows, const struct process *process)
{
    begin_json(rows);
    if (process->key.rank >= 0)
        add_member(rows, prof_number_arg("rank", (uint64_t)process->key.rank));
    if (process->rank_count)
        add_member(rows, prof_number_arg("rank_count", process->rank_count));
    add_member(rows, prof_number_arg("complete", process->is_complete));
    struct prof_period life = process->life;
    if (life.start_ns > life.end_ns)
        life = (struct prof_period){0, 0};
    /* Readers take the first word of the command without looking whether there is one. */
    const char *command = process->command;
    if (!command || !command[strspn(command, " ")])
        command = PROF_UNNAMED;
    PROF_ROCPD_INSERT(
        rows->database, PROCESS, PROF_INTEGER_CELL(id, process->row),
        PROF_INTEGER_CELL(nid, process->key.nid), PROF_INTEGER_CELL(pid, process->key.pid),
        PROF_INTEGER_CELL(ppid, process->parent_pid), PROF_OPTIONAL_TIME_CELL(init, life.start_ns),
        PROF_OPTIONAL_TIME_CELL(fini, life.end_ns), PROF_OPTIONAL_TIME_CELL(start, life.start_ns),
        PROF_OPTIONAL_TIME_CELL(end, life.end_ns), PROF_TEXT_CELL(command, command),
        PROF_JSON_CELL(extdata, end_json(rows)));
}

/* Its own index, unless that is taken on its node: ranks that see one GPU each all call it 0. */
static uint32_t type_index_of(struct prof_rocpd_rows *rows, const struct agent *agent)
{
    struct other_key key = {PROF_ROCPD_AGENT, info_of(agent)->index % INT16_MAX,
                            prof_pair(agent->key.nid, agent->key.type), NULL};
    struct other *other;
    while ((other = other_of(rows, key)) && other->row)
        key.id++;
    if (other)
        other->row = agent->row;
    return key.id;
}

static void add_agent(struct prof_rocpd_rows *rows, const struct agent *agent)
{
    const prof_agent_info *info = info_of(agent);
    struct node *node = &((struct node *)rows->nodes.list.items)[agent->key.nid - 1];
    /* AMD's Perfetto converter finds a kernel's counters only if the absolute index is the row. */
    const struct prof_rocpd_agent_numbers numbers = {agent->row, node->agent_count++,
                                                     type_index_of(rows, agent)};
    begin_json(rows);
    prof_rocpd_put_agent(&rows->json, info, numbers);
    PROF_ROCPD_INSERT(
        rows->database, AGENT, PROF_INTEGER_CELL(id, agent->row), OWNER(agent->owner),
        PROF_TEXT_CELL(type, type_of(info)), PROF_INTEGER_CELL(absolute_index, numbers.absolute),
        PROF_INTEGER_CELL(logical_index, numbers.logical),
        PROF_INTEGER_CELL(type_index, numbers.of_type),
        PROF_TEXT_CELL(name, info->name ? info->name : PROF_UNNAMED),
        PROF_TEXT_CELL(model_name, info->architecture), PROF_TEXT_CELL(vendor_name, info->vendor),
        PROF_TEXT_CELL(product_name, info->name), PROF_TEXT_CELL(user_name, agent->key.address),
        PROF_JSON_CELL(extdata, end_json(rows)));
}

void prof_rocpd_finish_rows(struct prof_rocpd_rows *rows)
{
    const struct process *processes = rows->processes.list.items;
    for (uint32_t i = 0; i < rows->processes.list.count; i++)
        add_process(rows, &processes[i]);
    struct agent *agents = rows->agents.list.items;
    for (uint32_t i = 0; i < rows->agents.list.count; i++) {
        if (!rows->database->err)
            add_agent(rows, &agents[i]);
        prof_bytes_free(&agents[i].info);
    }
    prof_rocpd_forget_part(rows);
    prof_keyed_free(&rows->nodes);
    prof_keyed_free(&rows->processes);
    prof_keyed_free(&rows->agents);
    prof_bytes_free(&rows->text);
}
