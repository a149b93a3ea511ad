/* The kinds of <prof/causal.h>. */
#include "model/fields.h"

#include <prof/causal.h>

static const prof_field causal_experiment_fields[] = {
    FIELD(prof_causal_experiment, start_ns, TIME),
    FIELD(prof_causal_experiment, end_ns, TIME),
    FIELD(prof_causal_experiment, name, NAME),
    FIELD(prof_causal_experiment, target_type, U32),
    FIELD(prof_causal_experiment, speedup_percent, U32),
    FIELD(prof_causal_experiment, trial, U64),
    FIELD(prof_causal_experiment, progress_point, NAME),
    FIELD(prof_causal_experiment, visits, U64),
    FIELD(prof_causal_experiment, delay_ns, U64),
};

static const prof_field causal_presence_fields[] = {
    FIELD(prof_causal_presence, start_ns, TIME), FIELD(prof_causal_presence, end_ns, TIME),
    FIELD(prof_causal_presence, name, NAME),     FIELD(prof_causal_presence, target_type, U32),
    FIELD(prof_causal_presence, samples, U32),   FIELD(prof_causal_presence, trial, U64),
};

const prof_schema prof_causal_kinds[PROF_KIND_LIMIT] = {
    [PROF_KIND_CAUSAL_EXPERIMENT] = SCHEMA(causal_experiment, prof_causal_experiment),
    [PROF_KIND_CAUSAL_PRESENCE] = SCHEMA(causal_presence, prof_causal_presence),
};
