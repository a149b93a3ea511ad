#include "model/fields.h"

const prof_schema prof_causal_kinds[PROF_KIND_LIMIT] = {{0}};
