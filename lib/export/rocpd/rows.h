/* The rows that events refer to, each added when it is first asked for.
 *
 * AMD's views drop an event that lacks a thread, agent, queue or kernel. So an id that is 0, or was
 * never described, gets a stand-in.
 */
#ifndef PROF_EXPORT_ROCPD_ROWS_H
#define PROF_EXPORT_ROCPD_ROWS_H

#include "base/json.h"
#include "export/rocpd/database.h"

/** Set `database`, and the rest to zero. Failures stick to the database. */
struct prof_rocpd_rows {
    struct prof_rocpd_database *database;
    struct prof_scan *part; /**< set it before passing on a record */
    struct prof_keyed_list nodes;
    struct prof_keyed_list processes;
    struct prof_keyed_list agents;
    struct prof_keyed_list threads; /**< of the part */
    struct prof_keyed_list others;  /**< of the part */
    struct prof_bytes text;
    struct prof_json json; /**< writes into `text` */
};

/** The columns of these names hold row ids, and not the system's numbers. */
struct prof_rocpd_place {
    uint32_t nid;
    uint32_t pid;
    uint64_t tid;
};

/** Call it at the end of a part, whose ids mean nothing in the next. */
void prof_rocpd_forget_part(struct prof_rocpd_rows *rows);

/** One that has no table goes into rocpd_metadata. */
void prof_rocpd_describe(struct prof_rocpd_rows *rows, const prof_record *description);

struct prof_rocpd_place prof_rocpd_thread(struct prof_rocpd_rows *rows, uint32_t id);

/** Makes the life of a process cover an event. */
void prof_rocpd_cover(struct prof_rocpd_rows *rows, struct prof_rocpd_place place,
                      struct prof_period span);

/* In these, `place` is who asks, and names have one address each. */
uint64_t prof_rocpd_agent(struct prof_rocpd_rows *rows, struct prof_rocpd_place place, uint32_t id,
                          enum prof_agent_type stand_in);
/** The row that stands for a lane in `table`, which is that of queues or of streams. */
uint64_t prof_rocpd_lane(struct prof_rocpd_rows *rows, struct prof_rocpd_place place,
                         enum prof_rocpd_table table, uint32_t kind, uint32_t id);
uint64_t prof_rocpd_kernel(struct prof_rocpd_rows *rows, struct prof_rocpd_place place, uint32_t id,
                           const char *name);
uint64_t prof_rocpd_counter(struct prof_rocpd_rows *rows, struct prof_rocpd_place place,
                            uint32_t id, const char *name, uint32_t agent);
uint64_t prof_rocpd_track(struct prof_rocpd_rows *rows, struct prof_rocpd_place place,
                          const char *name, uint32_t agent);

/** Adds the processes and agents, which are fully known only now, and frees the state. */
void prof_rocpd_finish_rows(struct prof_rocpd_rows *rows);

#endif
