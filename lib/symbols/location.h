/* What the symbol layer knows of a module, and what it says about an address. */
#ifndef PROF_SYMBOLS_LOCATION_H
#define PROF_SYMBOLS_LOCATION_H

#include <stdbool.h>
#include <stdint.h>

enum {
    PROF_MOST_INLINED = 64
};

struct prof_location {
    const char *function; /**< demangled; without a symbol "[libfoo.so]", or "[unknown]" */
    const char *origin;   /**< tells apart functions of one name and module; mostly NULL */
    const char *module;   /**< its file name, or NULL */
    const char *file;     /**< NULL without line information */
    uint32_t line;
    bool is_inlined; /**< into the next location */
};

/** The file that ran. Its strings come from a pool, so that the struct can be a key. */
struct prof_file_identity {
    const char *path;
    const char *build_id; /**< NULL if it has none */
    uint64_t fingerprint; /**< of a file without a build id; 0 if unknown */
};

#endif
