/* Standard output and messages. A failed write is remembered, and later ones are skipped. */
#ifndef PROF_REPORT_TEXT_OUTPUT_H
#define PROF_REPORT_TEXT_OUTPUT_H

#include "base/error.h"
#include "base/json.h"

#include "base/arithmetic.h"

enum prof_exit {
    PROF_EXIT_DONE = 0,
    PROF_EXIT_FAILED = 1,
    PROF_EXIT_USAGE = 2
};

void prof_output_begin(void);

/** Flushes, and gives the exit status: `status`, or failure if output was lost. That the reader of
 *  a pipe has gone is no failure. */
int prof_output_end(int status);

/** Sends standard output to a file outside of `stores`, and gives an exit status. The file appears
 *  in prof_output_end(), unless the command or a write has failed. */
int prof_output_redirect(const char *path, const char *const *stores);

/** Says that the output is whole, whatever the exit status will be. */
void prof_output_keep(void);

/** False once a write has failed: long loops should stop then. */
bool prof_output_works(void);
bool prof_output_flush(void);

bool prof_output_is_terminal(void);

/** In columns: COLUMNS, else the terminal's, else 120. */
size_t prof_output_width(void);
size_t prof_output_height(void);

/* These write as they are told. Text from a store or from the user goes through escape.h. */
void prof_put_bytes(const char *bytes, size_t size);
void prof_put(const char *text);
void prof_put_spaces(size_t count);
void prof_print(const char *format, ...) PROF_PRINTF(1);

/** Writes the bytes out, and clears them. */
void prof_put_drained(struct prof_bytes *bytes);

/** For one JSON value on standard output. */
struct prof_json prof_output_json(void);

/** Each writes a line to standard error, made safe for a terminal. */
void prof_tell(const char *format, ...) PROF_PRINTF(1);
int prof_fail(const char *format, ...) PROF_PRINTF(1);   /**< returns PROF_EXIT_FAILED */
int prof_misuse(const char *format, ...) PROF_PRINTF(1); /**< returns PROF_EXIT_USAGE */

/** The exit status for 0 or a negative errno value, which is told. */
int prof_exit_status_of(int err);

#endif
