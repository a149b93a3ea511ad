#include "sources/causal/places.h"

#include "base/text.h"
#include "sources/causal/names.h"
#include "sources/sampling/unwind/modules.h"
#include "symbols/core/demangle.h"
#include "symbols/core/object.h"

#include <stdio.h>
#include <stdlib.h>

struct opened {
    const char *path;
    struct prof_object *object;
};

static enum prof_place_owner owner_of(const char *path, const char *symbol)
{
    if (prof_starts_with(prof_file_name(path), "libprof_preload") ||
        prof_starts_with(prof_file_name(path), "libprof-causal") ||
        (symbol && prof_starts_with(symbol, "prof_causal_pause")))
        return PROF_PLACE_PROFILER;
    bool is_library = strstr(prof_file_name(path), ".so") != NULL;
    if (path[0] != '/' ||
        (is_library && (prof_starts_with(path, "/lib") || prof_starts_with(path, "/usr/lib"))))
        return PROF_PLACE_SYSTEM;
    return PROF_PLACE_PROGRAM;
}

static const char *name_function(const char *path, const char *symbol)
{
    char *text = NULL;
    if (symbol)
        text = prof_demangle(symbol);
    else if (asprintf(&text, "[%s]", path[0] == '/' ? prof_file_name(path) : "vdso") < 0)
        return NULL;
    const char *name = prof_causal_keep_name(text);
    free(text);
    return name;
}

static const char *name_line(struct prof_object *object, uint64_t address, const char *function)
{
    const char *file = NULL;
    const uint32_t line = prof_object_line(object, address, &file);
    char *text = NULL;
    if (!line || asprintf(&text, "%s (%s:%u)", function, prof_file_name(file), line) < 0)
        return function;
    const char *name = prof_causal_keep_name(text);
    free(text);
    return name;
}

static const struct opened *open_module(struct prof_places *places, uint32_t id)
{
    struct opened *opened = prof_keyed_find(&places->modules, id, sizeof *opened);
    struct prof_module *module = opened ? NULL : prof_module_with_id(id);
    if (!module || !(opened = prof_keyed_obtain(&places->modules, id, sizeof *opened)))
        return opened;
    opened->path = module->path;
    if (module->path[0] == '/')
        opened->object = prof_object_open(prof_module_open(module), module->path,
                                          places->wants_lines &&
                                              owner_of(module->path, NULL) == PROF_PLACE_PROGRAM);
    return opened;
}

struct prof_place prof_places_find(struct prof_places *places, uint64_t frame)
{
    struct prof_place *place = prof_keyed_find(&places->by_frame, frame, sizeof *place);
    if (place)
        return *place;
    const struct opened *module = open_module(places, PROF_FRAME_MODULE(frame));
    if (!module || !(place = prof_keyed_obtain(&places->by_frame, frame, sizeof *place)))
        return (struct prof_place){.owner = PROF_PLACE_SYSTEM};
    const uint64_t address = PROF_FRAME_ADDRESS(frame);
    const char *symbol = prof_object_symbol(module->object, address, &(uint64_t){0});
    place->owner = owner_of(module->path, symbol);
    place->line = place->function = name_function(module->path, symbol);
    if (place->function && place->owner == PROF_PLACE_PROGRAM)
        place->line = name_line(module->object, address, place->function);
    return *place;
}

void prof_places_free(struct prof_places *places)
{
    const struct opened *modules = places->modules.list.items;
    for (uint32_t i = 0; i < places->modules.list.count; i++)
        prof_object_close(modules[i].object);
    prof_keyed_free(&places->modules);
    prof_keyed_free(&places->by_frame);
}
