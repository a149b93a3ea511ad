#include "session/handles.h"

#include "base/error.h"
#include "base/map.h"

enum {
    TYPE_COUNT = 4
};

static struct prof_map objects;
static uint64_t last_handle;
static uint64_t inherited_below;

uint64_t prof_handle_create(enum prof_handle_type type, void *object)
{
    last_handle += TYPE_COUNT;
    return prof_map_set(&objects, last_handle + type, (uintptr_t)object) ? last_handle + type : 0;
}

void prof_handle_destroy(uint64_t handle)
{
    prof_map_remove(&objects, handle);
    if (!objects.count)
        prof_map_free(&objects);
}

void *prof_handle_object(enum prof_handle_type type, const void *handle, int *error)
{
    static const char *const nouns[] = {"session", "buffer", "callback thread"};
    uint64_t key = (uintptr_t)handle;
    bool inherited = prof_handle_is_inherited(handle);
    void *object = NULL;
    if (key && key % TYPE_COUNT == type && !inherited)
        object = (void *)(uintptr_t)prof_map_get(&objects, key);
    if (object)
        *error = 0;
    else if (!handle)
        *error = PROF_FAIL(EINVAL, "the %s is NULL", nouns[type]);
    else
        *error = PROF_FAIL(EBADF, "the %s %s", nouns[type],
                           inherited ? "belongs to the parent of this process"
                                     : "has been destroyed, or never existed");
    return object;
}

bool prof_handle_is_inherited(const void *handle)
{
    return handle && (uintptr_t)handle < inherited_below;
}

void prof_handles_forget(void)
{
    inherited_below = last_handle + TYPE_COUNT;
}
