#include "symbols/perf_map.h"

#include "base/clock.h"
#include "symbols/core/ranges.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The range ends where the farthest entry so far does, so that a search knows when to stop. */
struct entry {
    struct prof_address_range reach;
    uint64_t end;
    const char *name;
};

/* As in "7f12a000 1c0 name of the code". Other lines are passed over. */
static int add_line(struct prof_perf_map *map, char *line, struct prof_strings *strings)
{
    char *at;
    const uint64_t start = strtoull(line, &at, 16);
    const uint64_t size = *at == ' ' ? strtoull(at, &at, 16) : 0;
    if (start + size <= start || *at != ' ')
        return 0;
    at += strspn(at, " ");
    at[strcspn(at, "\r\n")] = '\0';
    if (!*at)
        return 0;
    struct entry *entry = prof_list_append(&map->entries, sizeof *entry);
    if (!entry)
        return -ENOMEM;
    *entry = (struct entry){{start, start + size}, start + size, NULL};
    return prof_strings_keep(strings, at, &entry->name);
}

int prof_perf_map_read(struct prof_perf_map *map, const char *path, uint64_t start_unix_ns,
                       uint64_t end_unix_ns, struct prof_strings *strings)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return -ENOENT;
    const uint64_t written_ns = prof_ns_of(status.st_mtim);
    /* Anyone can write to /tmp. */
    if ((status.st_uid && geteuid() && status.st_uid != geteuid()) || written_ns < start_unix_ns ||
        written_ns > end_unix_ns)
        return -ESTALE;
    FILE *file = fopen(path, "re");
    if (!file)
        return -errno;
    char *line = NULL;
    size_t capacity = 0;
    int err = 0;
    while (!err && getline(&line, &capacity, file) > 0)
        err = add_line(map, line, strings);
    free(line);
    fclose(file);

    prof_ranges_sort(&map->entries, sizeof(struct entry));
    struct entry *entries = map->entries.items;
    for (uint32_t i = 1; i < map->entries.count; i++)
        if (entries[i].reach.end < entries[i - 1].reach.end)
            entries[i].reach.end = entries[i - 1].reach.end;
    return err;
}

void prof_perf_map_free(struct prof_perf_map *map)
{
    prof_list_free(&map->entries);
}

const char *prof_perf_map_find(const struct prof_perf_map *map, uint64_t address)
{
    const struct entry *entries = map->entries.items;
    const struct entry *last = prof_ranges_find(&map->entries, address, sizeof *last);
    const char *name = NULL;
    for (size_t i = last ? (size_t)(last - entries) + 1 : 0;
         i-- && address < entries[i].reach.end;) {
        if (address >= entries[i].end)
            continue;
        if (name && name != entries[i].name)
            return NULL;
        name = entries[i].name;
    }
    return name;
}
