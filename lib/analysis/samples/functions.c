#include "analysis/samples/functions.h"

#include "base/arithmetic.h"

#include <errno.h>

#define SIZE_OF_SUMS offsetof(struct prof_sample_counts, latest_sample)
#define NO_LINE UINT32_MAX

/* A stretch of prof_functions.frame_lines: the inlined functions, and last the real one. */
struct frame {
    uint32_t first;
    uint32_t count;
};

struct sample {
    uint64_t number; /* from 1 */
    uint64_t period_ns;
    uint32_t region;
};

static int add_location(struct prof_functions *functions, struct prof_strings *strings,
                        const struct prof_location *location)
{
    struct prof_function_key function_key = {0};
    struct prof_source_line_key line_key = {.line = location->line};
    if (prof_strings_keep(strings, location->function, &function_key.name) ||
        prof_strings_keep(strings, location->module, &function_key.module) ||
        prof_strings_keep(strings, location->origin, &function_key.origin) ||
        prof_strings_keep(strings, location->file, &line_key.file))
        return -ENOMEM;
    struct prof_function *function = prof_keyed_match(&functions->functions, &function_key,
                                                      sizeof function_key, sizeof *function);
    if (!function)
        return -ENOMEM;
    function->is_out_of_line |= !location->is_inlined;

    line_key.function = (uint32_t)(function - prof_function_at(functions, 0));
    const struct prof_source_line *line =
        prof_keyed_match(&functions->lines, &line_key, sizeof line_key, sizeof *line);
    uint32_t *index = line ? prof_list_append(&functions->frame_lines, sizeof *index) : NULL;
    if (!index)
        return -ENOMEM;
    *index = (uint32_t)(line - prof_source_line_at(functions, 0));
    if (!function->counts.total)
        function->hottest_line = *index;
    return 0;
}

/* NULL without memory. */
static const struct frame *resolve(struct prof_functions *functions, struct prof_strings *strings,
                                   uint32_t part, uint64_t address)
{
    struct frame *frame = prof_keyed_obtain(&functions->frames, address, sizeof *frame);
    if (!frame || frame->count)
        return frame;
    const struct prof_location *locations = NULL;
    int count = prof_symbols_resolve(functions->symbols, part, address, &locations);
    frame->first = functions->frame_lines.count;
    for (int i = 0; i < count; i++) {
        if (add_location(functions, strings, &locations[i]))
            return NULL;
    }
    frame->count = functions->frame_lines.count - frame->first;
    return frame->count ? frame : NULL;
}

static void count_sample(struct prof_sample_counts *counts, const struct sample *sample,
                         bool innermost)
{
    if (innermost) {
        counts->self++;
        prof_capped_add(&counts->self_ns, sample->period_ns);
    }
    if (counts->latest_sample != sample->number) {
        counts->latest_sample = sample->number;
        counts->total++;
        prof_capped_add(&counts->total_ns, sample->period_ns);
    }
}

static bool is_hotter(const struct prof_source_line *line, const struct prof_source_line *other)
{
    if (line->counts.self != other->counts.self)
        return line->counts.self > other->counts.self;
    if (line->counts.total != other->counts.total)
        return line->counts.total > other->counts.total;
    if (line->key.line != other->key.line)
        return line->key.line < other->key.line;
    return line->key.file && (!other->key.file || strcmp(line->key.file, other->key.file) < 0);
}

/* NULL without memory. */
static struct prof_sample_counts *counts_in_region(struct prof_functions *functions,
                                                   uint32_t region, uint32_t function)
{
    struct prof_region_function *row =
        prof_keyed_obtain(&functions->in_regions, prof_pair(region, function), sizeof *row);
    if (!row)
        return NULL;
    row->region = region;
    row->function = function;
    return &row->counts;
}

static int count_line(struct prof_functions *functions, uint32_t index, const struct sample *sample,
                      bool innermost)
{
    struct prof_source_line *line = prof_source_line_at(functions, index);
    struct prof_function *function = prof_function_at(functions, line->key.function);
    count_sample(&line->counts, sample, innermost);
    count_sample(&function->counts, sample, innermost);
    if (is_hotter(line, prof_source_line_at(functions, function->hottest_line)))
        function->hottest_line = index;
    if (!sample->region)
        return 0;

    struct prof_sample_counts *in_region =
        counts_in_region(functions, sample->region, line->key.function);
    if (!in_region)
        return -ENOMEM;
    count_sample(in_region, sample, innermost);
    return 0;
}

static int count_frame(struct prof_functions *functions, const struct frame *frame,
                       const struct sample *sample, bool innermost)
{
    const uint32_t *lines = (const uint32_t *)functions->frame_lines.items + frame->first;
    uint32_t running = prof_source_line_at(functions, lines[0])->key.function;
    uint32_t real = prof_source_line_at(functions, lines[frame->count - 1])->key.function;
    if (innermost && real != running)
        prof_function_at(functions, real)->inlined_samples++;

    int err = 0;
    for (uint32_t i = 0; i < frame->count && !err; i++)
        err = count_line(functions, lines[i], sample, innermost && i == 0);
    return err;
}

int prof_functions_add_sample(struct prof_functions *functions, struct prof_strings *strings,
                              uint32_t part, const prof_cpu_sample *record)
{
    struct sample sample = {.number = ++functions->samples, .period_ns = record->period_ns};
    functions->truncated_samples += record->truncated != 0;
    if (prof_strings_number(strings, record->region, &sample.region))
        return -ENOMEM;
    uint64_t *in_region =
        prof_keyed_obtain(&functions->region_samples, sample.region, sizeof *in_region);
    if (!in_region)
        return -ENOMEM;
    ++*in_region;

    /* A sample without a stack still counts, at an address that has no name. */
    for (uint64_t i = 0; i < prof_greater(record->frame_count, 1); i++) {
        uint64_t address = record->frame_count ? record->frames[i] : 0;
        const struct frame *frame = resolve(functions, strings, part, address);
        if (!frame || count_frame(functions, frame, &sample, i == 0))
            return -ENOMEM;
    }
    return 0;
}

void prof_functions_finish_part(struct prof_functions *functions)
{
    prof_keyed_free(&functions->frames);
    prof_list_free(&functions->frame_lines);
}

uint64_t prof_functions_in_region(const struct prof_functions *functions, uint32_t region)
{
    const uint64_t *samples = prof_keyed_find(&functions->region_samples, region, sizeof *samples);
    return samples ? *samples : 0;
}

static const struct prof_packed_type function_type = {
    sizeof(struct prof_function), .texts = {PROF_PACKED(struct prof_function, key.name),
                                            PROF_PACKED(struct prof_function, key.module),
                                            PROF_PACKED(struct prof_function, key.origin)}};
static const struct prof_packed_type line_type = {
    sizeof(struct prof_source_line), .texts = {PROF_PACKED(struct prof_source_line, key.file)}};
static const struct prof_packed_type in_region_type = {
    sizeof(struct prof_region_function), .name = PROF_PACKED(struct prof_region_function, region)};

void prof_functions_pack(const struct prof_functions *functions, const struct prof_strings *strings,
                         struct prof_bytes *bytes)
{
    prof_pack_items(bytes, strings, &function_type, &functions->functions.list);
    prof_pack_items(bytes, strings, &line_type, &functions->lines.list);
    prof_pack_items(bytes, strings, &in_region_type, &functions->in_regions.list);
    prof_bytes_put_varint(bytes, functions->samples);
    prof_bytes_put_varint(bytes, functions->truncated_samples);
    for (size_t i = 0; functions->symbols && prof_symbols_problem(functions->symbols, i); i++)
        prof_pack_text(bytes, prof_symbols_problem(functions->symbols, i));
    prof_pack_text(bytes, NULL);
}

/* `indices` gets the function's index here. */
static bool merge_function(struct prof_functions *functions, const struct prof_function *other,
                           struct prof_list *indices)
{
    struct prof_function *function =
        prof_keyed_match(&functions->functions, &other->key, sizeof other->key, sizeof *function);
    if (!function)
        return false;
    if (!function->counts.total)
        function->hottest_line = NO_LINE;
    prof_add_sums(&function->counts, &other->counts, SIZE_OF_SUMS);
    function->inlined_samples += other->inlined_samples;
    function->is_out_of_line |= other->is_out_of_line;
    const uint32_t index = (uint32_t)(function - prof_function_at(functions, 0));
    return prof_list_push(indices, &index, sizeof index);
}

static bool translate(const struct prof_list *indices, uint32_t *function)
{
    if (*function >= indices->count)
        return false;
    *function = ((const uint32_t *)indices->items)[*function];
    return true;
}

static bool merge_line(struct prof_functions *functions, const struct prof_source_line *other)
{
    struct prof_source_line *line =
        prof_keyed_match(&functions->lines, &other->key, sizeof other->key, sizeof *line);
    if (!line)
        return false;
    prof_add_sums(&line->counts, &other->counts, SIZE_OF_SUMS);
    uint32_t *hottest = &prof_function_at(functions, line->key.function)->hottest_line;
    if (*hottest == NO_LINE || is_hotter(line, prof_source_line_at(functions, *hottest)))
        *hottest = (uint32_t)(line - prof_source_line_at(functions, 0));
    return true;
}

/* Each sample is the self of one function, so those add up to the region's samples. */
static bool merge_in_region(struct prof_functions *functions,
                            const struct prof_region_function *other)
{
    struct prof_sample_counts *counts = counts_in_region(functions, other->region, other->function);
    uint64_t *samples =
        prof_keyed_obtain(&functions->region_samples, other->region, sizeof *samples);
    if (!counts || !samples)
        return false;
    prof_add_sums(counts, &other->counts, SIZE_OF_SUMS);
    *samples += other->counts.self;
    return true;
}

void prof_functions_absorb(struct prof_functions *functions, struct prof_unpacking *from)
{
    struct prof_list indices = {0};
    for (struct prof_function other; prof_unpack_item(from, &function_type, &other);)
        prof_unpack_check(from, merge_function(functions, &other, &indices));
    for (struct prof_source_line other; prof_unpack_item(from, &line_type, &other);)
        prof_unpack_check(from, translate(&indices, &other.key.function) &&
                                    merge_line(functions, &other));
    for (struct prof_region_function other; prof_unpack_item(from, &in_region_type, &other);)
        prof_unpack_check(from, translate(&indices, &other.function) &&
                                    merge_in_region(functions, &other));
    prof_list_free(&indices);
    functions->samples += prof_unpack_number(from);
    functions->truncated_samples += prof_unpack_number(from);
    for (const char *problem; (problem = prof_unpack_text(from));)
        prof_unpack_check(from, functions->symbols &&
                                    !prof_symbols_add_problem(functions->symbols, problem));
}

void prof_functions_free(struct prof_functions *functions)
{
    prof_functions_finish_part(functions);
    prof_keyed_free(&functions->functions);
    prof_keyed_free(&functions->lines);
    prof_keyed_free(&functions->in_regions);
    prof_keyed_free(&functions->region_samples);
    *functions = (struct prof_functions){.symbols = functions->symbols};
}
