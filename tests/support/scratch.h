/* A temporary directory for each test, and small file helpers. Failures fail the test. */
#ifndef TESTS_SUPPORT_SCRATCH_H
#define TESTS_SUPPORT_SCRATCH_H

#include <stdbool.h>
#include <stddef.h>

/** The test's directory: made at first use, and removed when the process that made it exits. */
const char *scratch_dir(void);

/** A path inside scratch_dir(), valid until exit. Nothing is created there. */
const char *scratch_path(const char *format, ...) __attribute__((format(printf, 1, 2)));

/** A formatted string that is valid until exit. */
const char *scratch_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/** The only path that matches a shell pattern, valid until exit. */
const char *only_match(const char *pattern);
size_t count_matches(const char *pattern);

bool path_exists(const char *path);
void remove_tree(const char *path);

/** The file's bytes and a final NUL, for free(). `size` may be NULL. */
char *read_file(const char *path, size_t *size);
void write_file(const char *path, const void *bytes, size_t size);

#endif
