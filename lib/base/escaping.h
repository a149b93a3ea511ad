/* Writing arbitrary bytes so that they stay text.
 *
 * A byte that the destination cannot hold becomes \xHH. Where the original has a backslash that
 * would read as such an escape, the backslash becomes \x5c, so distinct texts stay distinct.
 */
#ifndef PROF_BASE_ESCAPING_H
#define PROF_BASE_ESCAPING_H

#include "base/printing.h"

enum prof_escaping {
    PROF_FOR_TERMINAL,
    PROF_FOR_JSON,   /**< between a string's quotes */
    PROF_FOR_SCRIPT, /**< as for a terminal, and then as JSON without a <, which could end a script
                      */
    PROF_FOR_CSV,    /**< between a cell's quotes */
    PROF_FOR_UTF8,   /**< a place that takes any valid UTF-8 */
    PROF_FOR_FOLDED, /**< as for a terminal, and without semicolons */
};

/** What one character, or one stray byte, is written as. */
struct prof_piece {
    char text[8];
    uint32_t code; /**< of a character that is written as itself; else 0 */
};

/** Takes the next piece of a text that has not ended. */
struct prof_piece prof_take_piece(const char **text, enum prof_escaping escaping);

/** Such a byte is its own piece everywhere. */
static inline bool prof_is_plain(char c)
{
    return c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != ';' && c != '<';
}

/** Adds no NUL. */
void prof_append_escaped(struct prof_bytes *bytes, const char *text, enum prof_escaping escaping);

/** With its quotes. */
void prof_append_json_string(struct prof_bytes *bytes, const char *text);

/** A cell: quoted if need be, and with an apostrophe before what a spreadsheet would take for a
 *  formula. */
void prof_append_csv_text(struct prof_bytes *bytes, const char *text);

#endif
