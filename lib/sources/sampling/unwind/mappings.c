#include "sources/sampling/unwind/mappings.h"

#include "base/clock.h"
#include "base/proc.h"
#include "sources/threads/tasks.h"

#include <stdlib.h>

/* Reading /proc takes no more than this part of the time, however many mappings there are. */
#define REST_PER_WORK 50

/* The index of the first that ends after the address. */
static uint32_t first_beyond(const struct prof_list *settled, uint64_t address)
{
    uint32_t low = 0;
    for (uint32_t high = settled->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (((const struct prof_mapping *)settled->items)[middle].end <= address)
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
    const struct prof_mapping *recent = mappings->recent.items;
    for (size_t i = 0; i < mappings->recent.count; i++) {
        const struct prof_mapping *mapping = &recent[i];
        if (address < mapping->start || address >= mapping->end)
            continue;
        if (mapping->since_ns <= time_ns && (!before || mapping->since_ns >= before->since_ns))
            before = mapping;
        else if (mapping->since_ns > time_ns && (!after || mapping->since_ns < after->since_ns))
            after = mapping;
    }
    if (before)
        return before;
    const struct prof_mapping *settled = mappings->settled.items;
    uint32_t index = first_beyond(&mappings->settled, address);
    if (index < mappings->settled.count && settled[index].start <= address)
        return &settled[index];
    /* A mapping from /proc is dated when it was read, and may be older than that. */
    return after;
}

void prof_mappings_add(struct prof_mappings *mappings, struct prof_mapping mapping,
                       const char *path)
{
    mapping.module =
        prof_module_find(path, (struct prof_module_place){mappings->pid, mapping.start, mapping.end,
                                                          mapping.file_offset});
    prof_list_push(&mappings->recent, &mapping, sizeof mapping);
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

/* Each mapping that the new one overlaps is removed whole. If a part of that is still mapped, a
 * refresh brings it back. */
static void insert(struct prof_list *settled, const struct prof_mapping *mapping)
{
    const uint32_t count = settled->count;
    const uint32_t first = first_beyond(settled, mapping->start);
    if (!prof_list_append(settled, sizeof *mapping))
        return;
    struct prof_mapping *items = settled->items;
    uint32_t kept = first;
    while (kept < count && items[kept].start < mapping->end)
        kept++;
    memmove(&items[first + 1], &items[kept], (count - kept) * sizeof *mapping);
    items[first] = *mapping;
    settled->count = first + 1 + count - kept;
}

static int compare_times(const void *left, const void *right)
{
    uint64_t left_ns = ((const struct prof_mapping *)left)->since_ns;
    uint64_t right_ns = ((const struct prof_mapping *)right)->since_ns;
    return (left_ns > right_ns) - (left_ns < right_ns);
}

void prof_mappings_settle(struct prof_mappings *mappings, uint64_t time_ns)
{
    struct prof_mapping *recent = mappings->recent.items;
    if (!mappings->recent.count)
        return;
    qsort(recent, mappings->recent.count, sizeof *recent, compare_times);
    uint32_t done = 0;
    for (; done < mappings->recent.count && recent[done].since_ns <= time_ns; done++)
        insert(&mappings->settled, &recent[done]);
    mappings->recent.count -= done;
    memmove(recent, recent + done, mappings->recent.count * sizeof *recent);
}

void prof_mappings_free(struct prof_mappings *mappings)
{
    prof_list_free(&mappings->settled);
    prof_list_free(&mappings->recent);
    *mappings = (struct prof_mappings){0};
}
