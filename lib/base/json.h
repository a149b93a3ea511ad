/* Writes JSON into bytes, as it goes. `key` is NULL outside of objects.
 *
 * Commas follow from the last byte written. So a caller may write literal pieces in between, or
 * take back whole values by restoring out->size.
 */
#ifndef PROF_BASE_JSON_H
#define PROF_BASE_JSON_H

#include "base/escaping.h"

#include <prof/record.h>

/** Set `out`, and what you want of the next two. */
struct prof_json {
    struct prof_bytes *out;
    bool is_indented;
    /** Writes out and clears `out`: whenever that has grown large, and at the end. */
    void (*drain)(struct prof_bytes *out);
    uint32_t depth;
    bool in_row;
};

void prof_json_begin_object(struct prof_json *json, const char *key);
void prof_json_end_object(struct prof_json *json);
void prof_json_begin_array(struct prof_json *json, const char *key);
void prof_json_end_array(struct prof_json *json);

/** An object of plain values in an array, on one line. */
void prof_json_begin_row(struct prof_json *json);
void prof_json_end_row(struct prof_json *json);

/** `value` is JSON already. If it is empty, the caller appends the value. */
void prof_json_literal(struct prof_json *json, const char *key, const char *value);

void prof_json_null(struct prof_json *json, const char *key);
void prof_json_bool(struct prof_json *json, const char *key, bool value);
void prof_json_count(struct prof_json *json, const char *key, uint64_t value);
void prof_json_negative(struct prof_json *json, const char *key, uint64_t size);
/** null unless it is known. */
void prof_json_count_if(struct prof_json *json, const char *key, bool known, uint64_t value);

/** NULL, NaN and the infinities are written as null. */
void prof_json_text(struct prof_json *json, const char *key, const char *value);
void prof_json_real(struct prof_json *json, const char *key, double value);

/** An array of words, taken as signed. */
void prof_json_words(struct prof_json *json, const char *key, const uint64_t *words, size_t count);

/** A record's arguments, as members of the present object. A key that is repeated gets a number, as
 *  in "n#2"; equal keys must have one address. NaN and the infinities are strings here. */
void prof_json_members(struct prof_json *json, const prof_arg *args, size_t count);

/** The same, as an object of their own. */
void prof_json_args(struct prof_json *json, const char *key, const prof_arg *args, size_t count);

/** How often the key of args[index] has come before. Equal keys must have one address. */
static inline uint32_t prof_repeats_of_key(const prof_arg *args, size_t index)
{
    uint32_t repeats = 0;
    for (size_t i = 0; i < index; i++)
        repeats += args[i].key == args[index].key;
    return repeats;
}

#endif
