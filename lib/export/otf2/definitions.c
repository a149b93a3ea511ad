#include "export/otf2/definitions.h"

#include "export/otf2/roles.h"

struct attribute {
    const char *key;
    uint32_t repeats;
    uint32_t type;
};

struct source {
    const char *file;
    uint64_t line;
};

struct context {
    struct context_key {
        struct prof_otf2_frame frame;
        OTF2_CallingContextRef parent;
    } key;
    uint32_t depth;
};

struct category {
    const char *name;
    struct prof_list regions;
};

#define IS_NEW(archive, list, key, reference) \
    prof_otf2_is_new((archive), (list), (key), sizeof *(key), sizeof *(key), (reference))

void prof_otf2_use_paradigm(struct prof_otf2_definitions *definitions, OTF2_Paradigm paradigm)
{
    static const struct {
        const char *name;
        OTF2_ParadigmClass parallelism;
    } paradigms[] = {
        [OTF2_PARADIGM_MPI] = {"MPI", OTF2_PARADIGM_CLASS_PROCESS},
        [OTF2_PARADIGM_OPENMP] = {"OpenMP", OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN},
        [OTF2_PARADIGM_PTHREAD] = {"Pthread", OTF2_PARADIGM_CLASS_THREAD_CREATE_WAIT},
        [OTF2_PARADIGM_CUDA] = {"CUDA", OTF2_PARADIGM_CLASS_ACCELERATOR},
        [OTF2_PARADIGM_HIP] = {"HIP", OTF2_PARADIGM_CLASS_ACCELERATOR},
        [OTF2_PARADIGM_HARDWARE] = {"GPU", OTF2_PARADIGM_CLASS_ACCELERATOR},
        [OTF2_PARADIGM_KOKKOS] = {"Kokkos", OTF2_PARADIGM_CLASS_ACCELERATOR},
    };
    if (paradigm >= sizeof paradigms / sizeof *paradigms || !paradigms[paradigm].name ||
        definitions->paradigms >> paradigm & 1)
        return;
    definitions->paradigms |= UINT64_C(1) << paradigm;
    struct prof_otf2_archive *archive = definitions->archive;
    const OTF2_StringRef name = prof_otf2_string(archive, paradigms[paradigm].name);
    PROF_OTF2_CALL(archive, OTF2_GlobalDefWriter_WriteParadigm(archive->definitions, paradigm, name,
                                                               paradigms[paradigm].parallelism));
}

static OTF2_RegionRole role_of(const struct prof_otf2_region *region, OTF2_Paradigm paradigm)
{
    if (region->kind == PROF_KIND_COPY)
        return OTF2_REGION_ROLE_DATA_TRANSFER;
    if (region->kind == PROF_KIND_THREAD_CREATE)
        return OTF2_REGION_ROLE_THREAD_CREATE;
    if (region->kind == PROF_KIND_ALLOCATION)
        return strcmp(region->name, "free") == 0 ? OTF2_REGION_ROLE_DEALLOCATE
                                                 : OTF2_REGION_ROLE_ALLOCATE;
    switch (prof_kind_row(region->kind)->shape) {
    case PROF_SHAPE_REGION:
        return paradigm == OTF2_PARADIGM_MPI ? prof_otf2_role_of_mpi_call(region->name)
                                             : OTF2_REGION_ROLE_CODE;
    case PROF_SHAPE_RANGE:
        return OTF2_REGION_ROLE_CODE;
    case PROF_SHAPE_DEVICE_WORK:
    case PROF_SHAPE_SAMPLE:
    case PROF_SHAPE_DEVICE_SAMPLE:
        return OTF2_REGION_ROLE_FUNCTION;
    case PROF_SHAPE_CALL:
        return OTF2_REGION_ROLE_WRAPPER;
    default:
        return OTF2_REGION_ROLE_ARTIFICIAL;
    }
}

static void write_region(struct prof_otf2_definitions *definitions,
                         const struct prof_otf2_region *region, OTF2_RegionRef self)
{
    struct prof_otf2_archive *archive = definitions->archive;
    const enum prof_shape shape = prof_kind_row(region->kind)->shape;
    const bool is_sampled = shape == PROF_SHAPE_SAMPLE || shape == PROF_SHAPE_DEVICE_SAMPLE;
    const OTF2_Paradigm paradigm =
        is_sampled ? OTF2_PARADIGM_SAMPLING : prof_otf2_paradigm_of(region->category);
    prof_otf2_use_paradigm(definitions, paradigm);
    const OTF2_StringRef name = prof_otf2_string(archive, region->name);
    const OTF2_StringRef symbol = region->symbol ? prof_otf2_string(archive, region->symbol) : name;
    const OTF2_StringRef description = prof_otf2_string(archive, region->category);
    const OTF2_StringRef file =
        region->file ? prof_otf2_string(archive, region->file) : OTF2_UNDEFINED_STRING;
    PROF_OTF2_CALL(
        archive, OTF2_GlobalDefWriter_WriteRegion(archive->definitions, self, name, symbol,
                                                  description, role_of(region, paradigm), paradigm,
                                                  OTF2_REGION_FLAG_NONE, file, region->line, 0));
}

OTF2_RegionRef prof_otf2_region(struct prof_otf2_definitions *definitions,
                                const struct prof_otf2_region *region)
{
    const struct prof_list *known = &definitions->regions.list;
    const uint32_t slot = prof_key_scatter((uintptr_t)region->name + region->line);
    uint32_t *self = &definitions->recent_regions[slot % PROF_OTF2_RECENT_REGIONS];
    if (*self < known->count &&
        memcmp((struct prof_otf2_region *)known->items + *self, region, sizeof *region) == 0)
        return *self;
    if (IS_NEW(definitions->archive, &definitions->regions, region, self))
        write_region(definitions, region, *self);
    return *self;
}

const char *prof_otf2_region_name(const struct prof_otf2_definitions *definitions,
                                  OTF2_RegionRef region)
{
    return ((const struct prof_otf2_region *)definitions->regions.list.items)[region].name;
}

OTF2_AttributeRef prof_otf2_attribute(struct prof_otf2_definitions *definitions, const char *key,
                                      uint32_t repeats, OTF2_Type type)
{
    struct prof_otf2_archive *archive = definitions->archive;
    const struct attribute attribute = {key, repeats, type};
    OTF2_AttributeRef self;
    if (!IS_NEW(archive, &definitions->attributes, &attribute, &self))
        return self;
    const OTF2_StringRef name = prof_otf2_string(
        archive, repeats ? prof_otf2_format_text(archive, "%.900s#%u", key, repeats + 1) : key);
    const OTF2_StringRef description = prof_otf2_string(archive, NULL);
    PROF_OTF2_CALL(archive, OTF2_GlobalDefWriter_WriteAttribute(archive->definitions, self, name,
                                                                description, type));
    return self;
}

OTF2_MetricRef prof_otf2_metric(struct prof_otf2_definitions *definitions,
                                const struct prof_otf2_metric *metric)
{
    struct prof_otf2_archive *archive = definitions->archive;
    OTF2_MetricRef self;
    if (!IS_NEW(archive, &definitions->metrics, metric, &self))
        return self;
    const OTF2_StringRef name = prof_otf2_string(archive, metric->name);
    const OTF2_StringRef description = prof_otf2_string(archive, metric->description);
    const OTF2_StringRef unit = prof_otf2_string(archive, metric->unit);
    const OTF2_MetricMode mode =
        metric->is_cumulative ? OTF2_METRIC_ACCUMULATED_START : OTF2_METRIC_ABSOLUTE_POINT;
    PROF_OTF2_CALL(archive,
                   OTF2_GlobalDefWriter_WriteMetricMember(
                       archive->definitions, self, name, description, OTF2_METRIC_TYPE_OTHER, mode,
                       OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, 0, unit));
    PROF_OTF2_CALL(archive, OTF2_GlobalDefWriter_WriteMetricClass(
                                archive->definitions, self, 1, &self, OTF2_METRIC_ASYNCHRONOUS,
                                (OTF2_RecorderKind)metric->recorder));
    return self;
}

OTF2_SourceCodeLocationRef prof_otf2_source(struct prof_otf2_definitions *definitions,
                                            const char *file, uint32_t line)
{
    struct prof_otf2_archive *archive = definitions->archive;
    const struct source source = {file, line};
    OTF2_SourceCodeLocationRef self = OTF2_UNDEFINED_SOURCE_CODE_LOCATION;
    if (!file || !IS_NEW(archive, &definitions->sources, &source, &self))
        return self;
    const OTF2_StringRef name = prof_otf2_string(archive, file);
    PROF_OTF2_CALL(archive, OTF2_GlobalDefWriter_WriteSourceCodeLocation(archive->definitions, self,
                                                                         name, line));
    return self;
}

OTF2_InterruptGeneratorRef prof_otf2_generator(struct prof_otf2_definitions *definitions,
                                               uint32_t kind, uint64_t period_ns)
{
    struct prof_otf2_archive *archive = definitions->archive;
    OTF2_InterruptGeneratorRef self;
    if (!IS_NEW(archive, &definitions->generators, &kind, &self))
        return self;
    const OTF2_StringRef name =
        prof_otf2_string(archive, kind == PROF_KIND_CPU_SAMPLE ? "CPU time" : "GPU samples");
    const OTF2_InterruptGeneratorMode mode =
        period_ns ? OTF2_INTERRUPT_GENERATOR_MODE_TIME : OTF2_INTERRUPT_GENERATOR_MODE_COUNT;
    PROF_OTF2_CALL(archive, OTF2_GlobalDefWriter_WriteInterruptGenerator(
                                archive->definitions, self, name, mode, OTF2_BASE_DECIMAL,
                                period_ns ? -9 : 0, period_ns ? period_ns : 1));
    return self;
}

static struct context context_at(const struct prof_otf2_definitions *definitions,
                                 OTF2_CallingContextRef self)
{
    const struct prof_list *contexts = &definitions->contexts.list;
    return self < contexts->count ? ((const struct context *)contexts->items)[self]
                                  : (struct context){.key.parent = OTF2_UNDEFINED_CALLING_CONTEXT};
}

OTF2_CallingContextRef prof_otf2_context(struct prof_otf2_definitions *definitions,
                                         OTF2_CallingContextRef parent,
                                         struct prof_otf2_frame frame)
{
    struct prof_otf2_archive *archive = definitions->archive;
    const struct context_key key = {frame, parent};
    OTF2_CallingContextRef self;
    if (!prof_otf2_is_new(archive, &definitions->contexts, &key, sizeof key, sizeof(struct context),
                          &self))
        return self;
    ((struct context *)definitions->contexts.list.items)[self].depth =
        context_at(definitions, parent).depth + 1;
    PROF_OTF2_CALL(archive, OTF2_GlobalDefWriter_WriteCallingContext(
                                archive->definitions, self, frame.region, frame.source, parent));
    return self;
}

uint32_t prof_otf2_unwind_distance(const struct prof_otf2_definitions *definitions,
                                   OTF2_CallingContextRef from, OTF2_CallingContextRef to)
{
    uint32_t entered = 0;
    while (from != to && !definitions->archive->err) {
        const struct context before = context_at(definitions, from);
        const struct context after = context_at(definitions, to);
        /* The same call has only moved to another line. */
        if (before.depth == after.depth && before.key.parent == after.key.parent &&
            before.key.frame.region == after.key.frame.region)
            break;
        if (before.depth >= after.depth)
            from = before.key.parent;
        if (before.depth <= after.depth) {
            to = after.key.parent;
            entered++;
        }
    }
    return entered + 1;
}

static void write_category(struct prof_otf2_archive *archive, struct category *category)
{
    if (category->regions.count)
        prof_otf2_group(archive, category->name, OTF2_GROUP_TYPE_REGIONS,
                        prof_otf2_paradigm_of(category->name), category->regions.items,
                        category->regions.count);
    prof_list_free(&category->regions);
}

static void write_categories(struct prof_otf2_definitions *definitions)
{
    struct prof_otf2_archive *archive = definitions->archive;
    const struct prof_otf2_region *regions = definitions->regions.list.items;
    struct prof_keyed_list categories = {0};
    for (uint32_t i = 0; i < definitions->regions.list.count && !archive->err; i++) {
        const char *name = regions[i].category;
        if (!name)
            continue;
        struct category *category =
            prof_keyed_match(&categories, &name, sizeof name, sizeof *category);
        uint64_t *member = category ? prof_list_append(&category->regions, sizeof *member) : NULL;
        if (!prof_otf2_allocated(archive, member))
            break;
        *member = i;
        if (category->regions.count == archive->most_members)
            write_category(archive, category);
    }
    for (uint32_t i = 0; i < categories.list.count; i++)
        write_category(archive, (struct category *)categories.list.items + i);
    prof_keyed_free(&categories);
}

void prof_otf2_finish_definitions(struct prof_otf2_definitions *definitions)
{
    write_categories(definitions);
    prof_keyed_free(&definitions->regions);
    prof_keyed_free(&definitions->attributes);
    prof_keyed_free(&definitions->metrics);
    prof_keyed_free(&definitions->sources);
    prof_keyed_free(&definitions->contexts);
    prof_keyed_free(&definitions->generators);
}
