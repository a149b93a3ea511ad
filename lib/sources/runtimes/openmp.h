/* Whether an OpenMP runtime will take the adapter that it is given. */
#ifndef PROF_SOURCES_RUNTIMES_OPENMP_H
#define PROF_SOURCES_RUNTIMES_OPENMP_H

#include "session/source.h"

/* `tool` is the value of OMP_TOOL, or NULL. */
void prof_openmp_judge(const char *tool, bool runs_on_libgomp, struct prof_source_status *status);

#endif
