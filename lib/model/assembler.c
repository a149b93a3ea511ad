#include "model/assembler.h"

#include "model/encoding.h"

#include <prof/message.h>

#include <stdlib.h>

enum {
    SPAN_BATCH = 512,
    /* The slots are in the producer's cache, far enough away to ask for them early. */
    PREFETCH_SLOTS = 64
};

/* One call of prof_assembler_feed() or prof_assembler_emit_open(). */
struct pass {
    struct prof_assembler *assembler;
    const struct prof_assembler_output *output;
    /* These can come in floods, so they are reported once, at the end. */
    uint64_t extra_ends;
    uint64_t truncated;
};

void prof_assembler_free(struct prof_assembler *assembler)
{
    free(assembler->stack);
    prof_bytes_free(&assembler->args);
    prof_bytes_free(&assembler->payload);
    prof_bytes_free(&assembler->scratch);
}

void prof_assembler_reset(struct prof_assembler *assembler, uint64_t correlation)
{
    assembler->depth = 0;
    assembler->excess_depth = 0;
    assembler->correlation = correlation;
    prof_bytes_clear(&assembler->args);
}

bool prof_assembler_grow(struct prof_assembler *assembler)
{
    if (assembler->depth < assembler->capacity)
        return true;
    if (assembler->capacity == PROF_MAX_DEPTH)
        return false;
    uint32_t capacity = assembler->capacity ? assembler->capacity * 2 : 32;
    struct prof_open_region *stack = realloc(assembler->stack, capacity * sizeof *stack);
    if (!stack)
        return false;
    assembler->stack = stack;
    assembler->capacity = capacity;
    return true;
}

static void report(const struct pass *pass, uint32_t cause, uint32_t kind, uint32_t site,
                   uint64_t count)
{
    if (!count)
        return;
    const struct prof_assembler *assembler = pass->assembler;
    prof_loss loss = {.header = {sizeof loss, PROF_KIND_LOSS, 0, assembler->thread, 0},
                      .time_ns = assembler->last_ns,
                      .count = count,
                      .cause = cause,
                      .lost_kind = kind};
    if (cause == PROF_LOSS_DAMAGED)
        loss.detail = "a thread's ring holds a malformed entry";
    pass->output->loss(pass->output->context, &loss,
                       prof_site_by_id(assembler->names, site)->category);
}

static void finish(const struct pass *pass)
{
    report(pass, PROF_LOSS_EXTRA_END, PROF_KIND_REGION, 0, pass->extra_ends);
    report(pass, PROF_LOSS_TRUNCATED, 0, 0, pass->truncated);
}

static uint64_t to_ns(struct prof_assembler *assembler, uint64_t ticks)
{
    if (!assembler->line_is_fixed && !prof_clock_covers(&assembler->line, ticks))
        assembler->line = prof_clock_line_at(ticks);
    return prof_clock_convert(&assembler->line, ticks);
}

/* A thread's time never goes back, even if it moves between CPUs that differ by a few ticks. */
static uint64_t advance_time(struct prof_assembler *assembler, uint64_t ticks)
{
    uint64_t ns = to_ns(assembler, ticks);
    if (ns > assembler->last_ns)
        assembler->last_ns = ns;
    return assembler->last_ns;
}

static struct prof_field_list decode_args(struct pass *pass, const uint8_t *bytes, size_t size)
{
    struct prof_assembler *assembler = pass->assembler;
    prof_bytes_clear(&assembler->scratch);
    void *args = prof_bytes_room(&assembler->scratch, PROF_MAX_ARGS * sizeof(prof_arg));
    struct prof_input input = prof_input_of(bytes, size);
    size_t excess = 1;
    size_t count = args ? prof_decode_args(&input, assembler->names, args, &excess) : 0;
    pass->truncated += excess;
    return (struct prof_field_list){count ? args : NULL, count};
}

/* `args_end` is where the arguments of the region at `depth` end. */
static void emit_region(struct pass *pass, uint32_t depth, size_t args_end, uint64_t end_ns,
                        uint16_t flags)
{
    const struct prof_assembler *assembler = pass->assembler;
    const struct prof_open_region *open = &assembler->stack[depth];
    struct prof_span span = {open->start_ns, end_ns, open->site, depth};
    if (!flags && !open->correlation && !open->arg_bytes) {
        pass->output->spans(pass->output->context, &span, 1);
        return;
    }
    prof_region region;
    prof_span_expand(&span, prof_site_by_id(assembler->names, span.site), assembler->thread,
                     &region);
    region.header.flags = flags;
    region.correlation = open->correlation;
    if (open->arg_bytes) {
        struct prof_field_list args =
            decode_args(pass, assembler->args.data + args_end - open->arg_bytes, open->arg_bytes);
        region.args = args.items;
        region.arg_count = args.count;
    }
    pass->output->record(pass->output->context, &region.header);
}

static void push(struct pass *pass, uint32_t site, uint64_t start_ns)
{
    struct prof_assembler *assembler = pass->assembler;
    if (!assembler->excess_depth && prof_assembler_grow(assembler)) {
        assembler->stack[assembler->depth++] =
            (struct prof_open_region){start_ns, assembler->correlation, site, 0};
        return;
    }
    assembler->excess_depth++;
    report(pass, assembler->depth == PROF_MAX_DEPTH ? PROF_LOSS_LIMIT : PROF_LOSS_NO_MEMORY,
           PROF_KIND_REGION, site, site != 0);
}

static void pop(struct pass *pass, bool end_was_dropped, uint64_t end_ns)
{
    struct prof_assembler *assembler = pass->assembler;
    if (assembler->excess_depth) {
        assembler->excess_depth--;
        return;
    }
    if (!assembler->depth) {
        pass->extra_ends++;
        return;
    }
    const struct prof_open_region *open = &assembler->stack[--assembler->depth];
    if (open->site && end_was_dropped)
        report(pass, PROF_LOSS_FULL, PROF_KIND_REGION, open->site, 1);
    else if (open->site)
        emit_region(pass, assembler->depth, assembler->args.size, end_ns, 0);
    assembler->args.size -= open->arg_bytes;
}

/* Ends the region that has `inner` others inside it. Each of those is then one less deep. */
static void pop_outer(struct pass *pass, uint32_t inner, uint64_t end_ns)
{
    struct prof_assembler *assembler = pass->assembler;
    if (!inner || assembler->excess_depth > inner) {
        pop(pass, false, end_ns);
        return;
    }
    uint32_t above = inner - (uint32_t)assembler->excess_depth;
    if (above >= assembler->depth) {
        pass->extra_ends++;
        return;
    }
    uint32_t depth = assembler->depth - 1 - above;
    struct prof_open_region *open = &assembler->stack[depth];
    size_t args_end = assembler->args.size;
    for (uint32_t i = 1; i <= above; i++)
        args_end -= open[i].arg_bytes;
    if (open->site)
        emit_region(pass, depth, args_end, end_ns, 0);
    prof_bytes_remove(&assembler->args, args_end, open->arg_bytes);
    memmove(open, open + 1, above * sizeof *open);
    assembler->depth--;
}

static void add_args(struct pass *pass, struct prof_input payload)
{
    struct prof_assembler *assembler = pass->assembler;
    if (assembler->excess_depth)
        return;
    struct prof_open_region *open =
        assembler->depth ? &assembler->stack[assembler->depth - 1] : NULL;
    if (!open || open->arg_bytes + payload.left > PROF_MAX_ENCODED_ARGS ||
        !prof_bytes_room(&assembler->args, payload.left)) {
        pass->truncated++;
        return;
    }
    prof_bytes_put(&assembler->args, payload.at, payload.left);
    open->arg_bytes += (uint32_t)payload.left;
}

static void emit_mark(struct pass *pass, prof_inline_slot slot, struct prof_input payload)
{
    struct prof_assembler *assembler = pass->assembler;
    const struct prof_site *site = prof_site_by_id(assembler->names, (uint32_t)slot.tag);
    struct prof_field_list args = {0};
    if (payload.left)
        args = decode_args(pass, payload.at, payload.left);
    prof_mark_record mark = {.header = {sizeof mark, PROF_KIND_MARK, 0, assembler->thread, 0},
                             .time_ns = advance_time(assembler, slot.value),
                             .name = site->name,
                             .category = site->category,
                             .file = site->file,
                             .line = (uint32_t)site->line,
                             .correlation = assembler->correlation,
                             .args = args.items,
                             .arg_count = args.count};
    pass->output->record(pass->output->context, &mark.header);
}

static bool read_payload(struct prof_input payload, void *value, size_t size)
{
    if (!payload.at || payload.left != size)
        return false;
    memcpy(value, payload.at, size);
    return true;
}

static bool emit_counter(struct pass *pass, prof_inline_slot slot, struct prof_input payload)
{
    struct prof_assembler *assembler = pass->assembler;
    prof_counter_value counter = {
        .header = {sizeof counter, PROF_KIND_COUNTER_VALUE, 0, assembler->thread, 0},
        .time_ns = advance_time(assembler, slot.value),
        .name = prof_name_by_id(assembler->names, (uint32_t)slot.tag),
        .correlation = assembler->correlation};
    if (!read_payload(payload, &counter.value, sizeof counter.value))
        return false;
    pass->output->record(pass->output->context, &counter.header);
    return true;
}

static bool emit_range(struct pass *pass, prof_inline_slot slot, struct prof_input payload,
                       uint16_t flags)
{
    struct prof_assembler *assembler = pass->assembler;
    struct prof_slot_range begun;
    if (!read_payload(payload, &begun, sizeof begun))
        return false;
    const struct prof_site *site = prof_site_by_id(assembler->names, (uint32_t)slot.tag);
    uint64_t start_ns = to_ns(assembler, begun.start_ticks);
    uint64_t end_ns = advance_time(assembler, slot.value);
    prof_range_record range = {
        .header = {sizeof range, PROF_KIND_RANGE, flags, assembler->thread, 0},
        .start_ns = start_ns < end_ns ? start_ns : end_ns,
        .end_ns = end_ns,
        .name = site->name,
        .category = site->category,
        .id = begun.id,
        .start_thread = (uint32_t)begun.start_thread,
        .correlation = begun.correlation};
    pass->output->record(pass->output->context, &range.header);
    return true;
}

static bool bridge_gap(struct pass *pass, prof_inline_slot slot, struct prof_input payload)
{
    struct prof_assembler *assembler = pass->assembler;
    struct prof_slot_gap gap;
    if (!read_payload(payload, &gap, sizeof gap))
        return false;
    uint64_t absorbed = gap.ends < assembler->excess_depth ? gap.ends : assembler->excess_depth;
    assembler->excess_depth -= absorbed;
    for (gap.ends -= absorbed; gap.ends && assembler->depth; gap.ends--)
        pop(pass, true, 0);
    pass->extra_ends += gap.ends;
    for (; gap.begins && !assembler->excess_depth; gap.begins--)
        push(pass, 0, assembler->last_ns);
    assembler->excess_depth += gap.begins;
    assembler->correlation = slot.value;
    return true;
}

/* The open region that lies `outward` steps from the innermost, or NULL if that is not known. */
static const struct prof_open_region *open_region(const struct prof_assembler *assembler,
                                                  uint32_t outward)
{
    if (assembler->excess_depth || outward >= assembler->depth)
        return NULL;
    const struct prof_open_region *open = &assembler->stack[assembler->depth - 1 - outward];
    return open->site ? open : NULL;
}

static const char *name_of(const struct prof_assembler *assembler,
                           const struct prof_open_region *open)
{
    return open ? prof_site_by_id(assembler->names, open->site)->name : NULL;
}

static bool emit_message(struct pass *pass, prof_inline_slot slot, struct prof_input payload)
{
    struct prof_assembler *assembler = pass->assembler;
    struct prof_slot_message given;
    if (!read_payload(payload, &given, sizeof given))
        return false;
    const struct prof_open_region *call = open_region(assembler, 0);
    uint64_t end_ns = advance_time(assembler, slot.value);
    /* Member by member: for an initialiser, GCC first clears the struct with a slow instruction. */
    prof_message_record message;
    message.header = (prof_record){sizeof message, PROF_KIND_MESSAGE, 0, assembler->thread, 0};
    message.start_ns = call ? call->start_ns : end_ns;
    message.end_ns = end_ns;
    message.name = name_of(assembler, call);
    message.operation = (uint32_t)slot.tag;
    message.phase = given.phase;
    message.peer = given.peer;
    message.tag = given.tag;
    message.communicator = given.communicator;
    message.reserved = 0;
    message.sent_bytes = given.sent_bytes;
    message.received_bytes = given.received_bytes;
    message.request = given.request;
    message.region = name_of(assembler, open_region(assembler, 1));
    message.correlation = assembler->correlation;
    pass->output->record(pass->output->context, &message.header);
    return true;
}

static void add_context(const struct prof_assembler *assembler, prof_record *record)
{
    const prof_schema *schema = prof_local_kind_schema(record->kind);
    const prof_field *region = prof_schema_field(schema, "region");
    const prof_field *correlation = prof_schema_field(schema, "correlation");
    const char *innermost = name_of(assembler, open_region(assembler, 0));
    record->thread = assembler->thread;
    if (region && !prof_field_string(record, region))
        PROF_FIELD_SET(record, region, innermost);
    if (correlation && !prof_field_integer(record, correlation))
        PROF_FIELD_SET(record, correlation, assembler->correlation);
}

static bool emit_encoded(struct pass *pass, bool takes_context, struct prof_input payload)
{
    struct prof_assembler *assembler = pass->assembler;
    union prof_any_record record;
    if (!prof_decode_record(&payload, NULL, assembler->names, &assembler->scratch, &record))
        return !payload.failed;
    if (takes_context)
        add_context(assembler, &record.header);
    pass->output->record(pass->output->context, &record.header);
    return true;
}

static bool apply(struct pass *pass, prof_inline_slot slot, struct prof_input payload)
{
    struct prof_assembler *assembler = pass->assembler;
    uint32_t operand = (uint32_t)slot.tag;
    switch (prof_tag_type(slot.tag)) {
    case PROF_SLOT_BEGIN:
        if (!operand || operand > PROF_OVERFLOW_ID)
            return false;
        push(pass, operand, advance_time(assembler, slot.value));
        return true;
    case PROF_SLOT_END:
        pop_outer(pass, operand, advance_time(assembler, slot.value));
        return true;
    case PROF_SLOT_ARGS:
        add_args(pass, payload);
        return true;
    case PROF_SLOT_MARK:
        emit_mark(pass, slot, payload);
        return true;
    case PROF_SLOT_COUNTER:
        return emit_counter(pass, slot, payload);
    case PROF_SLOT_RANGE:
        return emit_range(pass, slot, payload, 0);
    case PROF_SLOT_RANGE_BEGIN:
        return !assembler->gives_range_begins || emit_range(pass, slot, payload, PROF_RECORD_OPEN);
    case PROF_SLOT_CORRELATION:
        assembler->correlation = slot.value;
        return true;
    case PROF_SLOT_GAP:
        return bridge_gap(pass, slot, payload);
    case PROF_SLOT_RECORD:
        return emit_encoded(pass, operand, payload);
    case PROF_SLOT_MESSAGE:
        return emit_message(pass, slot, payload);
    default:
        return false;
    }
}

/* Takes one entry of any type. */
static void step(struct pass *pass, const prof_inline_slot *slots, uint64_t end)
{
    struct prof_assembler *assembler = pass->assembler;
    prof_inline_slot slot = slots[assembler->position % PROF_RING_SLOTS];
    size_t size = prof_tag_payload_size(slot.tag);
    if (size > PROF_MAX_ENCODED || prof_slots_needed(size) > end - assembler->position) {
        assembler->position++;
        report(pass, PROF_LOSS_DAMAGED, 0, 0, 1);
        return;
    }
    uint64_t payload_position = assembler->position + 1;
    assembler->position += prof_slots_needed(size);

    const void *payload = &slots[payload_position % PROF_RING_SLOTS];
    size_t before_wrap = prof_bytes_before_wrap(payload_position, size);
    if (before_wrap < size) {
        prof_bytes_clear(&assembler->payload);
        prof_bytes_put(&assembler->payload, payload, before_wrap);
        prof_bytes_put(&assembler->payload, slots, size - before_wrap);
        if (assembler->payload.failed) {
            report(pass, PROF_LOSS_NO_MEMORY, 0, 0, 1);
            return;
        }
        payload = assembler->payload.data;
    }
    if (!apply(pass, slot, prof_input_of(payload, size)))
        report(pass, PROF_LOSS_DAMAGED, 0, 0, 1);
}

/* Takes plain begins and ends, on the present line of the clock, for as long as there are only
 * those. This loop is most of the cost of draining, so it keeps its state in registers. */
static size_t take_plain_regions(struct prof_assembler *assembler, const prof_inline_slot *first,
                                 size_t slot_count, struct prof_span *spans)
{
    if (!assembler->stack || assembler->excess_depth)
        return 0;
    const struct prof_clock_line line = assembler->line;
    const uint64_t correlation = assembler->correlation;
    struct prof_open_region *top = assembler->stack + assembler->depth;
    const uint32_t capacity = assembler->capacity;
    uint32_t depth = assembler->depth;
    uint64_t last_ns = assembler->last_ns;
    struct prof_span *span = spans;

    const prof_inline_slot *slot = first;
    const prof_inline_slot *end = first + slot_count;
    for (; slot < end; slot++) {
        /* Most regions have no children, and need not touch the stack. */
        while (slot + 1 < end && slot[1].tag == PROF_INLINE_END_TAG &&
               slot->tag - 1 < PROF_OVERFLOW_ID && !correlation && depth < capacity) {
            __builtin_prefetch(slot + PREFETCH_SLOTS);
            uint64_t begin_ticks = slot[0].value - line.ticks;
            uint64_t end_ticks = slot[1].value - line.ticks;
            uint64_t start_ns = line.ns + prof_clock_scale(begin_ticks, line.scale);
            if (end_ticks >= line.span || begin_ticks > end_ticks || start_ns < last_ns)
                break;
            last_ns = line.ns + prof_clock_scale(end_ticks, line.scale);
            *span++ = (struct prof_span){start_ns, last_ns, (uint32_t)slot->tag, depth};
            slot += 2;
        }
        if (slot == end)
            break;
        uint64_t tag = slot->tag;
        uint64_t elapsed = slot->value - line.ticks;
        if (elapsed >= line.span)
            break;
        uint64_t ns = line.ns + prof_clock_scale(elapsed, line.scale);
        ns = ns > last_ns ? ns : last_ns;
        if (tag - 1 < PROF_OVERFLOW_ID && depth < capacity) {
            *top++ = (struct prof_open_region){ns, correlation, (uint32_t)tag, 0};
            depth++;
        } else if (tag == PROF_INLINE_END_TAG && depth > assembler->floor_depth && top[-1].site &&
                   !(top[-1].correlation | top[-1].arg_bytes)) {
            top--;
            *span++ = (struct prof_span){top->start_ns, ns, top->site, --depth};
        } else {
            break;
        }
        last_ns = ns;
    }
    assembler->position += (uint64_t)(slot - first);
    assembler->depth = depth;
    assembler->last_ns = last_ns;
    return (size_t)(span - spans);
}

void prof_assembler_feed(struct prof_assembler *assembler, const prof_inline_slot *slots,
                         uint64_t goal, uint64_t end, const struct prof_assembler_output *output)
{
    struct pass pass = {assembler, output, 0, 0};
    struct prof_span spans[SPAN_BATCH];
    while (assembler->position < goal) {
        uint64_t from = assembler->position;
        size_t wanted = goal - from < SPAN_BATCH ? goal - from : SPAN_BATCH;
        wanted = prof_bytes_before_wrap(from, wanted * sizeof *slots) / sizeof *slots;
        size_t count = take_plain_regions(assembler, &slots[from % PROF_RING_SLOTS], wanted, spans);
        if (count)
            output->spans(output->context, spans, count);
        if (assembler->position < from + wanted)
            step(&pass, slots, end);
    }
    finish(&pass);
}

uint64_t prof_assembler_find_time(struct prof_assembler *assembler, const prof_inline_slot *slots,
                                  uint64_t goal, uint64_t ns)
{
    uint64_t position = assembler->position;
    while (position < goal) {
        prof_inline_slot slot = slots[position % PROF_RING_SLOTS];
        if (prof_tag_type(slot.tag) <= PROF_SLOT_END && to_ns(assembler, slot.value) > ns)
            return position;
        position += prof_slots_needed(prof_tag_payload_size(slot.tag));
    }
    return goal;
}

void prof_assembler_emit_open(struct prof_assembler *assembler, uint64_t end_ns,
                              const struct prof_assembler_output *output)
{
    struct pass pass = {assembler, output, 0, 0};
    if (end_ns < assembler->last_ns)
        end_ns = assembler->last_ns;
    size_t args_end = assembler->args.size;
    uint64_t count = 0;
    for (uint32_t depth = assembler->depth; depth-- > 0;) {
        if (assembler->stack[depth].site) {
            emit_region(&pass, depth, args_end, end_ns, PROF_RECORD_OPEN);
            count++;
        }
        args_end -= assembler->stack[depth].arg_bytes;
    }
    report(&pass, PROF_LOSS_MISSING_END, PROF_KIND_REGION, 0, count);
    finish(&pass);
}
