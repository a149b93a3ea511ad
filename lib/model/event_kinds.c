/* The kind table, for events, summaries and losses. */
#include "model/message_fields.h"

#include <prof/causal.h>
#include <prof/gpu.h>
#include <prof/sampling.h>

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

static const prof_field dispatch_fields[] = {
    FIELD(prof_dispatch, start_ns, TIME),
    FIELD(prof_dispatch, end_ns, TIME),
    FIELD(prof_dispatch, name, NAME),
    FIELD(prof_dispatch, id, U64),
    REFERENCE(prof_dispatch, kernel, KERNEL),
    REFERENCE(prof_dispatch, queue, QUEUE),
    REFERENCE(prof_dispatch, stream, STREAM),
    ELEMENT(prof_dispatch, grid[0], "grid_x", U64),
    ELEMENT(prof_dispatch, grid[1], "grid_y", U64),
    ELEMENT(prof_dispatch, grid[2], "grid_z", U64),
    ELEMENT(prof_dispatch, workgroup[0], "workgroup_x", U32),
    ELEMENT(prof_dispatch, workgroup[1], "workgroup_y", U32),
    ELEMENT(prof_dispatch, workgroup[2], "workgroup_z", U32),
    FIELD(prof_dispatch, group_segment_bytes, U32),
    FIELD(prof_dispatch, private_segment_bytes, U32),
    REFERENCE(prof_dispatch, track, TRACK),
    FIELD(prof_dispatch, launch_ns, TIME),
    FIELD(prof_dispatch, region, NAME),
    FIELD(prof_dispatch, correlation, U64),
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

static const prof_field api_call_fields[] = {
    FIELD(prof_api_call, start_ns, TIME), FIELD(prof_api_call, end_ns, TIME),
    FIELD(prof_api_call, name, NAME),     FIELD(prof_api_call, category, NAME),
    FIELD(prof_api_call, id, U64),        FIELD(prof_api_call, result, U64),
    FIELD(prof_api_call, region, NAME),   FIELD(prof_api_call, correlation, U64),
};

static const prof_field pc_sample_fields[] = {
    FIELD(prof_pc_sample, time_ns, TIME),
    FIELD(prof_pc_sample, name, NAME),
    FIELD(prof_pc_sample, count, U64),
    FIELD(prof_pc_sample, offset, U64),
    REFERENCE(prof_pc_sample, code_object, CODE_OBJECT),
    REFERENCE(prof_pc_sample, kernel, KERNEL),
    FIELD(prof_pc_sample, file, NAME),
    FIELD(prof_pc_sample, line, U32),
    FIELD(prof_pc_sample, issue, U32),
    FIELD(prof_pc_sample, stall_reason, NAME),
    FIELD(prof_pc_sample, instruction_type, NAME),
    FIELD(prof_pc_sample, dispatch, U64),
    FIELD(prof_pc_sample, execution_mask, U64),
    ELEMENT(prof_pc_sample, workgroup[0], "workgroup_x", U32),
    ELEMENT(prof_pc_sample, workgroup[1], "workgroup_y", U32),
    ELEMENT(prof_pc_sample, workgroup[2], "workgroup_z", U32),
    FIELD(prof_pc_sample, wave, U32),
    FIELD(prof_pc_sample, hardware_id, U32),
    FIELD(prof_pc_sample, wave_count, U32),
    FIELD(prof_pc_sample, region, NAME),
    FIELD(prof_pc_sample, correlation, U64),
};

static const prof_field dispatch_counter_fields[] = {
    FIELD(prof_dispatch_counter, time_ns, TIME),
    FIELD(prof_dispatch_counter, name, NAME),
    FIELD(prof_dispatch_counter, value, DOUBLE),
    FIELD(prof_dispatch_counter, kernel_name, NAME),
    FIELD(prof_dispatch_counter, dispatch, U64),
    REFERENCE(prof_dispatch_counter, counter, COUNTER),
    REFERENCE(prof_dispatch_counter, kernel, KERNEL),
    FIELD(prof_dispatch_counter, region, NAME),
    FIELD(prof_dispatch_counter, correlation, U64),
    FIELD(prof_dispatch_counter, passes, U64),
};

static const prof_field thread_trace_fields[] = {
    FIELD(prof_thread_trace, time_ns, TIME),      FIELD(prof_thread_trace, name, NAME),
    FIELD(prof_thread_trace, dispatch, U64),      REFERENCE(prof_thread_trace, kernel, KERNEL),
    FIELD(prof_thread_trace, shader_engine, U32), FIELD(prof_thread_trace, offset, U64),
    FIELD(prof_thread_trace, total_bytes, U64),   FIELD(prof_thread_trace, data, BYTES),
    FIELD(prof_thread_trace, region, NAME),       FIELD(prof_thread_trace, correlation, U64),
};

static const prof_field code_image_fields[] = {
    FIELD(prof_code_image, time_ns, TIME), REFERENCE(prof_code_image, code_object, CODE_OBJECT),
    FIELD(prof_code_image, offset, U64),   FIELD(prof_code_image, total_bytes, U64),
    FIELD(prof_code_image, data, BYTES),
};

static const prof_field cpu_sample_fields[] = {
    FIELD(prof_cpu_sample, time_ns, TIME),    FIELD(prof_cpu_sample, name, NAME),
    FIELD(prof_cpu_sample, period_ns, U64),   FIELD(prof_cpu_sample, in_kernel, U32),
    FIELD(prof_cpu_sample, truncated, U32),   FIELD(prof_cpu_sample, region, NAME),
    FIELD(prof_cpu_sample, correlation, U64), FIELD(prof_cpu_sample, frames, U64S),
};

static const prof_field thread_create_fields[] = {
    FIELD(prof_thread_create_record, start_ns, TIME),
    FIELD(prof_thread_create_record, end_ns, TIME),
    FIELD(prof_thread_create_record, name, NAME),
    REFERENCE(prof_thread_create_record, child, THREAD),
    FIELD(prof_thread_create_record, result, U32),
    FIELD(prof_thread_create_record, region, NAME),
    FIELD(prof_thread_create_record, correlation, U64),
};

static const prof_field causal_experiment_fields[] = {
    FIELD(prof_causal_experiment, start_ns, TIME),
    FIELD(prof_causal_experiment, end_ns, TIME),
    FIELD(prof_causal_experiment, name, NAME),
    FIELD(prof_causal_experiment, target_type, U32),
    FIELD(prof_causal_experiment, speedup_percent, U32),
    FIELD(prof_causal_experiment, trial, U64),
    FIELD(prof_causal_experiment, progress_point, NAME),
    FIELD(prof_causal_experiment, visits, U64),
    FIELD(prof_causal_experiment, delay_ns, U64),
};

static const prof_field causal_presence_fields[] = {
    FIELD(prof_causal_presence, start_ns, TIME), FIELD(prof_causal_presence, end_ns, TIME),
    FIELD(prof_causal_presence, name, NAME),     FIELD(prof_causal_presence, target_type, U32),
    FIELD(prof_causal_presence, samples, U32),   FIELD(prof_causal_presence, trial, U64),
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

static const char *const directions[] = {
    [PROF_COPY_UNKNOWN] = "unknown",
    [PROF_COPY_HOST_TO_DEVICE] = "host_to_device",
    [PROF_COPY_DEVICE_TO_HOST] = "device_to_host",
    [PROF_COPY_DEVICE_TO_DEVICE] = "device_to_device",
    [PROF_COPY_HOST_TO_HOST] = "host_to_host",
    [PROF_COPY_FILL] = "fill",
};

static const char *const allocation_operations[] = {
    [PROF_ALLOCATION_ALLOCATE] = "allocate",
    [PROF_ALLOCATION_FREE] = "free",
};

static const char *const issue_states[] = {
    [PROF_ISSUE_UNKNOWN] = "unknown",
    [PROF_ISSUE_ISSUED] = "issued",
    [PROF_ISSUE_STALLED] = "stalled",
};

static const char *const message_operations[] = {
    [PROF_MESSAGE_SEND] = "send",
    [PROF_MESSAGE_RECEIVE] = "receive",
    [PROF_MESSAGE_PUT] = "put",
    [PROF_MESSAGE_GET] = "get",
    [PROF_MESSAGE_BARRIER] = "barrier",
    [PROF_MESSAGE_BROADCAST] = "broadcast",
    [PROF_MESSAGE_GATHER] = "gather",
    [PROF_MESSAGE_SCATTER] = "scatter",
    [PROF_MESSAGE_ALLGATHER] = "allgather",
    [PROF_MESSAGE_ALLTOALL] = "alltoall",
    [PROF_MESSAGE_REDUCE] = "reduce",
    [PROF_MESSAGE_ALLREDUCE] = "allreduce",
    [PROF_MESSAGE_REDUCE_SCATTER] = "reduce_scatter",
    [PROF_MESSAGE_SCAN] = "scan",
    [PROF_MESSAGE_NEIGHBOR_EXCHANGE] = "neighbor_exchange",
};

static const char *const message_phases[] = {
    [PROF_MESSAGE_WHOLE] = "whole",
    [PROF_MESSAGE_POSTED] = "posted",
    [PROF_MESSAGE_COMPLETED] = "completed",
    [PROF_MESSAGE_CANCELLED] = "cancelled",
};

static const char *const target_types[] = {
    [PROF_CAUSAL_REGION] = "region",
    [PROF_CAUSAL_FUNCTION] = "function",
    [PROF_CAUSAL_LINE] = "line",
};

static const char *const loss_causes[] = {
    [PROF_LOSS_FULL] = "full",           [PROF_LOSS_STALLED] = "stalled",
    [PROF_LOSS_STORE] = "store",         [PROF_LOSS_NO_MEMORY] = "no_memory",
    [PROF_LOSS_LIMIT] = "limit",         [PROF_LOSS_DAMAGED] = "damaged",
    [PROF_LOSS_EXTRA_END] = "extra_end", [PROF_LOSS_MISSING_END] = "missing_end",
    [PROF_LOSS_TRUNCATED] = "truncated", [PROF_LOSS_EVICTED] = "evicted",
    [PROF_LOSS_INVALID] = "invalid",
};

static const char *label_copy(const prof_record *record)
{
    static const char *const labels[] = {"unknown",          "host to device", "device to host",
                                         "device to device", "host to host",   "fill"};
    const uint32_t direction = ((const prof_copy *)record)->direction;
    return labels[direction <= PROF_COPY_FILL ? direction : PROF_COPY_UNKNOWN];
}

/* Under their names, frees would count the same bytes a second time. */
static const char *label_allocation(const prof_record *record)
{
    const prof_allocation *allocation = (const prof_allocation *)record;
    if (allocation->operation == PROF_ALLOCATION_FREE)
        return "free";
    return allocation->name ? allocation->name : "allocate";
}

static const char *caption_pc_sample(const prof_record *record)
{
    const char *reason = ((const prof_pc_sample *)record)->stall_reason;
    return reason ? reason : "sample";
}

static const char *caption_message(const prof_record *record)
{
    const char *operation = prof_word_for(PROF_KIND_MESSAGE, "operation",
                                          ((const prof_message_record *)record)->operation);
    return operation ? operation : "message";
}

static const char *caption_loss(const prof_record *record)
{
    return PROF_LOSS_IS_DROP(((const prof_loss *)record)->cause) ? "events dropped" : "loss";
}

/* clang-format off */
const struct prof_kind_row prof_event_kinds[PROF_KIND_NODE] = {
    [PROF_KIND_REGION] = {SCHEMA(region, prof_region), .shape = PROF_SHAPE_REGION,
        ROLES(prof_region, name, category, file, line, track, correlation, args),
        .is_annotation = true},
    [PROF_KIND_MARK] = {SCHEMA(mark, prof_mark_record), .shape = PROF_SHAPE_INSTANT,
        ROLES(prof_mark_record, name, category, file, line, track, correlation, args),
        .is_annotation = true, .plural = "marks", .heading = "mark"},
    [PROF_KIND_RANGE] = {SCHEMA(range, prof_range_record), .shape = PROF_SHAPE_RANGE,
        ROLES(prof_range_record, name, category, track, correlation),
        .is_annotation = true, .plural = "ranges", .heading = "range"},
    [PROF_KIND_COUNTER_VALUE] = {SCHEMA(counter_value, prof_counter_value),
        .shape = PROF_SHAPE_VALUE,
        ROLES(prof_counter_value, name, value, counter, track, correlation),
        .plural = "counters", .heading = "counter"},
    [PROF_KIND_DISPATCH] = {SCHEMA(dispatch, prof_dispatch), .shape = PROF_SHAPE_DEVICE_WORK,
        ROLES(prof_dispatch, name, kernel, track, stream, queue, launch_ns, region, correlation),
        .plural = "kernels", .heading = "kernel"},
    [PROF_KIND_COPY] = {SCHEMA(copy, prof_copy), .shape = PROF_SHAPE_DEVICE_WORK,
        ROLES(prof_copy, bytes, track, stream, queue, launch_ns, region, correlation),
        .label = label_copy, .plural = "copies", .heading = "copy",
        .enums = {WORDS(direction, directions)}},
    [PROF_KIND_ALLOCATION] = {SCHEMA(allocation, prof_allocation), .shape = PROF_SHAPE_CALL,
        ROLES(prof_allocation, name, bytes, region, correlation),
        .label = label_allocation, .plural = "allocations", .heading = "allocation",
        .enums = {WORDS(operation, allocation_operations)}},
    [PROF_KIND_API_CALL] = {SCHEMA(api_call, prof_api_call), .shape = PROF_SHAPE_CALL,
        ROLES(prof_api_call, name, category, region, correlation),
        .plural = "api_calls", .heading = "API call"},
    [PROF_KIND_PC_SAMPLE] = {SCHEMA(pc_sample, prof_pc_sample), .shape = PROF_SHAPE_DEVICE_SAMPLE,
        ROLES(prof_pc_sample, name, kernel, file, line, region, correlation),
        .caption = caption_pc_sample, .plural = "samples", .enums = {WORDS(issue, issue_states)}},
    [PROF_KIND_DISPATCH_COUNTER] = {SCHEMA(dispatch_counter, prof_dispatch_counter),
        .shape = PROF_SHAPE_KERNEL_VALUE,
        ROLES(prof_dispatch_counter, name, value, counter, kernel, kernel_name, region, correlation),
        .plural = "kernel_counters", .heading = "counter"},
    [PROF_KIND_CPU_SAMPLE] = {SCHEMA(cpu_sample, prof_cpu_sample), .shape = PROF_SHAPE_SAMPLE,
        ROLES(prof_cpu_sample, name, region, correlation)},
    [PROF_KIND_THREAD_CREATE] = {SCHEMA(thread_create, prof_thread_create_record),
        .shape = PROF_SHAPE_CALL, ROLES(prof_thread_create_record, name, region, correlation)},
    [PROF_KIND_MESSAGE] = {SCHEMA(message, prof_message_record), .shape = PROF_SHAPE_MESSAGE,
        ROLES(prof_message_record, name, region, correlation), .caption = caption_message,
        .enums = {WORDS(operation, message_operations), WORDS(phase, message_phases)}},
    [PROF_KIND_CAUSAL_EXPERIMENT] = {SCHEMA(causal_experiment, prof_causal_experiment),
        .shape = PROF_SHAPE_PERIOD, ROLES(prof_causal_experiment, name),
        .enums = {WORDS(target_type, target_types)}},
    [PROF_KIND_CAUSAL_PRESENCE] = {SCHEMA(causal_presence, prof_causal_presence),
        .shape = PROF_SHAPE_PERIOD, ROLES(prof_causal_presence, name),
        .enums = {WORDS(target_type, target_types)}},
    [PROF_KIND_THREAD_TRACE] = {SCHEMA(thread_trace, prof_thread_trace), .shape = PROF_SHAPE_DATA,
        ROLES(prof_thread_trace, name, kernel, bytes, region, correlation)},
    [PROF_KIND_CODE_IMAGE] = {SCHEMA(code_image, prof_code_image), .shape = PROF_SHAPE_DATA,
        ROLES(prof_code_image, bytes)},
    [PROF_KIND_SUMMARY] = {SCHEMA(summary, prof_summary), ROLES(prof_summary, name, category),
        .enums = {KINDS(of_kind)}},
    [PROF_KIND_LOSS] = {SCHEMA(loss, prof_loss), .caption = caption_loss, .plural = "losses",
        .enums = {WORDS(cause, loss_causes), KINDS(lost_kind)}},
};
/* clang-format on */
