/* Hosts, the processes and devices on them, and their locations.
 *
 * They are written last: a location's definition counts its events, and OTF2 wants the process of
 * each MPI rank numbered by that rank. Until then a group is known by its index here.
 */
#ifndef PROF_EXPORT_OTF2_SYSTEM_H
#define PROF_EXPORT_OTF2_SYSTEM_H

#include "export/otf2/archive.h"

/** Set `archive`, and the rest to zero. */
struct prof_otf2_system {
    struct prof_otf2_archive *archive;
    struct prof_keyed_list hosts;
    struct prof_keyed_list groups;
    struct prof_keyed_list properties;
    struct prof_list locations;
};

/** The group of the process with this id, or of the part's first. */
uint32_t prof_otf2_process(struct prof_otf2_system *system, struct prof_scan *part, uint32_t id);

/** The group of one process's work on a device. */
uint32_t prof_otf2_device(struct prof_otf2_system *system, struct prof_scan *part, uint32_t process,
                          uint32_t agent);

/** Keeps metadata and the state of a source with the part's process. Ignores other kinds. */
void prof_otf2_describe(struct prof_otf2_system *system, struct prof_scan *part,
                        const prof_record *description);

/** Adds a location, and opens its events. `tid` is 0 if it has none. */
OTF2_LocationRef prof_otf2_open_location(struct prof_otf2_system *system, uint32_t group,
                                         OTF2_LocationType type, const char *name, uint32_t tid);

/** Closes its events, which are the archive's open ones. */
void prof_otf2_close_location(struct prof_otf2_system *system, OTF2_LocationRef location);

/** Says that a thread communicates, so that it can stand for its process. Gives the process's
 *  rank, which becomes `rank` if it had none. */
uint32_t prof_otf2_note_communication(struct prof_otf2_system *system, OTF2_LocationRef location,
                                      uint32_t rank);

/** Writes everything, with an empty process for each of the ranks that has none, and frees the
 *  state. `ranks` gets the location of each. */
void prof_otf2_finish_system(struct prof_otf2_system *system, uint64_t *ranks, uint32_t rank_count);

#endif
