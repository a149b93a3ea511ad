/* Reading a store that may be damaged, and comparing it with what it held before. */
#ifndef TESTS_FAULTS_SALVAGE_H
#define TESTS_FAULTS_SALVAGE_H

#include <prof/prof.h>
#include <stdbool.h>

struct salvage {
    int error;         /**< from opening or reading */
    const char *cause; /**< the first complaint of any sort; NULL if there was none */
    size_t count;
    size_t nameless; /**< how many say that their name was lost */
    /** Of each finished event and each summary, sorted. */
    struct fingerprint *fingerprints;
};

/** Never fails the test, but ends it with SIGALRM if the reader hangs. */
struct salvage salvage_read(const char *store);
void salvage_free(struct salvage *salvage);

/** How many records of `part` are not in `whole`, or are there less often. A record may differ by
 *  saying that its names were lost. */
size_t salvage_count_strangers(const struct salvage *part, const struct salvage *whole);

#endif
