#include "report/html/data.h"

#include "export/printing.h"
#include "report/text/escape.h"

#include <math.h>
#include <stdio.h>

static void put_key(struct prof_bytes *data, const char *key)
{
    if (!key)
        return;
    prof_append(data, "\"");
    prof_append(data, key);
    prof_append(data, "\":");
}

/* A comma follows every value, and closing a bracket takes the last one back. */
static void put_value(struct prof_bytes *data, const char *key, const char *value)
{
    put_key(data, key);
    prof_append(data, value);
    prof_append(data, ",");
}

void prof_data_open(struct prof_bytes *data, const char *key, char bracket)
{
    put_key(data, key);
    prof_bytes_put(data, &bracket, 1);
}

void prof_data_close(struct prof_bytes *data, char bracket)
{
    if (data->size && data->data[data->size - 1] == ',')
        data->size--;
    put_value(data, NULL, (char[]){bracket, '\0'});
}

void prof_data_null(struct prof_bytes *data, const char *key)
{
    put_value(data, key, "null");
}

void prof_data_bool(struct prof_bytes *data, const char *key, bool value)
{
    put_value(data, key, value ? "true" : "false");
}

void prof_data_count(struct prof_bytes *data, const char *key, uint64_t value)
{
    put_key(data, key);
    prof_append_unsigned(data, value);
    prof_append(data, ",");
}

void prof_data_rank(struct prof_bytes *data, const char *key, int64_t rank)
{
    if (rank < 0)
        prof_data_null(data, key);
    else
        prof_data_count(data, key, (uint64_t)rank);
}

void prof_data_real(struct prof_bytes *data, const char *key, double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.9g", value);
    put_value(data, key, isfinite(value) ? text : "null");
}

static void put_text(struct prof_bytes *data, const char *key, const char *text, size_t limit)
{
    enum {
        LONGEST_PIECE = 8
    };
    if (!text) {
        prof_data_null(data, key);
        return;
    }
    char safe[PROF_DATA_SENTENCE_BYTES + 2 * LONGEST_PIECE];
    prof_escape_for_terminal(text, safe, limit + 2 * LONGEST_PIECE);
    const bool is_cut = strlen(safe) > limit;
    if (is_cut)
        prof_escape_for_terminal(text, safe, limit);

    put_key(data, key);
    prof_append(data, "\"");
    for (const char *at = safe; *at;) {
        const size_t plain = strcspn(at, "<\"\\");
        prof_bytes_put(data, at, plain);
        at += plain;
        /* Without a <, nothing can end the script or begin a comment in it. */
        if (*at == '<')
            prof_append(data, "\\u003c");
        else if (*at)
            prof_append(data, (char[]){'\\', *at, '\0'});
        at += *at != '\0';
    }
    prof_append(data, is_cut ? "\\u2026\"," : "\",");
}

void prof_data_name(struct prof_bytes *data, const char *key, const char *name)
{
    put_text(data, key, name, PROF_DATA_NAME_BYTES);
}

void prof_data_sentence(struct prof_bytes *data, const char *key, const char *sentence)
{
    put_text(data, key, sentence, PROF_DATA_SENTENCE_BYTES);
}

void prof_data_binary(struct prof_bytes *data, const char *key, struct prof_bytes *binary)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    put_key(data, key);
    prof_append(data, "\"");
    for (size_t at = 0; at < binary->size; at += 3) {
        const size_t count = binary->size - at < 3 ? binary->size - at : 3;
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)binary->data[at + i] << (16 - 8 * i);
        char group[] = "====";
        for (size_t i = 0; i <= count; i++)
            group[i] = digits[bits >> (18 - 6 * i) & 63];
        prof_bytes_put(data, group, 4);
    }
    prof_append(data, "\",");
    data->failed |= binary->failed;
    prof_bytes_clear(binary);
}
