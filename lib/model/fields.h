/* For writing a kind's row. The order of its fields is part of the store format: add at the end
 * only.
 *
 * An event's first field is its time. A description's is its id. A kind has one list at most.
 */
#ifndef PROF_MODEL_FIELDS_H
#define PROF_MODEL_FIELDS_H

#include "model/kinds.h"

#define FIELD(record, member, type)                             \
    {                                                           \
#member, PROF_FIELD_##type, 0, offsetof(record, member) \
    }
#define REFERENCE(record, member, kind)                                     \
    {                                                                       \
#member, PROF_FIELD_U32, PROF_KIND_##kind, offsetof(record, member) \
    }
#define ELEMENT(record, member, name, type)                  \
    {                                                        \
        name, PROF_FIELD_##type, 0, offsetof(record, member) \
    }
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The division by zero stops the build if a kind outgrows the limits. */
#define SCHEMA(name, record)                                                     \
    .schema = {#name, name##_fields,                                             \
               COUNT(name##_fields) / (COUNT(name##_fields) <= PROF_MAX_FIELDS), \
               sizeof(record) / (sizeof(record) <= PROF_MAX_STRUCT)}

_Static_assert(sizeof(void *) == sizeof(uint64_t), "records assume 64-bit pointers");

#define WORDS(member, words)         \
    {                                \
#member, words, COUNT(words) \
    }
#define KINDS(member)    \
    {                    \
#member, NULL, 0 \
    }

/* Gives each of up to eight members the role of its name; see struct prof_roles. */
#define ROLES(record, ...)                                                                    \
    .at = {NINTH(__VA_ARGS__, ROLES8, ROLES7, ROLES6, ROLES5, ROLES4, ROLES3, ROLES2, ROLES1, \
                 0)(record, __VA_ARGS__)}
#define NINTH(a, b, c, d, e, f, g, h, ninth, ...) ninth
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `member` is a designator */
#define ROLES1(record, member) .member = offsetof(record, member)
#define ROLES2(record, member, ...) ROLES1(record, member), ROLES1(record, __VA_ARGS__)
#define ROLES3(record, member, ...) ROLES1(record, member), ROLES2(record, __VA_ARGS__)
#define ROLES4(record, member, ...) ROLES1(record, member), ROLES3(record, __VA_ARGS__)
#define ROLES5(record, member, ...) ROLES1(record, member), ROLES4(record, __VA_ARGS__)
#define ROLES6(record, member, ...) ROLES1(record, member), ROLES5(record, __VA_ARGS__)
#define ROLES7(record, member, ...) ROLES1(record, member), ROLES6(record, __VA_ARGS__)
#define ROLES8(record, member, ...) ROLES1(record, member), ROLES7(record, __VA_ARGS__)

#endif
