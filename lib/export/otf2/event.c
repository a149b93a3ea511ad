#include "export/otf2/event.h"

#include "base/json.h"

static struct prof_otf2_attribute value_of(struct prof_otf2_archive *archive, const prof_arg *arg)
{
    switch (arg->type) {
    case PROF_ARG_INT:
        return (struct prof_otf2_attribute){0, OTF2_TYPE_INT64, {.int64 = arg->value.i}};
    case PROF_ARG_UINT:
        return (struct prof_otf2_attribute){0, OTF2_TYPE_UINT64, {.uint64 = arg->value.u}};
    case PROF_ARG_DOUBLE:
        return (struct prof_otf2_attribute){0, OTF2_TYPE_DOUBLE, {.float64 = arg->value.d}};
    default: {
        const char *text = arg->type == PROF_ARG_STRING ? arg->value.s : NULL;
        return (struct prof_otf2_attribute){
            0, OTF2_TYPE_STRING, {.stringRef = prof_otf2_string(archive, text)}};
    }
    }
}

void prof_otf2_set_attributes(struct prof_otf2_event *event,
                              struct prof_otf2_definitions *definitions,
                              const struct prof_details *details)
{
    const prof_arg *args = details->args.items;
    event->attribute_count = (uint32_t)prof_lesser(details->args.count, PROF_OTF2_MOST_ATTRIBUTES);
    for (uint32_t i = 0; i < event->attribute_count; i++) {
        struct prof_otf2_attribute *attribute = &event->attributes[i];
        *attribute = value_of(definitions->archive, &args[i]);
        attribute->name = prof_otf2_attribute(definitions, args[i].key ? args[i].key : "",
                                              prof_repeats_of_key(args, i), attribute->type);
    }
}

void prof_otf2_refer_to(struct prof_otf2_event *event, struct prof_otf2_definitions *definitions,
                        const char *key, OTF2_LocationRef location)
{
    if (event->attribute_count < PROF_OTF2_MOST_ATTRIBUTES)
        event->attributes[event->attribute_count++] = (struct prof_otf2_attribute){
            prof_otf2_attribute(definitions, key, 0, OTF2_TYPE_LOCATION),
            OTF2_TYPE_LOCATION,
            {.locationRef = location}};
}
