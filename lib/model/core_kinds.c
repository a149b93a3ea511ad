/* The kinds of <prof/record.h>. */
#include "model/fields.h"

static const prof_field region_fields[] = {
    FIELD(prof_region, start_ns, TIME),   FIELD(prof_region, end_ns, TIME),
    FIELD(prof_region, name, NAME),       FIELD(prof_region, category, NAME),
    FIELD(prof_region, file, NAME),       FIELD(prof_region, line, U32),
    FIELD(prof_region, site, U32),        FIELD(prof_region, depth, U32),
    REFERENCE(prof_region, track, TRACK), FIELD(prof_region, correlation, U64),
    FIELD(prof_region, args, ARGS),
};

static const prof_field mark_fields[] = {
    FIELD(prof_mark_record, time_ns, TIME),    FIELD(prof_mark_record, name, NAME),
    FIELD(prof_mark_record, category, NAME),   FIELD(prof_mark_record, file, NAME),
    FIELD(prof_mark_record, line, U32),        REFERENCE(prof_mark_record, track, TRACK),
    FIELD(prof_mark_record, correlation, U64), FIELD(prof_mark_record, args, ARGS),
};

static const prof_field range_fields[] = {
    FIELD(prof_range_record, start_ns, TIME),   FIELD(prof_range_record, end_ns, TIME),
    FIELD(prof_range_record, name, NAME),       FIELD(prof_range_record, category, NAME),
    FIELD(prof_range_record, id, U64),          REFERENCE(prof_range_record, start_thread, THREAD),
    REFERENCE(prof_range_record, track, TRACK), FIELD(prof_range_record, correlation, U64),
};

static const prof_field counter_value_fields[] = {
    FIELD(prof_counter_value, time_ns, TIME),    FIELD(prof_counter_value, name, NAME),
    FIELD(prof_counter_value, value, DOUBLE),    REFERENCE(prof_counter_value, counter, COUNTER),
    REFERENCE(prof_counter_value, track, TRACK), FIELD(prof_counter_value, correlation, U64),
};

static const prof_field copy_fields[] = {
    FIELD(prof_copy, start_ns, TIME),
    FIELD(prof_copy, end_ns, TIME),
    FIELD(prof_copy, id, U64),
    FIELD(prof_copy, bytes, U64),
    FIELD(prof_copy, source_address, U64),
    FIELD(prof_copy, destination_address, U64),
    REFERENCE(prof_copy, source_agent, AGENT),
    REFERENCE(prof_copy, destination_agent, AGENT),
    FIELD(prof_copy, direction, U32),
    REFERENCE(prof_copy, queue, QUEUE),
    REFERENCE(prof_copy, stream, STREAM),
    REFERENCE(prof_copy, track, TRACK),
    FIELD(prof_copy, launch_ns, TIME),
    FIELD(prof_copy, region, NAME),
    FIELD(prof_copy, correlation, U64),
};

static const prof_field allocation_fields[] = {
    FIELD(prof_allocation, start_ns, TIME),     FIELD(prof_allocation, end_ns, TIME),
    FIELD(prof_allocation, name, NAME),         FIELD(prof_allocation, address, U64),
    FIELD(prof_allocation, bytes, U64),         FIELD(prof_allocation, operation, U32),
    REFERENCE(prof_allocation, stream, STREAM), FIELD(prof_allocation, region, NAME),
    FIELD(prof_allocation, correlation, U64),
};

static const prof_field summary_fields[] = {
    FIELD(prof_summary, name, NAME),        FIELD(prof_summary, category, NAME),
    FIELD(prof_summary, of_kind, U32),      FIELD(prof_summary, path, U32),
    FIELD(prof_summary, parent_path, U32),  FIELD(prof_summary, count, U64),
    FIELD(prof_summary, total_ns, U64),     FIELD(prof_summary, min_ns, U64),
    FIELD(prof_summary, max_ns, U64),       FIELD(prof_summary, value_sum, DOUBLE),
    FIELD(prof_summary, value_min, DOUBLE), FIELD(prof_summary, value_max, DOUBLE),
    FIELD(prof_summary, histogram, U64S),   FIELD(prof_summary, nan_count, U64),
};

static const prof_field loss_fields[] = {
    FIELD(prof_loss, time_ns, TIME),  FIELD(prof_loss, count, U64),   FIELD(prof_loss, cause, U32),
    FIELD(prof_loss, lost_kind, U32), FIELD(prof_loss, detail, TEXT),
};

static const prof_field node_fields[] = {
    FIELD(prof_node_info, id, U32),
    FIELD(prof_node_info, cpu_count, U32),
    FIELD(prof_node_info, hostname, TEXT),
    FIELD(prof_node_info, system, TEXT),
    FIELD(prof_node_info, architecture, TEXT),
    FIELD(prof_node_info, clock, TEXT),
};

static const prof_field process_fields[] = {
    FIELD(prof_process_info, id, U32),       REFERENCE(prof_process_info, node, NODE),
    FIELD(prof_process_info, pid, U32),      FIELD(prof_process_info, parent_pid, U32),
    FIELD(prof_process_info, rank, U32),     FIELD(prof_process_info, rank_count, U32),
    FIELD(prof_process_info, command, TEXT),
};

static const prof_field thread_fields[] = {
    FIELD(prof_thread_info, id, U32),      REFERENCE(prof_thread_info, process, PROCESS),
    FIELD(prof_thread_info, tid, U32),     REFERENCE(prof_thread_info, parent, THREAD),
    FIELD(prof_thread_info, name, TEXT),   FIELD(prof_thread_info, start_ns, TIME),
    FIELD(prof_thread_info, end_ns, TIME),
};

static const prof_field agent_fields[] = {
    FIELD(prof_agent_info, id, U32),
    REFERENCE(prof_agent_info, node, NODE),
    FIELD(prof_agent_info, type, U32),
    FIELD(prof_agent_info, index, U32),
    FIELD(prof_agent_info, name, TEXT),
    FIELD(prof_agent_info, vendor, TEXT),
    FIELD(prof_agent_info, architecture, TEXT),
    FIELD(prof_agent_info, pci_address, TEXT),
    FIELD(prof_agent_info, compute_units, U32),
    FIELD(prof_agent_info, wave_size, U32),
    FIELD(prof_agent_info, memory_bytes, U64),
    FIELD(prof_agent_info, properties, ARGS),
};

static const prof_field track_fields[] = {
    FIELD(prof_track_info, id, U32),
    REFERENCE(prof_track_info, process, PROCESS),
    FIELD(prof_track_info, name, TEXT),
};

static const prof_field counter_fields[] = {
    FIELD(prof_counter_info, id, U32),           FIELD(prof_counter_info, cumulative, U32),
    FIELD(prof_counter_info, name, TEXT),        FIELD(prof_counter_info, unit, TEXT),
    FIELD(prof_counter_info, description, TEXT),
};

static const prof_field metadata_fields[] = {
    FIELD(prof_metadata_info, key, NAME),
    FIELD(prof_metadata_info, value, TEXT),
};

static const prof_field source_fields[] = {
    FIELD(prof_source_info, id, U32),      FIELD(prof_source_info, state, U32),
    FIELD(prof_source_info, name, TEXT),   FIELD(prof_source_info, reason, TEXT),
    FIELD(prof_source_info, remedy, TEXT),
};

const prof_schema prof_core_kinds[PROF_KIND_LIMIT] = {
    [PROF_KIND_REGION] = SCHEMA(region, prof_region),
    [PROF_KIND_MARK] = SCHEMA(mark, prof_mark_record),
    [PROF_KIND_RANGE] = SCHEMA(range, prof_range_record),
    [PROF_KIND_COUNTER_VALUE] = SCHEMA(counter_value, prof_counter_value),
    [PROF_KIND_COPY] = SCHEMA(copy, prof_copy),
    [PROF_KIND_ALLOCATION] = SCHEMA(allocation, prof_allocation),
    [PROF_KIND_SUMMARY] = SCHEMA(summary, prof_summary),
    [PROF_KIND_LOSS] = SCHEMA(loss, prof_loss),
    [PROF_KIND_NODE] = SCHEMA(node, prof_node_info),
    [PROF_KIND_PROCESS] = SCHEMA(process, prof_process_info),
    [PROF_KIND_THREAD] = SCHEMA(thread, prof_thread_info),
    [PROF_KIND_AGENT] = SCHEMA(agent, prof_agent_info),
    [PROF_KIND_TRACK] = SCHEMA(track, prof_track_info),
    [PROF_KIND_COUNTER] = SCHEMA(counter, prof_counter_info),
    [PROF_KIND_METADATA] = SCHEMA(metadata, prof_metadata_info),
    [PROF_KIND_SOURCE] = SCHEMA(source, prof_source_info),
};
