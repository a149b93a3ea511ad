/* C++ names as they were written, through whichever C++ runtime is installed. */
#ifndef PROF_SYMBOLS_CORE_DEMANGLE_H
#define PROF_SYMBOLS_CORE_DEMANGLE_H

/* A malloc'ed string: a copy of `name` if that is not mangled or cannot be demangled here, and NULL
 * only if out of memory. The first mangled name may load the C++ runtime. */
char *prof_demangle(const char *name);

/* Does that loading now, for a caller that will demangle under a lock or on a thread that the host
 * may join while it holds the loader's. */
void prof_demangle_prepare(void);

#endif
