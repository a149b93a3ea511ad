/* Writers and readers as most tests want them. */
#ifndef TESTS_API_STORES_H
#define TESTS_API_STORES_H

#include <prof/prof.h>

#define WRITER_OPTS(...) (&(prof_writer_opts){.size = sizeof(prof_writer_opts), __VA_ARGS__})

/** Defines a test for each layout, with a body that gets `layout`. */
#define TEST_EACH_LAYOUT(suite, name)                   \
    static void suite##_##name##_body(uint32_t layout); \
    Test(suite, name##_lmdb)                            \
    {                                                   \
        skip_without_lmdb();                            \
        suite##_##name##_body(PROF_LAYOUT_LMDB);        \
    }                                                   \
    Test(suite, name##_log)                             \
    {                                                   \
        suite##_##name##_body(PROF_LAYOUT_LOG);         \
    }                                                   \
    static void suite##_##name##_body(uint32_t layout)

void skip_without_lmdb(void);

/** A writer in which node 1, process 1 and threads 1 to `threads` are registered. */
prof_writer *open_writer(const prof_writer_opts *opts, uint32_t threads);

prof_region make_region(uint32_t thread, const char *name, uint64_t start_ns, uint64_t end_ns);
void put_region(prof_writer *writer, uint32_t thread, const char *name, uint64_t start_ns,
                uint64_t end_ns);

/** `query` may be NULL. */
prof_cursor *open_cursor(prof_reader *reader, const prof_query *query);

prof_part_info reader_part(prof_reader *reader, uint32_t index);

/** The only part of the newest run. Its strings last until exit. */
prof_part_info only_part(const char *store);

uint32_t count_runs(const char *store);

#endif
