#include "report/text/json.h"

#include "report/text/escape.h"
#include "report/text/output.h"
#include "report/text/units.h"

#include <inttypes.h>
#include <math.h>

static void begin_line(const struct prof_json *json)
{
    prof_put("\n");
    prof_put_spaces(2 * (size_t)json->depth);
}

static void begin_value(struct prof_json *json, const char *key)
{
    if (json->after_value)
        prof_put(json->in_row ? ", " : ",");
    if (json->depth && !json->in_row)
        begin_line(json);
    if (key) {
        prof_put_json_string(key);
        prof_put(": ");
    }
    json->after_value = true;
}

static void open_bracket(struct prof_json *json, const char *key, const char *bracket)
{
    begin_value(json, key);
    prof_put(bracket);
    json->depth++;
    json->after_value = false;
}

static void close_bracket(struct prof_json *json, const char *bracket)
{
    json->depth--;
    if (json->after_value && !json->in_row)
        begin_line(json);
    prof_put(bracket);
    json->after_value = true;
    if (!json->depth)
        prof_put("\n");
}

void prof_json_begin_object(struct prof_json *json, const char *key)
{
    open_bracket(json, key, "{");
}

void prof_json_end_object(struct prof_json *json)
{
    close_bracket(json, "}");
}

void prof_json_begin_array(struct prof_json *json, const char *key)
{
    open_bracket(json, key, "[");
}

void prof_json_end_array(struct prof_json *json)
{
    close_bracket(json, "]");
}

void prof_json_begin_row(struct prof_json *json)
{
    open_bracket(json, NULL, "{");
    json->in_row = true;
}

void prof_json_end_row(struct prof_json *json)
{
    close_bracket(json, "}");
    json->in_row = false;
}

void prof_json_null(struct prof_json *json, const char *key)
{
    begin_value(json, key);
    prof_put("null");
}

void prof_json_bool(struct prof_json *json, const char *key, bool value)
{
    begin_value(json, key);
    prof_put(value ? "true" : "false");
}

void prof_json_count(struct prof_json *json, const char *key, uint64_t value)
{
    begin_value(json, key);
    prof_print("%" PRIu64, value);
}

void prof_json_negative(struct prof_json *json, const char *key, uint64_t size)
{
    begin_value(json, key);
    prof_print("-%" PRIu64, size);
}

void prof_json_count_if(struct prof_json *json, const char *key, bool known, uint64_t value)
{
    if (known)
        prof_json_count(json, key, value);
    else
        prof_json_null(json, key);
}

void prof_json_text(struct prof_json *json, const char *key, const char *value)
{
    begin_value(json, key);
    if (value)
        prof_put_json_string(value);
    else
        prof_put("null");
}

void prof_json_real(struct prof_json *json, const char *key, double value)
{
    begin_value(json, key);
    prof_put(isfinite(value) ? prof_say_exact_real(value).text : "null");
}
