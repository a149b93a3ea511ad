/* Loaded objects: the program and its shared libraries. All of this takes the loader's lock. */
#ifndef PROF_BASE_MODULE_H
#define PROF_BASE_MODULE_H

#include <stdbool.h>
#include <stddef.h>

/* Keeps the one that the address lies in loaded from now on, whatever dlclose is called. */
void prof_pin_module(const void *address);

bool prof_program_is_static(void);

/* For the child of a fork, where what another thread was doing in the loader stays half done, and
 * its lock taken. This one never waits for that lock, but may leave a thread behind that does. */
bool prof_loader_is_usable(void);

/* As dlopen() and dlerror(), but a static program loads nothing. A library would bring a second C
 * library along, with a heap of its own and no knowledge of the program's threads. */
void *prof_load_library(const char *path, int flags);
const char *prof_library_error(void);

/* Loads it by its name, which gives a copy that the program has, else from each ROOT/FOLDER. A root
 * may be NULL, and `folders` ends with NULL. */
void *prof_find_library(const char *name, const char *const *roots, size_t root_count,
                        const char *const *folders);

/* For a list of functions, as in X(elf_begin) X(elf_end): a struct's members, and their names. A
 * header's macros may choose a version of the function before its name is quoted. */
#define PROF_FUNCTION_POINTER(name)                               \
    __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) \
                             */
#define PROF_FUNCTION_NAME(name) PROF_QUOTED_NAME(name) "\0"
#define PROF_QUOTED_NAME(name) #name

/* Fills consecutive function pointers at `table`, one for each of the names, which each end with
 * "\0". Gives the first name that `library` lacks, or NULL. A NULL library lacks them all. */
const char *prof_bind_functions(void *library, const char *names, void *table);

/* For a library that keeps no descriptor from its start: the loader's own descriptors are then
 * isolated ones. `name` must be a literal. */
void *prof_load_helper_library(const char *name);

/* What to do about a library that could not be loaded: `usual`, unless the program is static. */
const char *prof_library_remedy(const char *usual);

#endif
