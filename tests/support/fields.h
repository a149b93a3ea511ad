/* Copying and comparing records of any kind, by their schema. */
#ifndef TESTS_SUPPORT_FIELDS_H
#define TESTS_SUPPORT_FIELDS_H

#include <prof/prof.h>

/** The header of a record that is passed to a writer. */
#define HEADER(type, kind_name, thread_id)                                         \
    {                                                                              \
        .size = sizeof(type), .kind = PROF_KIND_##kind_name, .thread = (thread_id) \
    }

/** Zeroed memory that lasts until exit, for any thread. */
void *lasting_memory(size_t size);

/** The field of this name, or NULL. */
const prof_field *find_field(uint32_t kind, const char *name);

/** The value of an integer field, or the bits of a double. */
uint64_t field_get(const prof_record *record, const prof_field *field);
void field_set(prof_record *record, const prof_field *field, uint64_t value);

/** A deep copy that lasts until exit. */
prof_record *record_clone(const prof_record *record);

/** Every field is equal, but for `size` and `site`, which prof chooses. */
void assert_same_record(const prof_record *actual, const prof_record *expected);

#endif
