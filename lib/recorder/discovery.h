/* Finding the processes of the tree that no notice has told of: those forked before their parent's
 * notices were open, and all of them where perf_event is refused. Call under the tracer's lock. */
#ifndef PROF_RECORDER_DISCOVERY_H
#define PROF_RECORDER_DISCOVERY_H

#include "recorder/tracer.h"

/* Once the root is followed. With `has_descendants`, it finds those that it has already. */
void prof_discovery_start(bool has_descendants);

/* The tracee may have children that are not known. */
void prof_discovery_note(const struct prof_tracee *tracee);

/* Looks at the processes that are younger than those noted. False if none was. */
bool prof_discovery_catch_up(void);

/* Looks at all processes that are new, if that is due or `must` be. */
void prof_discovery_sweep(bool must);

/* The recorder's number for a process or thread that has `id` in another pid namespace, or 0. With
 * a `pid`, it is a thread of that process. */
uint32_t prof_discovery_translate(uint64_t pid_namespace, uint32_t pid, uint32_t id);

/* Follows a process that is known to be of the tree. NULL if it has gone. */
struct prof_tracee *prof_discovery_adopt(uint32_t pid);

#endif
