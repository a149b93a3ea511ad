/* A session with counters, and its values sorted into series. */
#ifndef TESTS_COUNTERS_SERIES_H
#define TESTS_COUNTERS_SERIES_H

#include "support/check.h"
#include "support/listener.h"

#include <errno.h>
#include <prof/counters.h>

/** The values of one counter. It lasts until exit. */
struct series {
    const prof_counter_info *info;
    uint32_t agent;
    size_t count;
    double last;
    double *values;
    uint64_t *times;
};

struct listener *counting_start(const char *settings);

/** Destroys the session, and checks that each value came after its counter's description. */
void counting_stop(struct listener *recording);

/** Starts and stops at once, which reads each counter at least twice. */
struct listener *record_briefly(const char *settings);

/** Waits until `count` more values of that name have arrived. */
void await_values(struct listener *recording, const char *name, size_t count);

/** Over all series of that name. */
size_t count_values(const struct listener *recording, const char *name);

/** How many ids of a kind are described. */
size_t count_described(const struct listener *recording, uint32_t kind);

const struct series *series_at(const struct listener *recording, size_t index);

/** The test fails unless exactly one of that name has values. `pci_address` may be NULL. */
const struct series *series_of(const struct listener *recording, const char *name,
                               const char *pci_address);

const prof_agent_info *agent_of(const struct listener *recording, const struct series *series);
const prof_source_info *status_of(const struct listener *recording);

/** The message with which creating a session fails with -EINVAL. */
const char *refusal_of(const char *settings);

/** "name@agent name ...", as prof_counter_list() gives them; "!" follows unavailable ones. */
const char *listing_of(const char *names, const char *agents);

#define ASSERT_NEAR(actual, expected) cr_assert_float_eq(actual, expected, 1e-9, "%g", actual)

#endif
