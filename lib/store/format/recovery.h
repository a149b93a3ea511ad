/* What a crash-safe part keeps beside its volumes, and reading that back after a kill. */
#ifndef PROF_STORE_FORMAT_RECOVERY_H
#define PROF_STORE_FORMAT_RECOVERY_H

#include "store/format/chunk.h"

/* Names are written here before any ring refers to them. */
#define PROF_NAMES_JOURNAL "names.log"
/* Followed by the thread's id. */
#define PROF_RING_PREFIX "ring-"

/* A missing journal is an empty one. False if some of it was damaged. */
bool prof_recover_names(const char *directory, struct prof_names *names);

/* The ring of `thread`, malloc'ed. 0, -ENOENT if it has none, -EBADMSG, or another error. */
int prof_recover_ring(const char *directory, uint32_t thread, struct prof_ring **ring);

/* Adds to `chunk` what the ring holds beyond the assembler's state. False if it makes no sense. */
bool prof_replay_ring(const struct prof_ring *ring, struct prof_assembler *assembler,
                      struct prof_chunk *chunk);

#endif
