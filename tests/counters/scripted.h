/* A provider named "test", whose counters and readings a test dictates. */
#ifndef TESTS_COUNTERS_SCRIPTED_H
#define TESTS_COUNTERS_SCRIPTED_H

#include "series.h"

#include <stdatomic.h>

struct script {
    /** Up to one without a name. Size and key are filled in. Default: one level named "calls". */
    const prof_counter_spec *counters;
    /** Gets the number of earlier reads. Default: each reading is that number. */
    void (*read)(prof_counter_set *set, unsigned call);
    int open_error;
    const char *open_reason;

    _Atomic unsigned lists;
    _Atomic unsigned opens;
    _Atomic unsigned reads;
    _Atomic unsigned closes;
};

/** `script` must be static. */
void script_register(struct script *script);

void set_all_readings(prof_counter_set *set, uint64_t value);

#endif
