#include "report/html/data.h"

#include <math.h>
#include <stdio.h>

void prof_data_rank(struct prof_json *data, const char *key, int64_t rank)
{
    prof_json_count_if(data, key, rank >= 0, (uint64_t)rank);
}

void prof_data_real(struct prof_json *data, const char *key, double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.9g", value);
    prof_json_literal(data, key, isfinite(value) ? text : "null");
}

static void put_text(struct prof_json *data, const char *key, const char *text, size_t limit)
{
    prof_json_literal(data, key, text ? "\"" : "null");
    if (!text)
        return;
    const size_t length = strnlen(text, limit + 1);
    for (const char *end = text + (length > limit ? limit - 1 : length); text < end;)
        prof_append(data->out, prof_take_piece(&text, PROF_FOR_SCRIPT).text);
    prof_append(data->out, *text ? "\\u2026\"" : "\"");
}

void prof_data_name(struct prof_json *data, const char *key, const char *name)
{
    put_text(data, key, name, PROF_DATA_NAME_BYTES);
}

void prof_data_sentence(struct prof_json *data, const char *key, const char *sentence)
{
    put_text(data, key, sentence, PROF_DATA_SENTENCE_BYTES);
}

void prof_data_binary(struct prof_json *data, const char *key, struct prof_bytes *binary)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    prof_json_literal(data, key, "\"");
    for (size_t at = 0; at < binary->size; at += 3) {
        const size_t count = binary->size - at < 3 ? binary->size - at : 3;
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)binary->data[at + i] << (16 - 8 * i);
        char group[] = "====";
        for (size_t i = 0; i <= count; i++)
            group[i] = digits[bits >> (18 - 6 * i) & 63];
        prof_bytes_put(data->out, group, 4);
    }
    prof_append(data->out, "\"");
    data->out->failed |= binary->failed;
    prof_bytes_clear(binary);
}
