#include "model/fields.h"

const prof_schema prof_sampling_kinds[PROF_KIND_LIMIT] = {{0}};
