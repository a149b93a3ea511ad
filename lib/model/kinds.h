/* The kind table: one row for each kind of record, with all that its consumers go by.
 *
 * Codec, summaries, report tables, timelines and exports follow from a row. They switch on its
 * shape and read its fields by role, so a new kind of a known shape needs nothing else.
 */
#ifndef PROF_MODEL_KINDS_H
#define PROF_MODEL_KINDS_H

#include "model/schema.h"

#define PROF_DESCRIPTION_KINDS (PROF_KIND_LIMIT - PROF_KIND_NODE)

enum prof_shape {
    PROF_SHAPE_NONE,          /* not an event */
    PROF_SHAPE_REGION,        /* a prof_region, which nests by its depth */
    PROF_SHAPE_CALL,          /* a span on its thread, which nests by its time */
    PROF_SHAPE_INSTANT,       /* on its thread */
    PROF_SHAPE_RANGE,         /* a span of a thread that may overlap others, and may be open */
    PROF_SHAPE_PERIOD,        /* a span of the whole process */
    PROF_SHAPE_DEVICE_WORK,   /* a span on a device, which a thread launched */
    PROF_SHAPE_DEVICE_SAMPLE, /* an instant on a device */
    PROF_SHAPE_VALUE,         /* a counter at an instant */
    PROF_SHAPE_KERNEL_VALUE,  /* a counter over one dispatch */
    PROF_SHAPE_SAMPLE,        /* a prof_cpu_sample, with its stack */
    PROF_SHAPE_MESSAGE,       /* a prof_message_record */
    PROF_SHAPE_DATA           /* a piece of a file, which no timeline shows */
};

/* The offsets of the members that consumers know by these names; 0 where a kind has none. */
struct prof_roles {
    uint8_t name, category, file, line, args, region, correlation;
    uint8_t value, bytes, counter;
    uint8_t kernel, kernel_name, launch_ns;
    uint8_t track, stream, queue;
};

struct prof_enum_words {
    const char *field;
    const char *const *words; /* by value; NULL if the value is a kind */
    size_t count;
};

struct prof_kind_row {
    prof_schema schema;
    enum prof_shape shape;
    bool is_annotation; /* its name and category are the user's own */
    struct prof_roles at;
    /* What it is summed under and called, if that is not its name. */
    const char *(*label)(const prof_record *record);
    /* What a timeline writes on it, if that is not its label. */
    const char *(*caption)(const prof_record *record);
    /* What several are called: the key of their table in a report, and their row of a timeline. */
    const char *plural;
    /* Set if the report sums it by label: the first heading of that table. */
    const char *heading;
    struct prof_enum_words enums[2];
};

extern const struct prof_kind_row prof_event_kinds[PROF_KIND_NODE];
extern const struct prof_kind_row prof_description_kinds[PROF_DESCRIPTION_KINDS];

/* All zero for a kind that this version does not know. */
static inline const struct prof_kind_row *prof_kind_row(uint32_t kind)
{
    if (kind - PROF_KIND_NODE < PROF_DESCRIPTION_KINDS)
        return &prof_description_kinds[kind - PROF_KIND_NODE];
    return &prof_event_kinds[kind < PROF_KIND_NODE ? kind : 0];
}

#define PROF_SHAPE_BIT(shape) (1U << PROF_SHAPE_##shape)

/* The PROF_KIND_BIT()s of the kinds that have one of these PROF_SHAPE_BIT()s. */
uint64_t prof_kinds_of_shapes(unsigned shapes);

/* What the value of an enumerated field is called, as in "host_to_device". NULL if the field is
 * not enumerated, or the value is unknown. */
const char *prof_word_for(uint32_t kind, const char *field, uint64_t value);

/* Whether an integer field holds the value that stands for no id, peer, tag or time. */
bool prof_field_is_none(const prof_record *record, const prof_field *field);

/* The member at an offset of struct prof_roles, or NULL or 0 if the kind has none. */
const char *prof_role_text(const prof_record *record, uint8_t offset);
uint64_t prof_role_u64(const prof_record *record, uint8_t offset);

struct prof_field_list prof_record_args(const prof_record *record);

static inline const char *prof_record_category(const prof_record *record)
{
    return prof_role_text(record, prof_kind_row(record->kind)->at.category);
}

/* A record of any kind, by the roles of its fields. What it lacks is NULL or 0. */
struct prof_view {
    const prof_record *record;
    const struct prof_kind_row *kind;
    struct prof_period span;
    const char *name; /* the label, if the kind has one */
    const char *category;
    const char *file;
    const char *region;
    const char *kernel_name;
    uint64_t launch_ns;
    uint64_t correlation;
    double value; /* or its bytes */
    uint32_t line;
    uint32_t counter;
    uint32_t kernel;
    uint32_t agent;
    /* Its row of a timeline: a track, stream, queue, agent or thread. */
    uint32_t lane_kind;
    uint32_t lane;
    /* Of a counter. Only its description tells these. */
    const char *unit;
    bool is_cumulative;
};

void prof_view_of(const prof_record *record, struct prof_view *view);

#endif
