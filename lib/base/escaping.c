#include "base/escaping.h"

#include <stdio.h>

/* The length of the UTF-8 sequence at `text`, or 0 if there is no valid one (RFC 3629). */
static size_t decode(const char *text, uint32_t *code)
{
    static const uint32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;

    size_t length = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < least_of_length[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

/* Controls, line separators, and the marks that change the direction of what follows. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x61c || code == 0x200e ||
           code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static bool keeps_controls(enum prof_escaping escaping)
{
    return escaping == PROF_FOR_JSON || escaping == PROF_FOR_UTF8;
}

static bool is_json(enum prof_escaping escaping)
{
    return escaping == PROF_FOR_JSON || escaping == PROF_FOR_SCRIPT;
}

static bool reads_as_escape(const char *text, enum prof_escaping escaping)
{
    static const char digits[] = "0123456789abcdef";
    if (text[0] != '\\' || text[1] != 'x' || !text[2] || !text[3])
        return false;
    const char *high = strchr(digits, text[2]);
    const char *low = strchr(digits, text[3]);
    if (!high || !low)
        return false;
    uint32_t byte = (uint32_t)((high - digits) * 16 + (low - digits));
    return byte >= 0x80 || byte == '\\' || (escaping == PROF_FOR_FOLDED && byte == ';') ||
           (!keeps_controls(escaping) && is_control(byte));
}

static bool needs_byte_escape(uint32_t code, enum prof_escaping escaping)
{
    if (escaping == PROF_FOR_CSV && (code == '\n' || code == '\r' || code == '\t'))
        return false;
    if (escaping == PROF_FOR_FOLDED && code == ';')
        return true;
    return !keeps_controls(escaping) && is_control(code);
}

struct prof_piece prof_take_piece(const char **text, enum prof_escaping escaping)
{
    struct prof_piece piece = {0};
    uint32_t code = 0;
    size_t length = decode(*text, &code);
    if (!length || needs_byte_escape(code, escaping) || reads_as_escape(*text, escaping)) {
        length = 1;
        snprintf(piece.text, sizeof piece.text, "%s%02x", is_json(escaping) ? "\\\\x" : "\\x",
                 (unsigned char)**text);
    } else if ((escaping == PROF_FOR_JSON && is_control(code)) ||
               (escaping == PROF_FOR_SCRIPT && code == '<')) {
        snprintf(piece.text, sizeof piece.text, "\\u%04x", (uint16_t)code);
    } else if (is_json(escaping) && (code == '"' || code == '\\')) {
        snprintf(piece.text, sizeof piece.text, "\\%c", **text);
    } else if (escaping == PROF_FOR_CSV && code == '"') {
        memcpy(piece.text, "\"\"", 3);
    } else {
        memcpy(piece.text, *text, length);
        piece.code = code;
    }
    *text += length;
    return piece;
}

void prof_append_escaped(struct prof_bytes *bytes, const char *text, enum prof_escaping escaping)
{
    while (*text) {
        const char *plain = text;
        while (prof_is_plain(*text))
            text++;
        prof_bytes_put(bytes, plain, (size_t)(text - plain));
        if (*text)
            prof_append(bytes, prof_take_piece(&text, escaping).text);
    }
}

void prof_append_json_string(struct prof_bytes *bytes, const char *text)
{
    prof_append(bytes, "\"");
    prof_append_escaped(bytes, text, PROF_FOR_JSON);
    prof_append(bytes, "\"");
}

/* A text that starts with an apostrophe gets one too, to keep it apart from a guarded one. */
static bool needs_apostrophe(const char *text)
{
    const char *first = text + strspn(text, " ");
    return *text == '\'' || (*first && strchr("=+-@\t\r\n", *first));
}

void prof_append_csv_text(struct prof_bytes *bytes, const char *text)
{
    /* Semicolons and tabs separate cells in some locales, and what follows could be a formula. */
    const char *quote = !*text || *text == ' ' || strpbrk(text, "\",;\t\r\n") ? "\"" : "";
    prof_append(bytes, quote);
    prof_append(bytes, needs_apostrophe(text) ? "'" : "");
    prof_append_escaped(bytes, text, PROF_FOR_CSV);
    prof_append(bytes, quote);
}
