/* A real file, which a fuzzer's input damages. Random bytes would seldom get past the first checks
 * of a large structure, and would mostly land in its padding. */
#ifndef TESTS_FUZZ_SPECIMEN_H
#define TESTS_FUZZ_SPECIMEN_H

#include "base/bytes.h"

struct specimen {
    int descriptor;
    uint8_t *original;
    size_t size;
    /* The offsets of the bytes near one that is not zero. */
    size_t *places;
    size_t place_count;
};

/* It lasts until exit. */
struct specimen specimen_open(const char *path);

/* Reads `edits` as a list of changes to the file, and calls `use` while they are in place. */
void specimen_damage(const struct specimen *specimen, struct prof_input edits,
                     void (*use)(const struct specimen *specimen));

#endif
