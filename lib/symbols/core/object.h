/* The function and source line at an address of an ELF file, for a program that is running. An open
 * object holds no descriptor. It is for one thread at a time, and its addresses are the file's. */
#ifndef PROF_SYMBOLS_CORE_OBJECT_H
#define PROF_SYMBOLS_CORE_OBJECT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Takes the loader's lock the first time. NULL, or why there is no elfutils. */
const char *prof_elfutils_load(void);

struct prof_object;

/* Maps the file, closes `descriptor`, and looks for a debug file by its build id. Lines load slowly
 * from compressed sections. For an isolated thread. NULL if elfutils has not been loaded, or cannot
 * read it. */
struct prof_object *prof_object_open(int descriptor, const char *path, bool wants_lines);

/* The same for a file in memory, with lines. It takes over the malloc'ed bytes. */
struct prof_object *prof_object_adopt(char *bytes, size_t size);

/* These accept NULL. What they give is valid until the close. */
void prof_object_close(struct prof_object *object);

/* The function's symbol, and how far into it the address is; or NULL. Reads the whole table. */
const char *prof_object_symbol(const struct prof_object *object, uint64_t address,
                               uint64_t *offset);

/* Sets `file` unless it gives 0. */
uint32_t prof_object_line(struct prof_object *object, uint64_t address, const char **file);

#endif
