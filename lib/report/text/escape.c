#include "report/text/escape.h"

#include "base/escaping.h"
#include "report/text/output.h"

#include <ctype.h>
#include <string.h>
#include <wchar.h>

static size_t width_of(struct prof_piece piece)
{
    if (piece.code < 0x80)
        return strlen(piece.text);
    int width = wcwidth((wchar_t)piece.code);
    return width < 0 ? 1 : (size_t)width;
}

static void put_range(const char *text, const char *end)
{
    while (text < end) {
        const char *plain = text;
        while (text < end && prof_is_plain(*text))
            text++;
        prof_put_bytes(plain, (size_t)(text - plain));
        if (text < end) {
            struct prof_piece piece = prof_take_piece(&text, PROF_FOR_TERMINAL);
            prof_put(piece.text);
        }
    }
}

static size_t width_of_range(const char *text, const char *end)
{
    size_t width = 0;
    while (text < end)
        width += width_of(prof_take_piece(&text, PROF_FOR_TERMINAL));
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
        put_range(text, end);
        return width;
    }

    /* Generated names tend to differ at their ends, so a third of the room goes there. */
    size_t room = max_width > strlen(ellipsis) ? max_width - strlen(ellipsis) : 0;
    size_t head = 0;
    size_t tail = width;
    const char *head_end = text;
    const char *tail_start = text;
    while (tail_start < end && head + tail > room) {
        tail -= width_of(prof_take_piece(&tail_start, PROF_FOR_TERMINAL));
        if (width - tail <= room - room / 3) {
            head = width - tail;
            head_end = tail_start;
        }
    }
    put_range(text, head_end);
    prof_put(ellipsis);
    put_range(tail_start, end);
    return head + strlen(ellipsis) + tail;
}

/* A number and its unit count as one word. */
static const char *end_of_word(const char *word)
{
    static const char *const units[] = {"ns", "us", "ms", "s", "min", "h"};
    const char *end = strchrnul(word, ' ');
    if (!*end || end == word || !isdigit((unsigned char)end[-1]))
        return end;
    size_t length = strcspn(end + 1, " .,:;)");
    for (size_t i = 0; i < PROF_LENGTH_OF(units); i++) {
        if (strlen(units[i]) == length && strncmp(end + 1, units[i], length) == 0)
            return strchrnul(end + 1, ' ');
    }
    return end;
}

void prof_put_paragraph(const char *text, size_t column)
{
    const size_t indent = column;
    const size_t line_width = prof_output_width();
    while (*text) {
        const char *end = end_of_word(text);
        size_t width = width_of_range(text, end);
        if (column > indent && column + 1 + width > line_width) {
            prof_put("\n");
            prof_put_spaces(indent);
            column = indent;
        } else if (column > indent) {
            prof_put(" ");
            column++;
        }
        put_range(text, end);
        column += width;
        text = *end ? end + 1 : end;
    }
    prof_put("\n");
}

void prof_escape_for_terminal(const char *text, char *buffer, size_t size)
{
    size_t used = 0;
    while (*text) {
        struct prof_piece piece = prof_take_piece(&text, PROF_FOR_TERMINAL);
        size_t length = strlen(piece.text);
        if (used + length >= size)
            break;
        memcpy(buffer + used, piece.text, length);
        used += length;
    }
    buffer[used] = '\0';
}
