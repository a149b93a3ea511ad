#include "analysis/samples/functions.h"

#include "base/arithmetic.h"

#include <errno.h>

#define SIZE_OF_SUMS offsetof(struct prof_sample_counts, latest_sample)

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

static void pack_function(const struct prof_functions *functions, uint32_t index,
                          struct prof_bytes *bytes)
{
    prof_pack_text(bytes, prof_function_at(functions, index)->key.name);
    prof_pack_text(bytes, prof_function_at(functions, index)->key.module);
    prof_pack_text(bytes, prof_function_at(functions, index)->key.origin);
}

static bool unpack_function(struct prof_functions *functions, struct prof_unpacking *from,
                            uint32_t *index)
{
    struct prof_function_key key;
    key.name = prof_unpack_text(from);
    key.module = prof_unpack_text(from);
    key.origin = prof_unpack_text(from);
    const struct prof_function *function =
        prof_keyed_match(&functions->functions, &key, sizeof key, sizeof *function);
    if (!prof_unpack_check(from, function))
        return false;
    *index = (uint32_t)(function - prof_function_at(functions, 0));
    return true;
}

static void pack_lines(const struct prof_functions *functions, struct prof_bytes *bytes)
{
    prof_bytes_put_varint(bytes, functions->lines.list.count);
    for (uint32_t i = 0; i < functions->lines.list.count; i++) {
        const struct prof_source_line *line = prof_source_line_at(functions, i);
        pack_function(functions, line->key.function, bytes);
        prof_pack_text(bytes, line->key.file);
        prof_bytes_put_varint(bytes, line->key.line);
        prof_pack_sums(bytes, &line->counts, SIZE_OF_SUMS);
    }
}

static void absorb_lines(struct prof_functions *functions, struct prof_unpacking *from)
{
    for (uint64_t left = prof_unpack_number(from); prof_unpack_more(from, &left);) {
        const uint32_t known_functions = functions->functions.list.count;
        struct prof_source_line_key key;
        if (!unpack_function(functions, from, &key.function))
            return;
        key.file = prof_unpack_text(from);
        key.line = prof_unpack_u32(from);
        struct prof_source_line *line =
            prof_keyed_match(&functions->lines, &key, sizeof key, sizeof *line);
        if (!prof_unpack_check(from, line))
            return;
        prof_absorb_sums(from, &line->counts, SIZE_OF_SUMS);
        struct prof_function *function = prof_function_at(functions, key.function);
        if (key.function == known_functions ||
            is_hotter(line, prof_source_line_at(functions, function->hottest_line)))
            function->hottest_line = (uint32_t)(line - prof_source_line_at(functions, 0));
    }
}

static void pack_regions(const struct prof_functions *functions, const struct prof_strings *strings,
                         struct prof_bytes *bytes)
{
    const struct prof_region_function *rows = functions->in_regions.list.items;
    prof_bytes_put_varint(bytes, functions->in_regions.list.count);
    for (uint32_t i = 0; i < functions->in_regions.list.count; i++) {
        pack_function(functions, rows[i].function, bytes);
        prof_pack_text(bytes, prof_strings_text(strings, rows[i].region));
        prof_pack_sums(bytes, &rows[i].counts, SIZE_OF_SUMS);
    }

    const uint64_t *samples = functions->region_samples.list.items;
    const uint64_t *regions = functions->region_samples.keys.items;
    prof_bytes_put_varint(bytes, functions->region_samples.list.count);
    for (uint32_t i = 0; i < functions->region_samples.list.count; i++) {
        prof_pack_text(bytes, prof_strings_text(strings, (uint32_t)regions[i]));
        prof_bytes_put_varint(bytes, samples[i]);
    }
}

static void absorb_regions(struct prof_functions *functions, struct prof_unpacking *from)
{
    for (uint64_t left = prof_unpack_number(from); prof_unpack_more(from, &left);) {
        uint32_t function = 0;
        if (!unpack_function(functions, from, &function))
            return;
        struct prof_sample_counts *counts =
            counts_in_region(functions, prof_unpack_name(from), function);
        if (prof_unpack_check(from, counts))
            prof_absorb_sums(from, counts, SIZE_OF_SUMS);
    }
    for (uint64_t left = prof_unpack_number(from); prof_unpack_more(from, &left);) {
        uint64_t *samples =
            prof_keyed_obtain(&functions->region_samples, prof_unpack_name(from), sizeof *samples);
        if (prof_unpack_check(from, samples))
            *samples += prof_unpack_number(from);
    }
}

void prof_functions_pack(const struct prof_functions *functions, const struct prof_strings *strings,
                         struct prof_bytes *bytes)
{
    pack_lines(functions, bytes);
    prof_bytes_put_varint(bytes, functions->functions.list.count);
    for (uint32_t i = 0; i < functions->functions.list.count; i++) {
        const struct prof_function *function = prof_function_at(functions, i);
        pack_function(functions, i, bytes);
        prof_pack_sums(bytes, &function->counts, SIZE_OF_SUMS);
        prof_bytes_put_varint(bytes, function->inlined_samples);
        prof_bytes_put_varint(bytes, function->is_out_of_line);
    }
    pack_regions(functions, strings, bytes);
    prof_bytes_put_varint(bytes, functions->samples);
    prof_bytes_put_varint(bytes, functions->truncated_samples);
    for (size_t i = 0; functions->symbols && prof_symbols_problem(functions->symbols, i); i++)
        prof_pack_text(bytes, prof_symbols_problem(functions->symbols, i));
    prof_pack_text(bytes, NULL);
}

void prof_functions_absorb(struct prof_functions *functions, struct prof_unpacking *from)
{
    absorb_lines(functions, from);
    for (uint64_t left = prof_unpack_number(from); prof_unpack_more(from, &left);) {
        uint32_t index = 0;
        if (!unpack_function(functions, from, &index))
            return;
        struct prof_function *function = prof_function_at(functions, index);
        prof_absorb_sums(from, &function->counts, SIZE_OF_SUMS);
        function->inlined_samples += prof_unpack_number(from);
        function->is_out_of_line |= prof_unpack_number(from) != 0;
    }
    absorb_regions(functions, from);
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
