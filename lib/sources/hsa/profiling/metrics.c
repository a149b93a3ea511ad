#include "sources/hsa/profiling/metrics.h"

#include "base/arithmetic.h"
#include "base/text.h"

#include <stdio.h>
#include <strings.h>

#define SEPARATORS ",; \t\r\n\"'"
#define LONGEST_NAME 127

/* A term is left out on a family that lacks its event. */
struct formula_term {
    double weight;
    const char *event;
    bool is_gfx942_only;
};

/* Both families spell the L2 cache's events in their own way. A request is for 64 bytes unless it
 * is counted again as one for 32 or, on gfx942, for 128. */
#define READ_BYTES(scale)                                                                      \
    {                                                                                          \
        {64 * (scale), .event = "TCC_EA_RDREQ"}, {-32 * (scale), .event = "TCC_EA_RDREQ_32B"}, \
            {64 * (scale), .event = "TCC_EA0_RDREQ"},                                          \
            {-32 * (scale), .event = "TCC_EA0_RDREQ_32B"}, {64 * (scale), "TCC_BUBBLE", true}, \
    }
#define WRITTEN_BYTES(scale)                                                                  \
    {                                                                                         \
        {32 * (scale), .event = "TCC_EA_WRREQ"}, {32 * (scale), .event = "TCC_EA_WRREQ_64B"}, \
            {32 * (scale), .event = "TCC_EA0_WRREQ"},                                         \
            {32 * (scale), .event = "TCC_EA0_WRREQ_64B"},                                     \
    }

/* A vector instruction counts for all 64 lanes, and matrix operations come in units of 512. */
#define FLOPS(type)                                                                            \
    {64, .event = "SQ_INSTS_VALU_ADD_" type}, {64, .event = "SQ_INSTS_VALU_MUL_" type},        \
        {64, .event = "SQ_INSTS_VALU_TRANS_" type}, {128, .event = "SQ_INSTS_VALU_FMA_" type}, \
    {                                                                                          \
        512, .event = "SQ_INSTS_VALU_MFMA_MOPS_" type                                          \
    }

/* A name may have a row for each family. One with `parts` stands for those other names, since
 * their events never fit the hardware together. */
static const struct formula {
    const char *name;
    const char *unit;
    const char *description;
    struct formula_term terms[PROF_HSA_MAX_TERMS];
    const char *parts;
    bool is_gfx90a_only;
    bool takes_largest;
} formulas[] = {
    {"cycles", "cycles", "Cycles in which the GPU was busy",
     .terms = {{1, .event = "GRBM_GUI_ACTIVE"}}, .takes_largest = true},
    {"instructions", "instructions", "Instructions that waves issued",
     .terms = {{1, .event = "SQ_INSTS"}}},
    {"waves", "waves", "Waves that were launched", .terms = {{1, .event = "SQ_WAVES"}}},
    {"dram-bytes", "bytes", "Bytes that the L2 cache read from and wrote to memory",
     .terms = {{64, .event = "TCC_EA_RDREQ"},
               {-32, .event = "TCC_EA_RDREQ_32B"},
               {32, .event = "TCC_EA_WRREQ"},
               {32, .event = "TCC_EA_WRREQ_64B"}},
     .is_gfx90a_only = true},
    {"dram-bytes", "bytes", "Stands for dram-read-bytes and dram-write-bytes",
     .parts = "dram-read-bytes dram-write-bytes"},
    {"dram-read-bytes", "bytes", "Bytes that the L2 cache read from memory",
     .terms = READ_BYTES(1)},
    {"dram-write-bytes", "bytes", "Bytes that the L2 cache wrote to memory",
     .terms = WRITTEN_BYTES(1)},
    {"flops", "operations", "Stands for flops-fp64, flops-fp32 and flops-fp16",
     .parts = "flops-fp64 flops-fp32 flops-fp16"},
    {"flops-fp64", "operations", "Floating-point operations of 64 bits, in vector and matrix units",
     .terms = {FLOPS("F64")}},
    {"flops-fp32", "operations", "Floating-point operations of 32 bits, in vector and matrix units",
     .terms = {FLOPS("F32")}},
    {"flops-fp16", "operations",
     "Floating-point operations of 16 bits, in vector and matrix units, with bfloat16",
     .terms = {FLOPS("F16"), {512, .event = "SQ_INSTS_VALU_MFMA_MOPS_BF16"}}},
    {"FETCH_SIZE", "KiB", "AMD's name for dram-read-bytes, in KiB",
     .terms = READ_BYTES(1.0 / 1024)},
    {"WRITE_SIZE", "KiB", "AMD's name for dram-write-bytes, in KiB",
     .terms = WRITTEN_BYTES(1.0 / 1024)},
};

/* NULL for a row that is not this family's. */
static const struct formula *formula_at(size_t index, enum prof_hsa_family family)
{
    const bool is_alternative = index && formulas[index - 1].is_gfx90a_only;
    const bool applies =
        family == PROF_HSA_GFX90A ? !is_alternative : !formulas[index].is_gfx90a_only;
    return applies ? &formulas[index] : NULL;
}

static bool find_event(const char *name, enum prof_hsa_family family,
                       struct prof_hsa_metric *metric)
{
    for (size_t index = 0; index < PROF_HSA_BLOCK_COUNT; index++) {
        const struct prof_hsa_block *block = &prof_hsa_blocks[index];
        for (size_t i = 0; i < block->event_count; i++) {
            const struct prof_hsa_event *event = &block->events[i];
            if (event->numbers[family] == PROF_HSA_NO_EVENT || !prof_same_word(event->name, name))
                continue;
            *metric = (struct prof_hsa_metric){
                event->name, "events", block->description, .term_count = 1,
                .terms = {{(uint16_t)index, (uint16_t)event->numbers[family], 1}}};
            return true;
        }
    }
    return false;
}

static struct prof_hsa_metric metric_of(const struct formula *formula, enum prof_hsa_family family)
{
    struct prof_hsa_metric metric = {formula->name, formula->unit, formula->description,
                                     .takes_largest = formula->takes_largest};
    for (size_t i = 0; i < PROF_HSA_MAX_TERMS && formula->terms[i].event; i++) {
        const struct formula_term *term = &formula->terms[i];
        struct prof_hsa_metric event;
        if ((term->is_gfx942_only && family != PROF_HSA_GFX942) ||
            !find_event(term->event, family, &event))
            continue;
        event.terms[0].weight = term->weight;
        metric.terms[metric.term_count++] = event.terms[0];
    }
    return metric;
}

void prof_hsa_metrics_list(enum prof_hsa_family family, prof_counter_spec common,
                           prof_counter_visitor *visit, void *user)
{
    for (size_t i = 0; i < PROF_LENGTH_OF(formulas); i++) {
        common.name = formulas[i].name;
        common.unit = formulas[i].unit;
        common.description = formulas[i].description;
        if (formula_at(i, family))
            visit(&common, user);
    }
    common.unit = "events";
    for (size_t index = 0; index < PROF_HSA_BLOCK_COUNT && !common.reason; index++) {
        const struct prof_hsa_block *block = &prof_hsa_blocks[index];
        common.description = block->description;
        for (size_t i = 0; i < block->event_count; i++) {
            common.name = block->events[i].name;
            if (block->events[i].numbers[family] != PROF_HSA_NO_EVENT)
                visit(&common, user);
        }
    }
}

bool prof_hsa_metrics_judge(const struct prof_hsa_agent *gpu, struct prof_source_status *status)
{
    if (prof_hsa_family_of(gpu->architecture) != PROF_HSA_FAMILY_COUNT)
        return true;
    prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, NULL,
                           "use an MI200 (gfx90a) or MI300 (gfx942)");
    snprintf(status->reason, sizeof status->reason, "prof does not know the counters of %s",
             gpu->architecture);
    return false;
}

struct parsing {
    const char *setting;
    const struct prof_hsa_agent *gpu;
    struct prof_hsa_metrics *metrics;
    struct prof_source_status *status;
    char name[LONGEST_NAME + 1];
    const char *nearest;
    size_t nearest_distance;
};

static void offer_as_nearest(const prof_counter_spec *known, void *data)
{
    struct parsing *parsing = data;
    const size_t distance = prof_word_distance(parsing->name, known->name);
    if (!parsing->nearest || distance < parsing->nearest_distance) {
        parsing->nearest = known->name;
        parsing->nearest_distance = distance;
    }
}

static bool refuse_name(struct parsing *parsing, enum prof_hsa_family family)
{
    struct prof_source_status *status = parsing->status;
    prof_hsa_metrics_list(family, (prof_counter_spec){0}, offer_as_nearest, parsing);
    status->state = PROF_SOURCE_UNAVAILABLE;
    snprintf(status->reason, sizeof status->reason, "%s names \"%s\", which %s does not have",
             parsing->setting, parsing->name, parsing->gpu->architecture);
    snprintf(status->remedy, sizeof status->remedy,
             "the nearest name is %s, and prof counters lists them all", parsing->nearest);
    return false;
}

static bool add_metric(struct parsing *parsing, const struct prof_hsa_metric *metric)
{
    struct prof_hsa_metrics *metrics = parsing->metrics;
    for (size_t i = 0; i < metrics->count; i++)
        if (metrics->at[i].name == metric->name)
            return true;
    if (metrics->count < PROF_HSA_MAX_METRICS) {
        metrics->at[metrics->count++] = *metric;
        return true;
    }
    prof_source_status_set(parsing->status, PROF_SOURCE_UNAVAILABLE, NULL, "name fewer");
    snprintf(parsing->status->reason, sizeof parsing->status->reason, "%s has more than %d names",
             parsing->setting, PROF_HSA_MAX_METRICS);
    return false;
}

/* Gives the names that this one stands for, "" if it has been added, or NULL after a failure. */
static const char *add_name(struct parsing *parsing)
{
    const enum prof_hsa_family family = prof_hsa_family_of(parsing->gpu->architecture);
    struct prof_hsa_metric metric;
    for (size_t i = 0; i < PROF_LENGTH_OF(formulas); i++) {
        const struct formula *formula = formula_at(i, family);
        if (!formula || !prof_same_word(formula->name, parsing->name))
            continue;
        if (formula->parts)
            return formula->parts;
        metric = metric_of(formula, family);
        return add_metric(parsing, &metric) ? "" : NULL;
    }
    /* AMD's tools have this ending for the sum over all instances, which is what prof records. */
    char event[sizeof parsing->name];
    char *ending = strrchr(memcpy(event, parsing->name, sizeof event), '_');
    if (ending && strcasecmp(ending, "_sum") == 0)
        *ending = '\0';
    const bool is_added = find_event(event, family, &metric) ? add_metric(parsing, &metric)
                                                             : refuse_name(parsing, family);
    return is_added ? "" : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): the parts of a name have none of their own */
static bool add_names(struct parsing *parsing, const char *text)
{
    for (text += strspn(text, SEPARATORS); *text; text += strspn(text, SEPARATORS)) {
        const size_t length = strcspn(text, SEPARATORS);
        snprintf(parsing->name, sizeof parsing->name, "%.*s", (int)length, text);
        const char *parts = add_name(parsing);
        if (!parts || !add_names(parsing, parts))
            return false;
        text += length;
    }
    return true;
}

bool prof_hsa_metrics_parse(const char *setting, const char *text, const struct prof_hsa_agent *gpu,
                            struct prof_hsa_metrics *metrics, struct prof_source_status *status)
{
    struct parsing parsing = {setting, gpu, metrics, .status = status};
    metrics->count = 0;
    if (!prof_hsa_metrics_judge(gpu, status) || !add_names(&parsing, text))
        return false;
    if (metrics->count)
        return true;
    prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, NULL, "prof counters lists them");
    snprintf(status->reason, sizeof status->reason, "%s names no counter", setting);
    return false;
}
