/* What a tracee runs, and whether and how it is recorded. Call under the tracer's lock. */
#ifndef PROF_RECORDER_IDENTITY_H
#define PROF_RECORDER_IDENTITY_H

#include "recorder/tracer.h"

/* That of the root, as `prof run` has set it up. False if out of memory. */
bool prof_identity_of_root(struct prof_identity *identity);

bool prof_identity_copy(const struct prof_identity *from, struct prof_identity *to);

/* Brings a copy of the parent's up to date from /proc. False if the process is in the middle of an
 * exec, or has gone. */
bool prof_identity_read(uint32_t pid, struct prof_identity *identity);

/* For a process of which no more is known than the kernel's short name. */
void prof_identity_rename(struct prof_identity *identity, const char *name);

/* Whether the process has this recorder's variable. */
bool prof_identity_is_ours(uint32_t pid);

/* The variables as `environ` has them, for free(). They point into the identity. */
char **prof_identity_environment(const struct prof_identity *identity);

void prof_identity_free(struct prof_identity *identity);

#endif
