#include "sources/hsa/code/executables.h"

#include "base/clock.h"
#include "base/map.h"
#include "sources/hsa/code/code_object.h"
#include "sources/hsa/pc/sampler.h"

#include <errno.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static enum prof_hsa_code_detail wanted_detail;
static struct hsa_loader loader;
static struct prof_map unscanned; /* the time at which each was frozen */
static struct prof_hsa_code_object *objects;

void prof_hsa_executables_lock(void)
{
    pthread_mutex_lock(&mutex);
}

void prof_hsa_executables_unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static hsa_status add_object(hsa_handle executable, hsa_handle loaded, void *load_ns)
{
    struct prof_hsa_code_object *object =
        prof_hsa_code_object_open(executable, loaded, *(const uint64_t *)load_ns, &loader);
    if (object) {
        object->next = objects;
        objects = object;
    }
    return HSA_SUCCESS;
}

static void catch_up(void)
{
    if (wanted_detail == PROF_HSA_HANDLES)
        return;
    for (size_t i = 0; i < unscanned.capacity; i++) {
        struct prof_map_entry *entry = &unscanned.entries[i];
        if (entry->key && loader.iterate_code_objects)
            loader.iterate_code_objects(entry->key, add_object, &entry->value);
    }
    prof_map_free(&unscanned);
    for (struct prof_hsa_code_object *object = objects; object && wanted_detail == PROF_HSA_IMAGES;
         object = object->next)
        prof_hsa_code_object_read_image(object);
}

void prof_hsa_executables_set_detail(enum prof_hsa_code_detail detail)
{
    pthread_mutex_lock(&mutex);
    wanted_detail = detail;
    catch_up();
    pthread_mutex_unlock(&mutex);
}

struct prof_hsa_code_object *prof_hsa_executables_find(uint64_t address)
{
    struct prof_hsa_code_object **link = &objects;
    while (*link && !prof_hsa_code_object_holds(*link, address))
        link = &(*link)->next;
    struct prof_hsa_code_object *object = *link;
    if (!object)
        return NULL;
    /* The code object moves to the front, since the next sample is likely to be in it too. */
    *link = object->next;
    object->next = objects;
    objects = object;
    return object;
}

void prof_hsa_executables_locate(uint64_t address, prof_pc_sample *sample)
{
    const struct prof_hsa_code_object *object = prof_hsa_executables_find(address);
    if (object)
        prof_hsa_code_object_locate(object, address, sample);
    else
        sample->offset = address;
}

static hsa_status freeze(hsa_handle executable, const char *options)
{
    hsa_status status = HSA(executable_freeze)(executable, options);
    if (status != HSA_SUCCESS)
        return status;
    int saved_errno = errno;
    pthread_mutex_lock(&mutex);
    prof_map_set(&unscanned, executable, prof_local_now());
    catch_up();
    pthread_mutex_unlock(&mutex);
    errno = saved_errno;
    return status;
}

/* 0 closes those of all executables. */
static void close_objects(hsa_handle executable)
{
    for (struct prof_hsa_code_object **link = &objects; *link;) {
        struct prof_hsa_code_object *object = *link;
        if (executable && object->executable != executable) {
            link = &object->next;
            continue;
        }
        *link = object->next;
        prof_hsa_code_object_close(object);
    }
}

static hsa_status destroy(hsa_handle executable)
{
    if (executable) {
        /* The executable's samples must be resolved while their addresses still mean this code. */
        prof_hsa_sampler_flush();
        pthread_mutex_lock(&mutex);
        prof_map_remove(&unscanned, executable);
        close_objects(executable);
        pthread_mutex_unlock(&mutex);
    }
    return HSA(executable_destroy)(executable);
}

void prof_hsa_executables_hook(void)
{
    pthread_mutex_lock(&mutex);
    loader = (struct hsa_loader){0};
    HSA(system_get_major_extension_table)(HSA_EXTENSION_LOADER, 1, sizeof loader, &loader);
    pthread_mutex_unlock(&mutex);
    HSA_HOOK(executable_freeze, freeze);
    HSA_HOOK(executable_destroy, destroy);
}

void prof_hsa_executables_clear(void)
{
    pthread_mutex_lock(&mutex);
    prof_map_free(&unscanned);
    close_objects(0);
    pthread_mutex_unlock(&mutex);
}
