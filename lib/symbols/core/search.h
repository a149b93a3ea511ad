/* The places where a copy of a module, or its debug file, may be. */
#ifndef PROF_SYMBOLS_CORE_SEARCH_H
#define PROF_SYMBOLS_CORE_SEARCH_H

#include <stdbool.h>

struct prof_symbol_search {
    const char *path;     /**< where the module was loaded from */
    const char *name;     /**< the file name to look for; NULL for the module's own */
    const char *build_id; /**< or NULL */
    const char *folders;  /**< further ones, split by colons; or NULL */
    bool (*accept)(const char *candidate, void *context);
    void *context;
};

/** Offers paths until `accept` gives true, and says whether it did. */
bool prof_symbol_search(struct prof_symbol_search search);

#endif
