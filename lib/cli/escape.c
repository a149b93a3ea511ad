#include "cli/escape.h"

#include "cli/output.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum destination {
    TO_TERMINAL,
    TO_JSON,
    TO_CSV
};

/* What one character, or one stray byte, is written as. */
struct piece {
    char text[8];
    size_t width;
};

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

static bool reads_as_escape(const char *text, enum destination destination)
{
    static const char digits[] = "0123456789abcdef";
    if (text[0] != '\\' || text[1] != 'x' || !text[2] || !text[3])
        return false;
    const char *high = strchr(digits, text[2]);
    const char *low = strchr(digits, text[3]);
    if (!high || !low)
        return false;
    uint32_t byte = (uint32_t)((high - digits) * 16 + (low - digits));
    return byte >= 0x80 || byte == '\\' || (destination != TO_JSON && is_control(byte));
}

static bool needs_byte_escape(uint32_t code, enum destination destination)
{
    if (destination == TO_CSV && (code == '\n' || code == '\r' || code == '\t'))
        return false;
    return destination != TO_JSON && is_control(code);
}

static size_t width_of(uint32_t code)
{
    int width = code < 0x80 ? 1 : wcwidth((wchar_t)code);
    return width < 0 ? 1 : (size_t)width;
}

/* Takes the next piece of a text that has not ended. */
static struct piece take_piece(const char **text, enum destination destination)
{
    struct piece piece = {.width = 4};
    uint32_t code = 0;
    size_t length = decode(*text, &code);
    if (!length || needs_byte_escape(code, destination) || reads_as_escape(*text, destination)) {
        length = 1;
        snprintf(piece.text, sizeof piece.text, "%s%02x", destination == TO_JSON ? "\\\\x" : "\\x",
                 (unsigned char)**text);
    } else if (destination == TO_JSON && is_control(code)) {
        snprintf(piece.text, sizeof piece.text, "\\u%04x", (uint16_t)code);
    } else if (destination == TO_JSON && (code == '"' || code == '\\')) {
        snprintf(piece.text, sizeof piece.text, "\\%c", **text);
    } else if (destination == TO_CSV && code == '"') {
        memcpy(piece.text, "\"\"", 3);
    } else {
        memcpy(piece.text, *text, length);
        piece.width = width_of(code);
    }
    *text += length;
    return piece;
}

static bool is_plain(char c)
{
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

static void put_range(const char *text, const char *end, enum destination destination)
{
    while (text < end) {
        const char *plain = text;
        while (text < end && is_plain(*text))
            text++;
        prof_put_bytes(plain, (size_t)(text - plain));
        if (text < end) {
            struct piece piece = take_piece(&text, destination);
            prof_put(piece.text);
        }
    }
}

static size_t width_of_range(const char *text, const char *end)
{
    size_t width = 0;
    while (text < end)
        width += take_piece(&text, TO_TERMINAL).width;
    return width;
}

size_t prof_text_width(const char *text)
{
    return *text ? width_of_range(text, strchr(text, '\0')) : 2;
}

size_t prof_put_text(const char *text, size_t max_width)
{
    static const char ellipsis[] = "...";
    const char *end = strchr(text, '\0');
    size_t width = prof_text_width(text);
    if (!*text)
        prof_put("\"\"");
    if (width <= max_width || width <= strlen(ellipsis)) {
        put_range(text, end, TO_TERMINAL);
        return width;
    }

    /* Generated names tend to differ at their ends, so a third of the room goes there. */
    size_t room = max_width > strlen(ellipsis) ? max_width - strlen(ellipsis) : 0;
    size_t head = 0;
    size_t tail = width;
    const char *head_end = text;
    const char *tail_start = text;
    while (tail_start < end && head + tail > room) {
        tail -= take_piece(&tail_start, TO_TERMINAL).width;
        if (width - tail <= room - room / 3) {
            head = width - tail;
            head_end = tail_start;
        }
    }
    put_range(text, head_end, TO_TERMINAL);
    prof_put(ellipsis);
    put_range(tail_start, end, TO_TERMINAL);
    return head + strlen(ellipsis) + tail;
}

void prof_put_paragraph(const char *text, size_t column)
{
    const size_t indent = column;
    const size_t line_width = prof_output_width();
    while (*text) {
        const char *end = strchrnul(text, ' ');
        size_t width = width_of_range(text, end);
        if (column > indent && column + 1 + width > line_width) {
            prof_put("\n");
            prof_put_spaces(indent);
            column = indent;
        } else if (column > indent) {
            prof_put(" ");
            column++;
        }
        put_range(text, end, TO_TERMINAL);
        column += width;
        text = *end ? end + 1 : end;
    }
    prof_put("\n");
}

void prof_escape_for_terminal(const char *text, char *buffer, size_t size)
{
    size_t used = 0;
    while (*text) {
        struct piece piece = take_piece(&text, TO_TERMINAL);
        size_t length = strlen(piece.text);
        if (used + length >= size)
            break;
        memcpy(buffer + used, piece.text, length);
        used += length;
    }
    buffer[used] = '\0';
}

void prof_put_json_string(const char *text)
{
    prof_put("\"");
    put_range(text, strchr(text, '\0'), TO_JSON);
    prof_put("\"");
}

/* A text that starts with an apostrophe gets one too, to keep it apart from a guarded one. */
static bool needs_apostrophe(const char *text)
{
    const char *first = text + strspn(text, " ");
    return *text == '\'' || (*first && strchr("=+-@\t\r\n", *first));
}

void prof_put_csv_text(const char *text)
{
    /* Semicolons and tabs separate cells in some locales, and what follows could be a formula. */
    bool quoted = !*text || *text == ' ' || strpbrk(text, "\",;\t\r\n");
    prof_put(quoted ? "\"" : "");
    prof_put(needs_apostrophe(text) ? "'" : "");
    put_range(text, strchr(text, '\0'), TO_CSV);
    prof_put(quoted ? "\"" : "");
}
