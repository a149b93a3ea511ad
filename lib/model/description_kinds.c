/* The kind table, for descriptions. */
#include "model/fields.h"

#include <prof/gpu.h>
#include <prof/message.h>
#include <prof/sampling.h>

#define AT(kind) (PROF_KIND_##kind - PROF_KIND_NODE)
#define NAMED_BY(record, member) .at.name = offsetof(record, member)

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

static const prof_field queue_fields[] = {
    FIELD(prof_queue_info, id, U32),
    REFERENCE(prof_queue_info, process, PROCESS),
    FIELD(prof_queue_info, name, TEXT),
    FIELD(prof_queue_info, handle, U64),
};

static const prof_field stream_fields[] = {
    FIELD(prof_stream_info, id, U32),
    REFERENCE(prof_stream_info, process, PROCESS),
    FIELD(prof_stream_info, name, TEXT),
    FIELD(prof_stream_info, handle, U64),
};

static const prof_field code_object_fields[] = {
    FIELD(prof_code_object_info, id, U32),
    REFERENCE(prof_code_object_info, process, PROCESS),
    FIELD(prof_code_object_info, uri, TEXT),
    FIELD(prof_code_object_info, build_id, TEXT),
    FIELD(prof_code_object_info, load_address, U64),
    FIELD(prof_code_object_info, load_bytes, U64),
    FIELD(prof_code_object_info, load_delta, U64),
    FIELD(prof_code_object_info, load_ns, TIME),
    FIELD(prof_code_object_info, unload_ns, TIME),
};

static const prof_field kernel_fields[] = {
    FIELD(prof_kernel_info, id, U32),
    REFERENCE(prof_kernel_info, code_object, CODE_OBJECT),
    FIELD(prof_kernel_info, name, TEXT),
    FIELD(prof_kernel_info, mangled_name, TEXT),
    FIELD(prof_kernel_info, address, U64),
    FIELD(prof_kernel_info, argument_bytes, U32),
    FIELD(prof_kernel_info, group_segment_bytes, U32),
    FIELD(prof_kernel_info, private_segment_bytes, U32),
    FIELD(prof_kernel_info, scalar_registers, U32),
    FIELD(prof_kernel_info, vector_registers, U32),
    FIELD(prof_kernel_info, accumulator_registers, U32),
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

static const prof_field module_fields[] = {
    FIELD(prof_module_info, id, U32),          REFERENCE(prof_module_info, process, PROCESS),
    FIELD(prof_module_info, path, TEXT),       FIELD(prof_module_info, build_id, TEXT),
    FIELD(prof_module_info, fingerprint, U64),
};

static const prof_field communicator_fields[] = {
    FIELD(prof_communicator_info, id, U32),
    FIELD(prof_communicator_info, rank, U32),
    FIELD(prof_communicator_info, member_count, U32),
    FIELD(prof_communicator_info, remote_count, U32),
    FIELD(prof_communicator_info, global_id, U64),
    FIELD(prof_communicator_info, name, TEXT),
    FIELD(prof_communicator_info, members, U64S),
};

static const prof_field clock_offset_fields[] = {
    FIELD(prof_clock_offset_info, id, U32),
    FIELD(prof_clock_offset_info, time_ns, TIME),
    FIELD(prof_clock_offset_info, job_time_ns, U64),
    FIELD(prof_clock_offset_info, error_ns, U64),
};

static const char *const agent_types[] = {
    [PROF_AGENT_CPU] = "cpu",
    [PROF_AGENT_GPU] = "gpu",
    [PROF_AGENT_OTHER] = "other",
};

static const char *const source_states[] = {
    [PROF_SOURCE_AVAILABLE] = "available",
    [PROF_SOURCE_DEGRADED] = "degraded",
    [PROF_SOURCE_UNAVAILABLE] = "unavailable",
};

const struct prof_kind_row prof_description_kinds[PROF_DESCRIPTION_KINDS] = {
    [AT(NODE)] = {SCHEMA(node, prof_node_info)},
    [AT(PROCESS)] = {SCHEMA(process, prof_process_info)},
    [AT(THREAD)] = {SCHEMA(thread, prof_thread_info), NAMED_BY(prof_thread_info, name)},
    [AT(AGENT)] = {SCHEMA(agent, prof_agent_info), NAMED_BY(prof_agent_info, name),
                   .enums = {WORDS(type, agent_types)}},
    [AT(QUEUE)] = {SCHEMA(queue, prof_queue_info), NAMED_BY(prof_queue_info, name)},
    [AT(STREAM)] = {SCHEMA(stream, prof_stream_info), NAMED_BY(prof_stream_info, name)},
    [AT(CODE_OBJECT)] = {SCHEMA(code_object, prof_code_object_info),
                         NAMED_BY(prof_code_object_info, uri)},
    [AT(KERNEL)] = {SCHEMA(kernel, prof_kernel_info), NAMED_BY(prof_kernel_info, name)},
    [AT(TRACK)] = {SCHEMA(track, prof_track_info), NAMED_BY(prof_track_info, name)},
    [AT(COUNTER)] = {SCHEMA(counter, prof_counter_info), NAMED_BY(prof_counter_info, name)},
    [AT(METADATA)] = {SCHEMA(metadata, prof_metadata_info)},
    [AT(SOURCE)] = {SCHEMA(source, prof_source_info), NAMED_BY(prof_source_info, name),
                    .enums = {WORDS(state, source_states)}},
    [AT(MODULE)] = {SCHEMA(module, prof_module_info)},
    [AT(COMMUNICATOR)] = {SCHEMA(communicator, prof_communicator_info),
                          NAMED_BY(prof_communicator_info, name)},
    [AT(CLOCK_OFFSET)] = {SCHEMA(clock_offset, prof_clock_offset_info)},
};
