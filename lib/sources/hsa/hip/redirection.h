/* Sends the program's calls of HIP's functions to wrappers.
 *
 * HIP's dynamic symbols get the wrappers' addresses, for all that the loader resolves from then on,
 * and for dlsym(). References that it has resolved to HIP already are rewritten. One that leads to
 * a preloaded tool stays as it is.
 */
#ifndef PROF_SOURCES_HSA_HIP_REDIRECTION_H
#define PROF_SOURCES_HSA_HIP_REDIRECTION_H

#include "session/source.h"

/* Leaves no trace in the process. */
bool prof_hip_is_loaded(void);

/* Once in a process. */
void prof_hip_redirect(struct prof_source_status *status);

#endif
