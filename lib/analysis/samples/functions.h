/* CPU samples, by function, by source line, and by function within a region. Texts come from the
 * string pool. Calls that can fail return 0 or -ENOMEM. */
#ifndef PROF_ANALYSIS_SAMPLES_FUNCTIONS_H
#define PROF_ANALYSIS_SAMPLES_FUNCTIONS_H

#include "analysis/profile/packing.h"
#include "symbols/symbols.h"

struct prof_sample_counts {
    uint64_t self;  /**< samples in which it was innermost */
    uint64_t total; /**< samples with it anywhere on the stack */
    uint64_t self_ns;
    uint64_t total_ns;
    uint64_t latest_sample; /**< keeps recursion from counting twice */
};

struct prof_function {
    struct prof_function_key {
        const char *name;
        const char *module;
        const char *origin; /**< see struct prof_location */
    } key;
    struct prof_sample_counts counts;
    uint64_t inlined_samples; /**< those in the code of other functions that it has inlined */
    bool is_out_of_line;      /**< somewhere it was not inlined */
    uint32_t hottest_line;    /**< an index in `lines` */
};

struct prof_source_line {
    struct prof_source_line_key {
        const char *file; /**< may be NULL */
        uint32_t line;
        uint32_t function;
    } key;
    struct prof_sample_counts counts;
};

struct prof_region_function {
    uint32_t region; /**< the number of its name */
    uint32_t function;
    struct prof_sample_counts counts;
};

/** Set `symbols`, and the rest to zero. Functions are named by their index. */
struct prof_functions {
    struct prof_symbols *symbols; /**< the run's */
    struct prof_keyed_list functions;
    struct prof_keyed_list lines;
    struct prof_keyed_list in_regions;
    struct prof_keyed_list region_samples; /**< counts, by the number of the region's name */
    uint64_t samples;
    uint64_t truncated_samples;

    /* What the frames of the present part have been resolved to. */
    struct prof_keyed_list frames;
    struct prof_list frame_lines;
};

int prof_functions_add_sample(struct prof_functions *functions, struct prof_strings *strings,
                              uint32_t part, const prof_cpu_sample *record);

/** Parts must come one after another, with this call after each. */
void prof_functions_finish_part(struct prof_functions *functions);

uint64_t prof_functions_in_region(const struct prof_functions *functions, uint32_t region);

static inline struct prof_function *prof_function_at(const struct prof_functions *functions,
                                                     uint32_t index)
{
    return (struct prof_function *)functions->functions.list.items + index;
}

static inline struct prof_source_line *prof_source_line_at(const struct prof_functions *functions,
                                                           uint32_t index)
{
    return (struct prof_source_line *)functions->lines.list.items + index;
}

/** With the problems of its symbols, if it has those. */
void prof_functions_pack(const struct prof_functions *functions, const struct prof_strings *strings,
                         struct prof_bytes *bytes);
void prof_functions_absorb(struct prof_functions *functions, struct prof_unpacking *from);

void prof_functions_free(struct prof_functions *functions);

#endif
