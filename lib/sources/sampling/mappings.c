#include "sources/sampling/mappings.h"

#include "base/clock.h"
#include "base/proc.h"
#include "sources/threads/tasks.h"

#include <stdlib.h>

/* Reading /proc takes no more than this part of the time, however many mappings there are. */
#define REST_PER_WORK 50

struct array {
    struct prof_mapping *items;
    size_t count;
};

static struct array array_of(const struct prof_bytes *bytes)
{
    size_t count = bytes->data ? bytes->size / sizeof(struct prof_mapping) : 0;
    return (struct array){(void *)bytes->data, count};
}

/* The index of the first that ends after the address. */
static size_t first_beyond(struct array settled, uint64_t address)
{
    size_t low = 0;
    for (size_t high = settled.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (settled.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const struct prof_mapping *look_up(const struct prof_mappings *mappings, uint64_t address,
                                          uint64_t time_ns)
{
    const struct prof_mapping *before = NULL;
    const struct prof_mapping *after = NULL;
    struct array recent = array_of(&mappings->recent);
    for (size_t i = 0; i < recent.count; i++) {
        const struct prof_mapping *mapping = &recent.items[i];
        if (address < mapping->start || address >= mapping->end)
            continue;
        if (mapping->since_ns <= time_ns && (!before || mapping->since_ns >= before->since_ns))
            before = mapping;
        else if (mapping->since_ns > time_ns && (!after || mapping->since_ns < after->since_ns))
            after = mapping;
    }
    if (before)
        return before;
    struct array settled = array_of(&mappings->settled);
    size_t index = first_beyond(settled, address);
    if (index < settled.count && settled.items[index].start <= address)
        return &settled.items[index];
    /* One from /proc has been there for longer than we know. */
    return after;
}

void prof_mappings_add(struct prof_mappings *mappings, struct prof_mapping mapping,
                       const char *path)
{
    mapping.module =
        prof_module_find(path, (struct prof_module_place){mappings->pid, mapping.start, mapping.end,
                                                          mapping.file_offset});
    prof_bytes_put(&mappings->recent, &mapping, sizeof mapping);
}

/* As in "7f00-7f80 r-xp 00026000 fe:00 1234    /usr/lib/libc.so.6". */
static void add_line(struct prof_mappings *mappings, char *line, uint64_t now)
{
    struct prof_mapping seen = {.since_ns = now};
    char *at;
    seen.start = strtoull(line, &at, 16);
    seen.end = *at == '-' ? strtoull(at + 1, &at, 16) : 0;
    if (seen.end <= seen.start || strlen(at) < sizeof " r-xp" || at[3] != 'x')
        return;
    seen.file_offset = strtoull(at + strlen(" r-xp"), &at, 16);
    at = *at ? strchr(at + 1, ' ') : NULL;
    if (!at)
        return;
    seen.inode = strtoull(at, &at, 10);
    const struct prof_mapping *known = look_up(mappings, seen.start, UINT64_MAX);
    if (!known || known->start != seen.start || known->end != seen.end ||
        known->file_offset != seen.file_offset || known->inode != seen.inode)
        prof_mappings_add(mappings, seen, at + strspn(at, " "));
}

void prof_mappings_add_listed(struct prof_mappings *mappings, char *lines, uint64_t time_ns)
{
    for (char *line; (line = strsep(&lines, "\n"));)
        add_line(mappings, line, time_ns);
}

void prof_mappings_refresh(struct prof_mappings *mappings)
{
    uint64_t now = prof_local_now();
    if (now < mappings->next_reading_ns)
        return;
    uint64_t cpu_before = prof_thread_cpu_ns();
    struct prof_bytes text = {0};
    /* /proc/self has no mappings once the main thread has exited. */
    int error = prof_proc_read(mappings->pid ? mappings->pid : prof_own_tid(), "maps", &text);
    mappings->next_reading_ns = now + (prof_thread_cpu_ns() - cpu_before) * REST_PER_WORK;
    if (!error)
        prof_mappings_add_listed(mappings, (char *)text.data, now);
    prof_bytes_free(&text);
}

const struct prof_mapping *prof_mappings_find(struct prof_mappings *mappings, uint64_t address,
                                              uint64_t time_ns)
{
    const struct prof_mapping *mapping = look_up(mappings, address, time_ns);
    if (mapping)
        return mapping;
    prof_mappings_refresh(mappings);
    return look_up(mappings, address, time_ns);
}

/* What it overlaps goes as a whole. If a part of that is still mapped, a refresh brings it back. */
static void insert(struct prof_bytes *bytes, const struct prof_mapping *mapping)
{
    if (!prof_bytes_room(bytes, sizeof *mapping))
        return;
    struct array settled = array_of(bytes);
    size_t first = first_beyond(settled, mapping->start);
    size_t kept = first;
    while (kept < settled.count && settled.items[kept].start < mapping->end)
        kept++;
    memmove(&settled.items[first + 1], &settled.items[kept],
            (settled.count - kept) * sizeof *mapping);
    settled.items[first] = *mapping;
    bytes->size = (first + 1 + settled.count - kept) * sizeof *mapping;
}

static int compare_times(const void *left, const void *right)
{
    uint64_t left_ns = ((const struct prof_mapping *)left)->since_ns;
    uint64_t right_ns = ((const struct prof_mapping *)right)->since_ns;
    return (left_ns > right_ns) - (left_ns < right_ns);
}

void prof_mappings_settle(struct prof_mappings *mappings, uint64_t time_ns)
{
    struct array recent = array_of(&mappings->recent);
    if (!recent.count)
        return;
    qsort(recent.items, recent.count, sizeof *recent.items, compare_times);
    size_t done = 0;
    for (; done < recent.count && recent.items[done].since_ns <= time_ns; done++)
        insert(&mappings->settled, &recent.items[done]);
    mappings->recent.size -= done * sizeof *recent.items;
    memmove(recent.items, recent.items + done, mappings->recent.size);
}

void prof_mappings_free(struct prof_mappings *mappings)
{
    prof_bytes_free(&mappings->settled);
    prof_bytes_free(&mappings->recent);
    *mappings = (struct prof_mappings){0};
}
