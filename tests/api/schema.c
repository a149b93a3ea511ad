/* prof_kind_schema() against the structs, so that tests which it drives miss no field. */
#include "helpers/all.h"

static const uint32_t struct_sizes[TALLY_KINDS] = {
    [PROF_KIND_REGION] = sizeof(prof_region),
    [PROF_KIND_MARK] = sizeof(prof_mark_record),
    [PROF_KIND_RANGE] = sizeof(prof_range_record),
    [PROF_KIND_COUNTER_VALUE] = sizeof(prof_counter_value),
    [PROF_KIND_DISPATCH] = sizeof(prof_dispatch),
    [PROF_KIND_COPY] = sizeof(prof_copy),
    [PROF_KIND_ALLOCATION] = sizeof(prof_allocation),
    [PROF_KIND_API_CALL] = sizeof(prof_api_call),
    [PROF_KIND_PC_SAMPLE] = sizeof(prof_pc_sample),
    [PROF_KIND_DISPATCH_COUNTER] = sizeof(prof_dispatch_counter),
    [PROF_KIND_CPU_SAMPLE] = sizeof(prof_cpu_sample),
    [PROF_KIND_THREAD_CREATE] = sizeof(prof_thread_create_record),
    [PROF_KIND_CAUSAL_EXPERIMENT] = sizeof(prof_causal_experiment),
    [PROF_KIND_THREAD_TRACE] = sizeof(prof_thread_trace),
    [PROF_KIND_CODE_IMAGE] = sizeof(prof_code_image),
    [PROF_KIND_CAUSAL_PRESENCE] = sizeof(prof_causal_presence),
    [PROF_KIND_MESSAGE] = sizeof(prof_message_record),
    [PROF_KIND_COMMUNICATOR] = sizeof(prof_communicator_info),
    [PROF_KIND_CLOCK_OFFSET] = sizeof(prof_clock_offset_info),
    [PROF_KIND_SUMMARY] = sizeof(prof_summary),
    [PROF_KIND_LOSS] = sizeof(prof_loss),
    [PROF_KIND_NODE] = sizeof(prof_node_info),
    [PROF_KIND_PROCESS] = sizeof(prof_process_info),
    [PROF_KIND_THREAD] = sizeof(prof_thread_info),
    [PROF_KIND_AGENT] = sizeof(prof_agent_info),
    [PROF_KIND_QUEUE] = sizeof(prof_queue_info),
    [PROF_KIND_STREAM] = sizeof(prof_stream_info),
    [PROF_KIND_CODE_OBJECT] = sizeof(prof_code_object_info),
    [PROF_KIND_KERNEL] = sizeof(prof_kernel_info),
    [PROF_KIND_TRACK] = sizeof(prof_track_info),
    [PROF_KIND_COUNTER] = sizeof(prof_counter_info),
    [PROF_KIND_METADATA] = sizeof(prof_metadata_info),
    [PROF_KIND_SOURCE] = sizeof(prof_source_info),
    [PROF_KIND_MODULE] = sizeof(prof_module_info),
};

static size_t field_size(const prof_field *field)
{
    if (field->type == PROF_FIELD_U32)
        return sizeof(uint32_t);
    bool counted = field->type >= PROF_FIELD_ARGS;
    return counted ? 2 * sizeof(uint64_t) : sizeof(uint64_t);
}

/* The structs have no padding, but these members are not stored. */
static bool may_be_left_out(uint32_t kind, size_t offset)
{
    size_t word = offset - offset % sizeof(uint32_t);
    return offset < sizeof(prof_record) ||
           (kind == PROF_KIND_REGION && word == offsetof(prof_region, site)) ||
           (kind == PROF_KIND_SUMMARY && word == offsetof(prof_summary, reserved)) ||
           (kind == PROF_KIND_DISPATCH && word == offsetof(prof_dispatch, reserved)) ||
           (kind == PROF_KIND_CODE_IMAGE && word == offsetof(prof_code_image, reserved)) ||
           (kind == PROF_KIND_MESSAGE && word == offsetof(prof_message_record, reserved)) ||
           (kind == PROF_KIND_CLOCK_OFFSET && word == offsetof(prof_clock_offset_info, reserved));
}

static void assert_covered_once(uint32_t kind, const prof_schema *schema)
{
    uint8_t *covers = lasting_memory(schema->struct_size);
    for (uint32_t i = 0; i < schema->field_count; i++) {
        const prof_field *field = &schema->fields[i];
        ASSERT_EQ(find_field(kind, field->name) == field, true);
        ASSERT_LE(sizeof(prof_record), field->offset);
        ASSERT_LE(field->offset + field_size(field), schema->struct_size);
        for (size_t byte = 0; byte < field_size(field); byte++)
            covers[field->offset + byte]++;
    }
    for (size_t offset = 0; offset < schema->struct_size; offset++)
        if (covers[offset] != 1 && !(covers[offset] == 0 && may_be_left_out(kind, offset)))
            cr_assert_fail("%d fields cover byte %zu of %s", covers[offset], offset, schema->name);
}

Test(schema, describes_every_member_of_every_kind_and_no_other_kind)
{
    for (uint32_t kind = 0; kind < TALLY_KINDS; kind++) {
        const prof_schema *schema = prof_kind_schema(kind);
        ASSERT_EQ(schema ? schema->struct_size : 0, struct_sizes[kind]);
        if (schema)
            assert_covered_once(kind, schema);
    }
    cr_assert_null(prof_kind_schema(TALLY_KINDS));
    cr_assert_null(prof_kind_schema(UINT32_MAX));
}

Test(schema, a_field_named_after_a_description_refers_to_it)
{
    const struct {
        const char *field;
        uint32_t kind;
    } references[] = {
        {"node", PROF_KIND_NODE},
        {"process", PROF_KIND_PROCESS},
        {"start_thread", PROF_KIND_THREAD},
        {"parent", PROF_KIND_THREAD},
        {"source_agent", PROF_KIND_AGENT},
        {"destination_agent", PROF_KIND_AGENT},
        {"queue", PROF_KIND_QUEUE},
        {"stream", PROF_KIND_STREAM},
        {"code_object", PROF_KIND_CODE_OBJECT},
        {"kernel", PROF_KIND_KERNEL},
        {"track", PROF_KIND_TRACK},
        {"counter", PROF_KIND_COUNTER},
    };
    for (size_t i = 0; i < COUNT_OF(references); i++) {
        size_t uses = 0;
        for (uint32_t kind = 0; kind < TALLY_KINDS; kind++) {
            const prof_field *field =
                struct_sizes[kind] ? find_field(kind, references[i].field) : NULL;
            if (field) {
                ASSERT_EQ(field->refers_to, references[i].kind);
                uses++;
            }
        }
        ASSERT_LE(1, uses);
    }
}
