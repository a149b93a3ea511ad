/* Layouts and readers as most tests want them. */
#ifndef TESTS_API_STORES_H
#define TESTS_API_STORES_H

#include "support/maker.h"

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

/** `query` may be NULL. */
prof_cursor *open_cursor(prof_reader *reader, const prof_query *query);

prof_part_info reader_part(prof_reader *reader, uint32_t index);

/** The only part of the newest run. Its strings last until exit. */
prof_part_info only_part(const char *store);

uint32_t count_runs(const char *store);

#endif
