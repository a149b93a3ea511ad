/* Sections may overlap, and stop on another thread, so each run of one is a range. */
#include "connector.h"

#include "base/list.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define NO_SECTION UINT32_MAX

struct section {
    char *name; /* NULL if the id is free */
    uint64_t range;
    uint32_t next_free;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct prof_list sections;
static uint32_t first_free = NO_SECTION;

static struct section *section_at(uint32_t id)
{
    return (struct section *)sections.items + id;
}

static void release(uint32_t id)
{
    *section_at(id) = (struct section){.next_free = first_free};
    first_free = id;
}

void kokkosp_create_profile_section(const char *label, uint32_t *id)
{
    int saved_errno = errno;
    pthread_mutex_lock(&mutex);
    if (first_free == NO_SECTION && prof_list_append(&sections, sizeof(struct section)))
        release(sections.count - 1);
    char *name = first_free != NO_SECTION ? strdup(prof_kokkos_name(label)) : NULL;
    *id = name ? first_free : NO_SECTION;
    if (name) {
        first_free = section_at(*id)->next_free;
        section_at(*id)->name = name;
    }
    pthread_mutex_unlock(&mutex);
    errno = saved_errno;
}

static void with_section(uint32_t id, void (*act)(uint32_t id))
{
    pthread_mutex_lock(&mutex);
    if (id < sections.count && section_at(id)->name)
        act(id);
    pthread_mutex_unlock(&mutex);
}

static void start(uint32_t id)
{
    if (!section_at(id)->range)
        section_at(id)->range = prof_range_begin(section_at(id)->name, "kokkos");
}

static void stop(uint32_t id)
{
    prof_range_end(section_at(id)->range);
    section_at(id)->range = 0;
}

static void destroy(uint32_t id)
{
    stop(id);
    free(section_at(id)->name);
    release(id);
}

void kokkosp_start_profile_section(uint32_t id)
{
    with_section(id, start);
}

void kokkosp_stop_profile_section(uint32_t id)
{
    with_section(id, stop);
}

void kokkosp_destroy_profile_section(uint32_t id)
{
    with_section(id, destroy);
}
