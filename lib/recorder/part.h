/* A tracee's part of the store. Its files are made only once there is something to put in them.
 * For workers, without the tracer's lock. */
#ifndef PROF_RECORDER_PART_H
#define PROF_RECORDER_PART_H

#include "recorder/tracer.h"
#include "session/sinks/store_sink.h"

struct prof_tracee_part {
    const struct prof_settings *settings;

    pthread_mutex_t mutex;
    _Atomic(struct prof_store_sink *) store; /* NULL until then, and if that has failed */
    _Atomic uint64_t retry_ns; /* when to try again to make the store; 0 before the first try */
    bool has_news; /* the client has described something that is worth a part without events */
    bool has_mpi_adapter;
    struct prof_bytes descriptions; /* encoded, while there is no store */
    struct prof_bytes log;          /* the start of an entry whose rest has yet to come */
    struct prof_bytes scratch;
    struct prof_map ranges; /* by id, those of which only one end has been seen */

    struct prof_names names;
    struct prof_names client_names; /* the same, by the client's ids */

    bool has_openmp_state;                /* the upkeep's */
    struct prof_code *code;               /* the unwinder's */
    struct prof_forwarder *own_forwarder; /* the upkeep's, for what belongs to no thread */
};

void prof_tracee_part_free(struct prof_tracee_part *part);

/* Makes the files if need be. NULL, after a warning, if they cannot be made now. */
struct prof_store_sink *prof_tracee_part_open(struct prof_tracee *tracee);

/* Takes in the names and descriptions that the client has sent. Call after reading a ring's head.
 */
void prof_tracee_part_read_log(struct prof_tracee *tracee);

void prof_tracee_part_describe(struct prof_tracee *tracee, const prof_record *description);
void prof_tracee_part_describe_source(struct prof_tracee *tracee, const char *source,
                                      const struct prof_source_status *status);
void prof_tracee_part_set_metadata(struct prof_tracee *tracee, const char *key, const char *value);

#endif
