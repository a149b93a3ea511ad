/* What compilers encode in a symbol: a name in their language, and suffixes for copies of it. */
#ifndef PROF_SYMBOLS_MANGLING_H
#define PROF_SYMBOLS_MANGLING_H

#include <stdbool.h>
#include <stddef.h>

/** The lengths of two starts of a symbol, here of "f.lto_priv.1.cold" or "f._omp_fn.1.cold". */
struct prof_symbol_parts {
    size_t stem;      /**< all but ".cold" and "@VERSION": the same for the clones of a function */
    size_t name;      /**< "f": without the number that keeps it from another function's symbol */
    bool is_clone;    /**< it has a suffix such as ".cold" */
    bool is_outlined; /**< the body of an OpenMP construct in `name`, which may be empty */
};

struct prof_symbol_parts prof_symbol_split(const char *symbol);

bool prof_symbol_is_rust(const char *symbol, size_t length);

/** The C++, Fortran or Rust name for the start of a symbol, or a copy of that start. The result is
 *  malloc'ed, and NULL without memory. */
char *prof_symbol_demangle(const char *symbol, size_t length);

#endif
