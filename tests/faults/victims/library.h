/* What library.c offers to loader.c, and how much they record. */
#ifndef TESTS_FAULTS_LIBRARY_H
#define TESTS_FAULTS_LIBRARY_H

enum {
    LIBRARY_LOADS = 10,
    /** By each of two threads, at each load. */
    LIBRARY_REGIONS = 1000
};

struct library {
    /** Starts a session of the library's own, and destroys it. */
    int (*start)(const char *store);
    void (*work)(void);
    int (*finish)(void);
};

#endif
