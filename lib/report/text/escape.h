/* Writing arbitrary bytes to standard output, escaped as base/escaping.h says. */
#ifndef PROF_REPORT_TEXT_ESCAPE_H
#define PROF_REPORT_TEXT_ESCAPE_H

#include <stddef.h>

/** The columns that prof_put_text() needs to show all of it. */
size_t prof_text_width(const char *text);

/** For a terminal, in at most `max_width` columns: the middle of a longer text gives way to "...".
 *  An empty text shows as "". Returns the columns used. */
size_t prof_put_text(const char *text, size_t max_width);

/** For a terminal, broken at spaces to fit it, and with a final newline. The first line starts at
 *  `column`, and the others are indented to it. */
void prof_put_paragraph(const char *text, size_t column);

/** Cuts what does not fit the buffer. */
void prof_escape_for_terminal(const char *text, char *buffer, size_t size);

#endif
