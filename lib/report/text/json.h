/* Writes one JSON value to standard output, as it goes. `key` is NULL outside of objects. */
#ifndef PROF_REPORT_TEXT_JSON_H
#define PROF_REPORT_TEXT_JSON_H

#include <stdbool.h>
#include <stdint.h>

/** Starts as all zero. */
struct prof_json {
    uint32_t depth;
    bool after_value;
    bool in_row;
};

void prof_json_begin_object(struct prof_json *json, const char *key);
void prof_json_end_object(struct prof_json *json);
void prof_json_begin_array(struct prof_json *json, const char *key);
void prof_json_end_array(struct prof_json *json);

/** An object of plain values in an array, on one line. */
void prof_json_begin_row(struct prof_json *json);
void prof_json_end_row(struct prof_json *json);

void prof_json_null(struct prof_json *json, const char *key);
void prof_json_bool(struct prof_json *json, const char *key, bool value);
void prof_json_count(struct prof_json *json, const char *key, uint64_t value);
void prof_json_negative(struct prof_json *json, const char *key, uint64_t size);

/** null unless it is known. */
void prof_json_count_if(struct prof_json *json, const char *key, bool known, uint64_t value);

/** NULL, NaN and the infinities are written as null. */
void prof_json_text(struct prof_json *json, const char *key, const char *value);
void prof_json_real(struct prof_json *json, const char *key, double value);

#endif
