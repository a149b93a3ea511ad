/* A step is one event that carries its own id, from which everything else in it follows. A test
 * can so tell of each stored event whether it is right, and which are missing or doubled. */
#ifndef TESTS_FAULTS_STEPS_H
#define TESTS_FAULTS_STEPS_H

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>

/** A lane's steps take these forms in turn. */
enum step_form {
    STEP_LITERAL_REGION,
    STEP_NAMED_REGION,
    STEP_MARK,
    STEP_COUNTER,
    STEP_FORMS
};

enum {
    /* Ids stay below 2^53, so a counter's double holds them exactly. */
    STEP_NUMBER_BITS = 40,
    STEP_USUAL_NAMES = 7,
    STEP_NAME_SIZE = 32
};

#define STEP_LITERAL_NAME "step"

static inline uint64_t step_id(unsigned lane, uint64_t number)
{
    return (uint64_t)lane << STEP_NUMBER_BITS | number;
}

static inline uint64_t step_lane(uint64_t id)
{
    return id >> STEP_NUMBER_BITS;
}

static inline uint64_t step_number(uint64_t id)
{
    return id & ((UINT64_C(1) << STEP_NUMBER_BITS) - 1);
}

/** The run-time name of a step, which a literal region has as its argument "label". */
static inline void step_name(uint64_t id, bool fresh, char name[STEP_NAME_SIZE])
{
    snprintf(name, STEP_NAME_SIZE, "step %" PRIx64, fresh ? id : id % STEP_USUAL_NAMES);
}

#endif
