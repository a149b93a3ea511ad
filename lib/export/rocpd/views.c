/* AMD's tools bring their own views. These have the same names and columns, for other clients.
 * In each, `x` is the row that the view is about. Here, unlike in the tables, `pid` and `tid` are
 * the system's numbers. */
#include "export/rocpd/tables.h"

#include <stddef.h>

/* Ids are unique only within a guid, once files have been merged. */
#define WITH(table, alias, id) \
    " JOIN rocpd_" #table " " #alias " ON " #alias ".id = " #id " AND " #alias ".guid = x.guid"
#define MAYBE(table, alias, id) " LEFT" WITH(table, alias, id)
#define FROM(table) " FROM rocpd_" #table " x"
#define EXTRA(key) "json_extract(x.extdata, '$." #key "')"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `owner` becomes SQL */
#define WITH_THREAD(owner) WITH(info_process, p, owner.pid) WITH(info_thread, t, owner.tid)
#define WITH_EVENT WITH(event, e, x.event_id) MAYBE(string, c, e.category_id)
#define MAYBE_QUEUE MAYBE(info_queue, q, x.queue_id) MAYBE(info_stream, s, x.stream_id)

#define CATEGORY "c.string AS category"
#define SPAN(row) #row ".start, " #row ".end, " #row ".end - " #row ".start AS duration"
#define LINKS "e.stack_id, e.parent_stack_id, e.correlation_id AS corr_id"
#define DETAILS "x.event_id, " LINKS ", e.extdata, e.call_stack, e.line_info"
#define HOST                                                                            \
    "n.id AS nid, n.machine_id, n.system_name, n.hostname, n.release AS system_release" \
    ", n.version AS system_version"
#define AGENT(row, as)                                                          \
#row ".absolute_index AS " #as "_abs_index, " #row ".logical_index AS " #as \
         "_log_index, " #row ".type_index AS " #as "_type_index, " #row ".type AS " #as "_type"
#define VOLUME(size) "k." #size "_x * k." #size "_y * k." #size "_z AS " #size
#define REGISTERS "y.arch_vgpr_count AS vgpr_count, y.accum_vgpr_count, y.sgpr_count"

#define KERNEL_TIMES                                                             \
    "SELECT y.display_name AS name, x.end - x.start AS ns" FROM(kernel_dispatch) \
        WITH(info_kernel_symbol, y, x.kernel_id)
#define NAMED_TIMES(table) \
    " UNION ALL SELECT n.string, x.end - x.start" FROM(table) WITH(string, n, x.name_id)
#define RANKING(times)                                                                             \
    "WITH sums AS (SELECT name, count(*) AS calls, sum(ns) AS ns FROM (" times ") GROUP BY name)"  \
    " SELECT name, calls AS total_calls, ns / 1e3 AS total_duration, ns / calls / 1e3 AS average," \
    " 1e2 * ns / (SELECT sum(ns) FROM sums) AS percentage FROM sums ORDER BY ns DESC"

/* clang-format off */
static const struct {
    const char *name;
    const char *query;
} views[] = {
    {"processes",
     "SELECT " HOST ", x.guid, x.ppid, x.pid, x.init, x.start, x.end, x.fini, x.command"
     FROM(info_process) WITH(info_node, n, x.nid)},
    {"threads",
     "SELECT " HOST ", x.guid, p.ppid, p.pid, x.tid, x.start, x.end, x.name"
     FROM(info_thread) WITH(info_process, p, x.pid) WITH(info_node, n, x.nid)},
    {"code_objects",
     "SELECT x.id, x.guid, x.nid, p.pid, a.absolute_index AS agent_abs_index, x.uri, x.load_base,"
     " x.load_size, x.load_delta, x.storage_type AS storage_type_str, "
     EXTRA(size) " AS code_object_size, " EXTRA(storage_type) " AS storage_type, "
     EXTRA(memory_base) " AS memory_base, " EXTRA(memory_size) " AS memory_size"
     FROM(info_code_object) WITH(info_process, p, x.pid) WITH(info_agent, a, x.agent_id)},
    {"kernel_symbols",
     "SELECT x.id, x.guid, x.nid, p.pid, x.code_object_id, x.kernel_name, x.display_name,"
     " x.kernel_object, x.kernarg_segment_size, x.kernarg_segment_alignment, x.group_segment_size,"
     " x.private_segment_size, x.sgpr_count, x.arch_vgpr_count, x.accum_vgpr_count, "
     EXTRA(size) " AS kernel_symbol_size, " EXTRA(kernel_id) " AS kernel_id, "
     EXTRA(kernel_code_entry_byte_offset) " AS kernel_code_entry_byte_offset, "
     EXTRA(formatted_kernel_name) " AS formatted_kernel_name, "
     EXTRA(demangled_kernel_name) " AS demangled_kernel_name, "
     EXTRA(truncated_kernel_name) " AS truncated_kernel_name, "
     EXTRA(kernel_address.handle) " AS kernel_address"
     FROM(info_kernel_symbol) WITH(info_process, p, x.pid)},

    {"regions",
     "SELECT x.id, x.guid, " CATEGORY ", n.string AS name, x.nid, p.pid, t.tid, " SPAN(x) ", "
     DETAILS FROM(region) WITH(string, n, x.name_id) WITH_THREAD(x) WITH_EVENT},
    {"samples",
     "SELECT x.id, x.guid, " CATEGORY ", n.string AS name, r.nid, p.pid, t.tid, x.timestamp, "
     DETAILS FROM(sample) WITH(track, r, x.track_id) MAYBE(string, n, r.name_id) WITH_THREAD(r)
     WITH_EVENT},
    {"sample_regions",
     "SELECT id, guid, category, name, nid, pid, tid, timestamp AS start, timestamp AS \"end\","
     " 0 AS duration, event_id, stack_id, parent_stack_id, corr_id, extdata, call_stack, line_info"
     " FROM samples"},
    {"regions_and_samples", "SELECT * FROM regions UNION ALL SELECT * FROM sample_regions"},

    {"region_args",
     "SELECT x.id, x.guid, x.nid, p.pid, a.type, a.name, a.value"
     FROM(region) WITH(info_process, p, x.pid)
     " JOIN rocpd_arg a ON a.event_id = x.event_id AND a.guid = x.guid"},
    {"events_args",
     "SELECT x.event_id, " CATEGORY ", e.stack_id, e.parent_stack_id, e.correlation_id,"
     " x.position AS arg_position, x.type AS arg_type, x.name AS arg_name, x.value AS arg_value,"
     " e.call_stack, e.line_info, x.extdata" FROM(arg) WITH_EVENT},
    {"stream_args",
     "SELECT x.id AS argument_id, x.event_id, x.position AS arg_position, x.type AS arg_type,"
     " x.value AS arg_value, s.id AS stream_id, s.nid, p.pid, s.name AS stream_name, s.extdata"
     FROM(arg) " JOIN rocpd_info_stream s ON s.id = " EXTRA(stream_id) " AND s.guid = x.guid"
     WITH(info_process, p, s.pid) " WHERE x.name = 'stream'"},

    {"kernels",
     "SELECT x.id, x.guid, t.tid, " CATEGORY ", n.string AS region, y.display_name AS name, x.nid,"
     " p.pid, " AGENT(a, agent) ", y.code_object_id, x.kernel_id, x.dispatch_id, x.stream_id,"
     " x.queue_id, q.name AS queue, s.name AS stream, " SPAN(x) ", x.grid_size_x AS grid_x,"
     " x.grid_size_y AS grid_y, x.grid_size_z AS grid_z, x.workgroup_size_x AS workgroup_x,"
     " x.workgroup_size_y AS workgroup_y, x.workgroup_size_z AS workgroup_z,"
     " x.group_segment_size AS lds_size, x.private_segment_size AS scratch_size, " REGISTERS ","
     " y.group_segment_size AS static_lds_size, y.private_segment_size AS static_scratch_size, "
     LINKS FROM(kernel_dispatch) WITH(info_kernel_symbol, y, x.kernel_id)
     WITH(info_agent, a, x.agent_id) WITH(string, n, x.region_name_id) WITH_THREAD(x) WITH_EVENT
     MAYBE_QUEUE},
    {"memory_copies",
     "SELECT x.id, x.guid, " CATEGORY ", x.nid, p.pid, t.tid, " SPAN(x) ", n.string AS name,"
     " r.string AS region_name, x.stream_id, x.queue_id, s.name AS stream_name,"
     " q.name AS queue_name, x.size, b.name AS dst_device, " AGENT(b, dst_agent) ", x.dst_address,"
     " a.name AS src_device, " AGENT(a, src_agent) ", x.src_address, " LINKS
     FROM(memory_copy) WITH(string, n, x.name_id) WITH(info_agent, a, x.src_agent_id)
     WITH(info_agent, b, x.dst_agent_id) WITH_THREAD(x) WITH_EVENT
     MAYBE(string, r, x.region_name_id) MAYBE_QUEUE},
    {"memory_allocations",
     "SELECT x.id, x.guid, " CATEGORY ", x.nid, p.pid, t.tid, " SPAN(x) ", x.type, x.level,"
     " a.name AS agent_name, " AGENT(a, agent) ", x.address, x.size, x.queue_id,"
     " q.name AS queue_name, x.stream_id, s.name AS stream_name, " LINKS
     FROM(memory_allocate) WITH_THREAD(x) WITH_EVENT MAYBE(info_agent, a, x.agent_id) MAYBE_QUEUE},
    {"scratch_memory",
     "SELECT x.id, x.guid, x.nid, p.pid, x.type AS operation, a.name AS agent_name, "
     AGENT(a, agent) ", x.queue_id, t.tid, " EXTRA(flags) " AS alloc_flags, " SPAN(x) ", x.size,"
     " x.address, e.correlation_id, " LINKS ", " CATEGORY ", e.extdata AS event_extdata"
     FROM(memory_allocate) WITH_THREAD(x) WITH_EVENT MAYBE(info_agent, a, x.agent_id)
     " WHERE x.level = 'SCRATCH' ORDER BY x.start"},

#define WITH_DISPATCH                                                                      \
    " JOIN rocpd_kernel_dispatch k ON k.event_id = x.event_id AND k.guid = x.guid"         \
    WITH(info_kernel_symbol, y, k.kernel_id) WITH(info_pmc, m, x.pmc_id) WITH_THREAD(k) WITH_EVENT

    {"pmc_info",
     "SELECT x.id, x.guid, x.nid, p.pid, a.absolute_index AS agent_abs_index, x.is_constant,"
     " x.is_derived, x.name, x.description, x.block, x.expression"
     FROM(info_pmc) WITH(info_process, p, x.pid) WITH(info_agent, a, x.agent_id)},
    {"pmc_events",
     "SELECT x.id, x.guid, x.pmc_id, x.event_id, " CATEGORY ", y.display_name AS name, k.nid,"
     " p.pid, k.dispatch_id, " SPAN(k) ", m.name AS counter_name, x.value AS counter_value"
     FROM(pmc_event) WITH_DISPATCH},
    {"counters_collection",
     "SELECT min(x.id) AS id, x.guid, k.dispatch_id, k.kernel_id, x.event_id, e.correlation_id,"
     " e.stack_id, e.parent_stack_id, p.pid, t.tid, k.agent_id, " AGENT(a, agent) ", k.queue_id,"
     " k.grid_size_x, k.grid_size_y, k.grid_size_z, " VOLUME(grid_size) ","
     " y.display_name AS kernel_name, r.string AS kernel_region, k.workgroup_size_x,"
     " k.workgroup_size_y, k.workgroup_size_z, " VOLUME(workgroup_size) ","
     " k.group_segment_size AS lds_block_size, k.private_segment_size AS scratch_size, "
     REGISTERS ", m.name AS counter_name, m.symbol AS counter_symbol, m.component, m.description,"
     " m.block, m.expression, m.value_type, m.id AS counter_id, sum(x.value) AS value, k.start,"
     " k.end, m.is_constant, m.is_derived, k.end - k.start AS duration, " CATEGORY ", k.nid,"
     " e.extdata, y.code_object_id"
     FROM(pmc_event) WITH_DISPATCH WITH(info_agent, a, k.agent_id)
     MAYBE(string, r, k.region_name_id) " GROUP BY x.guid, k.id, m.name"},

    {"top_kernels", RANKING(KERNEL_TIMES)},
    {"top", RANKING(KERNEL_TIMES NAMED_TIMES(memory_copy) NAMED_TIMES(region))},
    {"busy",
     "WITH work AS (SELECT guid, agent_id, start, \"end\" FROM rocpd_kernel_dispatch"
     " UNION ALL SELECT guid, dst_agent_id, start, \"end\" FROM rocpd_memory_copy),"
     " wall AS (SELECT max(\"end\") - min(start) AS ns FROM work)"
     " SELECT x.agent_id, a.type, sum(x.end - x.start) AS GpuTime, wall.ns AS WallTime,"
     " total(x.end - x.start) / wall.ns AS Busy FROM wall, work x" WITH(info_agent, a, x.agent_id)
     " GROUP BY x.agent_id, x.guid"},
};
/* clang-format on */

void prof_rocpd_put_views(sqlite3_str *sql)
{
    for (size_t i = 0; i < sizeof views / sizeof *views; i++)
        sqlite3_str_appendf(sql, "CREATE VIEW %s AS %s;", views[i].name, views[i].query);
}
