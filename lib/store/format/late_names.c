/* The payload is a row of sections, each what a names frame would hold for one text or site. */
#include "store/format/late_names.h"

#include "base/map.h"
#include "store/format/chunk.h"

struct collector {
    const struct prof_names *names;
    struct prof_names_mark saved;
    struct prof_map seen;
    struct prof_bytes entry;
    struct prof_bytes payload;
};

static bool is_new(struct collector *collector, bool is_site, uint32_t id)
{
    uint64_t key = prof_pair(is_site, id);
    if (id <= (is_site ? collector->saved.sites : collector->saved.texts) ||
        id >= PROF_OVERFLOW_ID || prof_map_get(&collector->seen, key))
        return false;
    /* If memory runs out here, the name is merely written twice. */
    prof_map_set(&collector->seen, key, 1);
    return true;
}

static void add_entry(struct collector *collector, struct prof_names_mark from,
                      struct prof_names_mark to)
{
    collector->entry.size = 0;
    prof_names_save_between(collector->names, &from, to, &collector->entry);
    prof_bytes_put_section(&collector->payload, collector->entry.data, collector->entry.size);
}

static void add_text(struct collector *collector, const char *text)
{
    uint32_t id = prof_name_id(text);
    if (is_new(collector, false, id))
        add_entry(collector, (struct prof_names_mark){id - 1, 0}, (struct prof_names_mark){id, 0});
}

static void add_site(struct collector *collector, uint32_t id)
{
    if (!is_new(collector, true, id))
        return;
    const struct prof_site *site = prof_site_by_id(collector->names, id);
    add_text(collector, site->name);
    add_text(collector, site->category);
    add_text(collector, site->file);
    add_entry(collector, (struct prof_names_mark){0, id - 1}, (struct prof_names_mark){0, id});
}

static void add_record(struct collector *collector, const prof_record *record)
{
    const prof_schema *schema = prof_local_kind_schema(record->kind);
    for (const prof_field *field = schema->fields; field < schema->fields + schema->field_count;
         field++) {
        if (field->type == PROF_FIELD_NAME)
            add_text(collector, prof_field_string(record, field));
        if (field->type != PROF_FIELD_ARGS)
            continue;
        struct prof_field_list args = prof_field_list(record, field);
        for (size_t i = 0; i < args.count; i++)
            add_text(collector, ((const prof_arg *)args.items)[i].key);
    }
}

static void add_chunk(struct collector *collector, struct prof_input payload)
{
    struct prof_chunk_decoder decoder = {0};
    prof_chunk_decoder_start(&decoder, collector->names, 0, payload);
    for (struct prof_chunk_item item; prof_chunk_decoder_next(&decoder, &item);) {
        if (item.record)
            add_record(collector, item.record);
        for (size_t i = 0; i < item.span_count; i++)
            add_site(collector, item.spans[i].site);
    }
    prof_bytes_free(&decoder.scratch);

    struct prof_assembler state = {0};
    prof_assembler_load(&state, prof_chunk_state(payload));
    for (uint32_t depth = 0; depth < state.depth; depth++)
        add_site(collector, state.stack[depth].site);
    prof_assembler_free(&state);
}

bool prof_late_names_frame(const struct prof_names *names, struct prof_names_mark saved,
                           const struct prof_frame *frame, struct prof_frame **result)
{
    struct collector collector = {.names = names, .saved = saved};
    add_chunk(&collector, prof_input_of(frame->payload, frame->header.payload_size));
    /* With the frame's time range, so that a pin keeps both. */
    struct prof_frame_header header = {.type = PROF_FRAME_LATE_NAMES,
                                       .min_ns = frame->header.min_ns,
                                       .max_ns = frame->header.max_ns,
                                       .kinds = frame->header.kinds};
    bool failed = collector.entry.failed || collector.payload.failed;
    *result = NULL;
    if (!failed && collector.payload.size) {
        *result = prof_frame_create(&header, collector.payload.data, collector.payload.size);
        failed = !*result;
    }
    prof_map_free(&collector.seen);
    prof_bytes_free(&collector.entry);
    prof_bytes_free(&collector.payload);
    return !failed;
}

bool prof_late_names_load(struct prof_names *names, struct prof_input payload)
{
    while (payload.left)
        if (!prof_names_load(names, prof_input_section(&payload)))
            return false;
    return true;
}
