/* C++ names as they were written, through whichever C++ runtime is installed. */
#ifndef PROF_BASE_DEMANGLE_H
#define PROF_BASE_DEMANGLE_H

/* A malloc'ed string: a copy of `name` if that is not mangled or cannot be demangled here, and NULL
 * only if out of memory. The first mangled name may load the C++ runtime. */
char *prof_demangle(const char *name);

#endif
