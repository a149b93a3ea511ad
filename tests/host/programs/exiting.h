/* What exiting.c shares with its allocator and its tests. */
#ifndef TESTS_HOST_PROGRAMS_EXITING_H
#define TESTS_HOST_PROGRAMS_EXITING_H

enum {
    EXITING_STATUS = 7,
    EXITING_REGIONS = 2000
};

/* Raises SIGTERM with the allocator's lock held. */
void raise_inside_malloc(void);

/* From now on, an allocation on the calling thread aborts, if the allocator is the program's own.
 */
void forbid_allocation(void);

#endif
