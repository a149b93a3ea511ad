#include "store/write/summary.h"

#include <math.h>
#include <stdlib.h>

/* 32 buckets to each power of two: the middle of one is within 1.6% of all its values. */
enum {
    BUCKET_BITS = 5,
    BUCKETS_PER_OCTAVE = 1 << BUCKET_BITS
};

struct row {
    prof_summary totals;
    /* Only the buckets from the shortest duration to the longest exist. */
    uint64_t *buckets;
    uint32_t first_bucket;
    uint32_t bucket_count;
};

static uint32_t bucket_of(uint64_t ns)
{
    unsigned shift = 63 - BUCKET_BITS - (unsigned)__builtin_clzll(ns | BUCKETS_PER_OCTAVE);
    return shift * BUCKETS_PER_OCTAVE + (uint32_t)(ns >> shift);
}

static uint64_t middle_of(uint32_t bucket)
{
    if (bucket < 2 * BUCKETS_PER_OCTAVE)
        return bucket;
    unsigned shift = bucket / BUCKETS_PER_OCTAVE - 1;
    return (2 * (uint64_t)(bucket - shift * BUCKETS_PER_OCTAVE) + 1) << (shift - 1);
}

static bool widen(struct row *row, uint32_t bucket)
{
    uint32_t old_first = row->bucket_count ? row->first_bucket : bucket;
    uint32_t old_end = old_first + row->bucket_count;
    uint32_t first = bucket < old_first ? bucket : old_first;
    uint32_t end = bucket < old_end ? old_end : bucket + 1;
    uint64_t *buckets = calloc(end - first, sizeof *buckets);
    if (!buckets)
        return false;
    if (row->bucket_count)
        memcpy(buckets + (old_first - first), row->buckets, row->bucket_count * sizeof *buckets);
    free(row->buckets);
    row->buckets = buckets;
    row->first_bucket = first;
    row->bucket_count = end - first;
    return true;
}

static struct row *row_at(const struct prof_summary_table *table, uint32_t number)
{
    return (struct row *)table->rows.list.items + (number - 1);
}

static uint32_t row_count(const struct prof_summary_table *table)
{
    return table->rows.list.count;
}

static bool count_duration(struct prof_summary_table *table, uint32_t number, uint64_t ns)
{
    if (!number)
        return false;
    struct row *row = row_at(table, number);
    uint32_t bucket = bucket_of(ns);
    if (bucket - row->first_bucket >= row->bucket_count && !widen(row, bucket))
        return false;
    row->buckets[bucket - row->first_bucket]++;
    prof_summary *totals = &row->totals;
    if (!totals->count++ || ns < totals->min_ns)
        totals->min_ns = ns;
    if (ns > totals->max_ns)
        totals->max_ns = ns;
    totals->total_ns += ns;
    table->changed = true;
    return true;
}

/* `id` is a site for regions, and a name for other kinds. Returns the row's number, or 0. */
static uint32_t find_row(struct prof_summary_table *table, uint32_t kind, uint32_t parent,
                         uint32_t id)
{
    uint64_t key = prof_pair(kind << 24 | parent, id);
    uint32_t number = (uint32_t)prof_map_get(&table->rows.numbers, key);
    if (!number && row_count(table) >= PROF_SUMMARY_ROWS) {
        parent = 0;
        id = PROF_OVERFLOW_ID;
        key = prof_pair(kind << 24, id);
        number = (uint32_t)prof_map_get(&table->rows.numbers, key);
    }
    if (number)
        return number;

    number = row_count(table) + 1;
    struct row row = {.totals = {.header = {.size = sizeof row.totals, .kind = PROF_KIND_SUMMARY},
                                 .name = prof_name_by_id(table->names, id),
                                 .of_kind = kind}};
    if (kind == PROF_KIND_REGION) {
        row.totals.name = prof_site_by_id(table->names, id)->name;
        row.totals.category = prof_site_by_id(table->names, id)->category;
        row.totals.path = number;
        row.totals.parent_path = parent;
    }
    if (!prof_keyed_obtain(&table->rows, key, sizeof row))
        return 0;
    *row_at(table, number) = row;
    return number;
}

size_t prof_summary_add_spans(struct prof_summary_table *table, const struct prof_span *spans,
                              size_t count, const struct prof_open_region *stack)
{
    /* enclosing[d] is the path around a region at depth d. Backwards, parents come first. */
    uint32_t enclosing[PROF_SUMMARY_DEPTH + 1] = {0};
    for (uint32_t depth = 0; depth < spans[count - 1].depth && depth < PROF_SUMMARY_DEPTH; depth++)
        enclosing[depth + 1] = stack[depth].site ? find_row(table, PROF_KIND_REGION,
                                                            enclosing[depth], stack[depth].site)
                                                 : enclosing[depth];

    size_t lost = 0;
    while (count--) {
        const struct prof_span *span = &spans[count];
        uint32_t number;
        if (span->depth < PROF_SUMMARY_DEPTH)
            number = enclosing[span->depth + 1] =
                find_row(table, PROF_KIND_REGION, enclosing[span->depth], span->site);
        else
            number = find_row(table, PROF_KIND_REGION, 0, PROF_OVERFLOW_ID);
        lost += !count_duration(table, number, span->end_ns - span->start_ns);
    }
    return lost;
}

static void count_value(prof_summary *totals, double value)
{
    if (isnan(value)) {
        totals->nan_count++;
        return;
    }
    bool is_first = totals->count - totals->nan_count == 1;
    if (is_first || value < totals->value_min)
        totals->value_min = value;
    if (is_first || value > totals->value_max)
        totals->value_max = value;
    totals->value_sum += value;
}

/* For the kinds that are added up by what they do, not by a name. */
static const char *operation_name(const prof_record *record)
{
    static const char *const directions[] = {"unknown",          "host to device", "device to host",
                                             "device to device", "host to host",   "fill"};
    if (record->kind == PROF_KIND_COPY) {
        uint32_t direction = ((const prof_copy *)record)->direction;
        return directions[direction <= PROF_COPY_FILL ? direction : PROF_COPY_UNKNOWN];
    }
    if (record->kind != PROF_KIND_ALLOCATION)
        return NULL;
    const prof_allocation *allocation = (const prof_allocation *)record;
    if (allocation->operation == PROF_ALLOCATION_FREE)
        return "free";
    return allocation->name ? NULL : "allocate";
}

size_t prof_summary_add_event(struct prof_summary_table *table, const prof_record *record,
                              const struct prof_open_region *stack)
{
    if (record->kind == PROF_KIND_REGION) {
        const prof_region *region = (const prof_region *)record;
        struct prof_span span = {region->start_ns, region->end_ns, region->site, region->depth};
        return prof_summary_add_spans(table, &span, 1, stack);
    }
    const prof_schema *schema = prof_local_kind_schema(record->kind);
    const prof_field *name = prof_schema_field(schema, "name");
    const prof_field *value = prof_schema_field(schema, "value");
    const prof_field *bytes = prof_schema_field(schema, "bytes");
    bool altered = false;
    const char *label = prof_names_add(table->names, operation_name(record), &altered);
    if (!label && name)
        label = prof_field_string(record, name);
    uint32_t number = find_row(table, record->kind, 0, prof_name_id(label));
    uint64_t start_ns;
    uint64_t end_ns;
    prof_record_times(record, &start_ns, &end_ns);
    if (!count_duration(table, number, end_ns - start_ns))
        return 1;

    prof_summary *totals = &row_at(table, number)->totals;
    if (totals->count == 1)
        totals->category = prof_record_category(record);
    if (value) {
        double number_value;
        memcpy(&number_value, (const char *)record + value->offset, sizeof number_value);
        count_value(totals, number_value);
    } else if (bytes) {
        count_value(totals, (double)prof_field_integer(record, bytes));
    }
    return 0;
}

void prof_summary_add_loss(struct prof_summary_table *table, uint32_t kind, uint32_t cause,
                           uint64_t count)
{
    prof_losses_add(&table->losses, 0, kind, cause, count);
    table->changed |= count > 0;
}

struct prof_frame *prof_summary_snapshot(struct prof_summary_table *table)
{
    struct prof_chunk chunk = {0};
    struct prof_bytes pairs = {0};
    for (uint32_t number = 1; number <= row_count(table); number++) {
        const struct row *row = row_at(table, number);
        pairs.size = 0;
        for (uint32_t i = 0; i < row->bucket_count; i++) {
            uint64_t pair[2] = {middle_of(row->first_bucket + i), row->buckets[i]};
            prof_bytes_put(&pairs, pair, pair[1] ? sizeof pair : 0);
        }
        prof_summary record = row->totals;
        record.histogram = (const void *)pairs.data;
        record.histogram_length = pairs.size / sizeof(uint64_t);
        prof_chunk_add_record(&chunk, &record.header);
    }
    for (size_t i = 0; i < table->losses.count; i++) {
        prof_loss loss = prof_losses_record(&table->losses, i);
        prof_chunk_add_record(&chunk, &loss.header);
    }
    struct prof_frame *frame =
        pairs.failed ? NULL : prof_chunk_seal(&chunk, PROF_FRAME_SUMMARY, (struct prof_input){0});
    prof_chunk_release(&chunk);
    prof_bytes_free(&pairs);
    table->changed = !frame;
    return frame;
}

void prof_summary_free(struct prof_summary_table *table)
{
    for (uint32_t number = 1; number <= row_count(table); number++)
        free(row_at(table, number)->buckets);
    prof_keyed_free(&table->rows);
}
