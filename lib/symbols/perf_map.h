/* The names that a program gives its generated code in /tmp/perf-PID.map, as it does for perf. */
#ifndef PROF_SYMBOLS_PERF_MAP_H
#define PROF_SYMBOLS_PERF_MAP_H

#include "base/string_pool.h"

/** Starts as all zero, and then has no names. */
struct prof_perf_map {
    struct prof_list entries;
};

/** Process ids are used again, so the file must have been last written between the two times.
 *  0, -ENOMEM, -ENOENT, or -ESTALE if it is another process's or another user's. */
int prof_perf_map_read(struct prof_perf_map *map, const char *path, uint64_t start_unix_ns,
                       uint64_t end_unix_ns, struct prof_strings *strings);
void prof_perf_map_free(struct prof_perf_map *map);

/** NULL if the address has no name, or has had several: the file does not say when each held. */
const char *prof_perf_map_find(const struct prof_perf_map *map, uint64_t address);

#endif
