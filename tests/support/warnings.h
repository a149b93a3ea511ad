/* A logger that keeps prof's warnings for the test to look at. */
#ifndef TESTS_SUPPORT_WARNINGS_H
#define TESTS_SUPPORT_WARNINGS_H

#include <stddef.h>

/** Installs the logger, and forgets earlier warnings. */
void warnings_capture(void);

size_t warnings_count(void);

/** The warnings so far, one a line; valid until exit. */
const char *warnings_text(void);

#endif
