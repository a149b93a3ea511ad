/* Names that are compared by their address, as those of regions are. */
#ifndef PROF_SOURCES_CAUSAL_NAMES_H
#define PROF_SOURCES_CAUSAL_NAMES_H

/* The one copy, which is valid for ever. NULL for NULL, past the limits, or out of memory. */
const char *prof_causal_keep_name(const char *name);

void prof_causal_names_forget(void);

#endif
