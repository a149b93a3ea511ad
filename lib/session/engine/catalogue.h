/* The descriptions that every session gets, whenever it starts: the node, the process, metadata. */
#ifndef PROF_SESSION_ENGINE_CATALOGUE_H
#define PROF_SESSION_ENGINE_CATALOGUE_H

#include "session/engine/engine.h"

#include <sys/utsname.h>

struct prof_node_description {
    prof_node_info info; /* points into the rest */
    struct utsname names;
    char system[sizeof(struct utsname)];
};

void prof_describe_node(struct prof_node_description *node);

/* Without the pids. `command` has words that each end in a NUL; it is changed, and pointed into. */
prof_process_info prof_describe_process(struct prof_bytes *command, bool with_arguments,
                                        char *const *environment);

/* Without the engine's lock: keeps a description, whose names are interned, and gives it to the
 * started sessions and the recorder of `prof run`. False if out of memory. */
bool prof_catalogue_add(const prof_record *record);

/* Describes this node and process, unless that has been done. False if out of memory. */
bool prof_catalogue_describe_process(void);

/* Without the engine's lock: gives a started session the process once more, with its arguments. */
void prof_catalogue_give_arguments(struct prof_session_state *session);

/* Without the engine's lock: gives the recorder of `prof run` all so far. */
void prof_catalogue_send_to_recorder(void);

/* Under the engine's lock: gives a description to the started sessions only. */
void prof_catalogue_announce(const prof_record *record);

/* Under the engine's lock: gives a starting session what it has not had yet. */
void prof_catalogue_catch_up(struct prof_session_state *session);
void prof_catalogue_repeat_metadata(struct prof_sink *sink);

/* Without the lock too. Two descriptions have the same key if the later replaces the earlier. */
uint64_t prof_catalogue_key(const prof_record *record);

#endif
