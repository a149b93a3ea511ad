/* Whole reads and writes, and paths. Failures are negative errno values, without a message.
 * The functions that close what they open do so on an isolated thread (see isolation.h). */
#ifndef PROF_BASE_FILE_H
#define PROF_BASE_FILE_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* A write past the file size limit or into a closed pipe raises a signal that would kill the
 * host. Between these two calls, it only fails. */
struct prof_write_guard {
    sigset_t mask;
    sigset_t pending;
};

void prof_write_guard_begin(struct prof_write_guard *guard);
void prof_write_guard_end(const struct prof_write_guard *guard);

/* A guarded write whose failure does not matter. */
void prof_write_quietly(int descriptor, const void *data, size_t size);

/* Close-on-exec, and never 0, 1 or 2: a host that closed those would print into our file. */
int prof_open(const char *path, int flags);

int prof_write_at(int descriptor, const void *data, size_t size, uint64_t offset);

/* Returns the bytes read, which are fewer than `size` only at the end of the file. */
ssize_t prof_read_at(int descriptor, void *data, size_t size, uint64_t offset);

/* Reads the start of a file, terminates it, and returns its length. */
ssize_t prof_read_text(const char *path, char *text, size_t size);

uint64_t prof_file_size(int descriptor);

/* Where we share the host's table, it may close every descriptor, as daemons do, and then get our
 * number for a file of its own. So before writing or closing, check that this is still what it was.
 * 0 for a closed one. */
uint64_t prof_file_identity(int descriptor);

/* The result is malloc'ed, or NULL. */
char *prof_path_join(const char *directory, const char *name);

/* As mkdir -p. */
int prof_make_directories(const char *path);

/* The names in a directory that start with `prefix`, with numbers in their natural order. */
struct prof_listing {
    char **names;
    size_t count;
};

int prof_list_directory(const char *path, const char *prefix, struct prof_listing *listing);
void prof_listing_free(struct prof_listing *listing);

/* 0 if it is unknown. */
uint32_t prof_online_cpus(void);

#endif
