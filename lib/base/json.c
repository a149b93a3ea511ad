#include "base/json.h"

#include <math.h>

enum {
    DRAIN_BYTES = 64 << 10
};

/* Bytes that were drained ended with a value. */
static bool follows_value(const struct prof_json *json)
{
    const struct prof_bytes *out = json->out;
    const int last = out->size ? out->data[out->size - 1] : 0;
    return last ? last != '[' && last != '{' && last != ':' : json->depth > 0;
}

static void begin_line(const struct prof_json *json)
{
    if (!json->is_indented || json->in_row)
        return;
    prof_append(json->out, "\n");
    for (uint32_t i = 0; i < json->depth; i++)
        prof_append(json->out, "  ");
}

static void begin_member(struct prof_json *json, const char *key, uint32_t repeats)
{
    struct prof_bytes *out = json->out;
    if (follows_value(json))
        prof_append(out, json->is_indented && json->in_row ? ", " : ",");
    if (json->depth)
        begin_line(json);
    if (!key)
        return;
    prof_append(out, "\"");
    prof_append_escaped(out, key, PROF_FOR_JSON);
    if (repeats) {
        prof_append(out, "#");
        prof_append_unsigned(out, repeats + 1);
    }
    prof_append(out, json->is_indented ? "\": " : "\":");
}

void prof_json_literal(struct prof_json *json, const char *key, const char *value)
{
    begin_member(json, key, 0);
    prof_append(json->out, value);
}

static void close_bracket(struct prof_json *json, const char *bracket)
{
    const bool has_values = follows_value(json);
    json->depth--;
    if (has_values)
        begin_line(json);
    prof_append(json->out, bracket);
    if (json->is_indented && !json->depth)
        prof_append(json->out, "\n");
    if (json->drain && (!json->depth || json->out->size >= DRAIN_BYTES))
        json->drain(json->out);
}

void prof_json_begin_object(struct prof_json *json, const char *key)
{
    prof_json_literal(json, key, "{");
    json->depth++;
}

void prof_json_end_object(struct prof_json *json)
{
    close_bracket(json, "}");
}

void prof_json_begin_array(struct prof_json *json, const char *key)
{
    prof_json_literal(json, key, "[");
    json->depth++;
}

void prof_json_end_array(struct prof_json *json)
{
    close_bracket(json, "]");
}

void prof_json_begin_row(struct prof_json *json)
{
    prof_json_begin_object(json, NULL);
    json->in_row = true;
}

void prof_json_end_row(struct prof_json *json)
{
    prof_json_end_object(json);
    json->in_row = false;
}

void prof_json_null(struct prof_json *json, const char *key)
{
    prof_json_literal(json, key, "null");
}

void prof_json_bool(struct prof_json *json, const char *key, bool value)
{
    prof_json_literal(json, key, value ? "true" : "false");
}

void prof_json_count(struct prof_json *json, const char *key, uint64_t value)
{
    begin_member(json, key, 0);
    prof_append_unsigned(json->out, value);
}

void prof_json_negative(struct prof_json *json, const char *key, uint64_t size)
{
    prof_json_literal(json, key, "-");
    prof_append_unsigned(json->out, size);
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
    prof_json_literal(json, key, value ? "" : "null");
    if (value)
        prof_append_json_string(json->out, value);
}

void prof_json_real(struct prof_json *json, const char *key, double value)
{
    prof_json_literal(json, key, isfinite(value) ? "" : "null");
    if (isfinite(value))
        prof_append_double(json->out, value);
}

void prof_json_words(struct prof_json *json, const char *key, const uint64_t *words, size_t count)
{
    prof_json_begin_array(json, key);
    for (size_t i = 0; i < count; i++) {
        begin_member(json, NULL, 0);
        prof_append_signed(json->out, (int64_t)words[i]);
    }
    prof_json_end_array(json);
}

static void append_value(struct prof_bytes *out, const prof_arg *arg)
{
    if (arg->type == PROF_ARG_INT) {
        prof_append_signed(out, arg->value.i);
    } else if (arg->type == PROF_ARG_UINT) {
        prof_append_unsigned(out, arg->value.u);
    } else if (arg->type == PROF_ARG_DOUBLE) {
        const char *quote = isfinite(arg->value.d) ? "" : "\"";
        prof_append(out, quote);
        prof_append_double(out, arg->value.d);
        prof_append(out, quote);
    } else if (arg->type == PROF_ARG_STRING && arg->value.s) {
        prof_append_json_string(out, arg->value.s);
    } else {
        prof_append(out, "null");
    }
}

void prof_json_members(struct prof_json *json, const prof_arg *args, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        begin_member(json, args[i].key ? args[i].key : "", prof_repeats_of_key(args, i));
        append_value(json->out, &args[i]);
    }
}

void prof_json_args(struct prof_json *json, const char *key, const prof_arg *args, size_t count)
{
    prof_json_begin_object(json, key);
    prof_json_members(json, args, count);
    prof_json_end_object(json);
}
