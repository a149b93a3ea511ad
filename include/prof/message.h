/* Communication between the processes of a job, and the alignment of their clocks.
 *
 * The MPI adapter records all this for MPI. Another transport can make the same calls, and gets
 * the same reports and exports. A call of the transport is a region; what it moves are messages.
 */
#ifndef PROF_MESSAGE_H
#define PROF_MESSAGE_H

#include <prof/annotate.h>

#ifdef __cplusplus
extern "C" {
#endif

enum prof_message_operation {
    PROF_MESSAGE_SEND = 1,
    PROF_MESSAGE_RECEIVE = 2,
    PROF_MESSAGE_PUT = 3, /**< one-sided: the peer records nothing */
    PROF_MESSAGE_GET = 4,

    /* From here on, every member of the communicator takes part. */
    PROF_MESSAGE_BARRIER = 32,
    PROF_MESSAGE_BROADCAST = 33,
    PROF_MESSAGE_GATHER = 34,
    PROF_MESSAGE_SCATTER = 35,
    PROF_MESSAGE_ALLGATHER = 36,
    PROF_MESSAGE_ALLTOALL = 37,
    PROF_MESSAGE_REDUCE = 38,
    PROF_MESSAGE_ALLREDUCE = 39,
    PROF_MESSAGE_REDUCE_SCATTER = 40,
    PROF_MESSAGE_SCAN = 41,
    PROF_MESSAGE_NEIGHBOR_EXCHANGE = 42
};

#define PROF_MESSAGE_IS_COLLECTIVE(operation) ((operation) >= PROF_MESSAGE_BARRIER)

/** A non-blocking operation is recorded twice, with one `request`. So count sent bytes where it is
 *  whole or posted, and received bytes where it is whole or completed. */
enum prof_message_phase {
    PROF_MESSAGE_WHOLE = 0,
    PROF_MESSAGE_POSTED = 1, /**< a receive has the peer, tag and size that were asked for */
    PROF_MESSAGE_COMPLETED = 2,
    PROF_MESSAGE_CANCELLED = 3
};

/** A peer or tag that is open, as in a wildcard receive, or that the operation does not have. */
#define PROF_MESSAGE_NONE UINT32_MAX

/** One process's side of an operation. */
typedef struct prof_message_record {
    prof_record header;
    uint64_t start_ns;     /**< when the call began */
    uint64_t end_ns;       /**< when it recorded this, which is as it returns */
    const char *name;      /**< of the call, as in "MPI_Send" */
    uint32_t operation;    /**< enum prof_message_operation */
    uint32_t phase;        /**< enum prof_message_phase */
    uint32_t peer;         /**< its rank in the whole job; of a collective, the root's */
    uint32_t tag;          /**< PROF_MESSAGE_NONE in a collective */
    uint32_t communicator; /**< its id; 0 if unknown */
    uint32_t reserved;
    uint64_t sent_bytes;
    uint64_t received_bytes;
    uint64_t request;   /**< 0 if whole; else unique among this process's unfinished operations */
    const char *region; /**< the one around the call */
    uint64_t correlation;
} prof_message_record;

/** What the transport knows of a message; see prof_message_record. 0 is a peer and a tag like any
 *  other: say PROF_MESSAGE_NONE where there is none. */
typedef struct prof_transfer {
    size_t size;
    uint32_t operation;
    uint32_t phase;
    uint32_t peer;
    uint32_t tag;
    uint32_t communicator;
    uint32_t reserved;
    uint64_t sent_bytes;
    uint64_t received_bytes;
    uint64_t request;
} prof_transfer;

/** Records a message of the calling thread's innermost region, which stands for the call. Like
 *  any annotation, it cannot fail. Describe the communicator first, with prof_emit(). */
PROF_API void prof_message(const prof_transfer *transfer);

/** A group of processes within which messages are matched. */
typedef struct prof_communicator_info {
    prof_record header;
    uint32_t id;
    uint32_t rank;         /**< of this process, within it */
    uint32_t member_count; /**< of the group that this process is in */
    uint32_t remote_count; /**< of the other group, if it connects two; else 0 */
    uint64_t global_id;    /**< the same in all its members, and in no other communicator */
    const char *name;
    /** The members' ranks in the whole job, in order, and then those of the other group. Each three
     *  words are a first rank, a count, and a step that is signed. Empty if it is not known. */
    const uint64_t *members;
    uint64_t members_length; /**< in words */
} prof_communicator_info;

/** One measurement of this process's clock against the job's, which is that of rank 0. Between
 *  two measurements the offset changes linearly, and outside them at the rate of the nearest two.
 *  Records keep their own process's times; the `prof` command applies this. */
typedef struct prof_clock_offset_info {
    prof_record header;
    uint32_t id; /**< rises with time_ns */
    uint32_t reserved;
    uint64_t time_ns;     /**< on this process's clock */
    uint64_t job_time_ns; /**< the same instant, on the job's */
    uint64_t error_ns;    /**< the most by which that can be wrong */
} prof_clock_offset_info;

#ifdef __cplusplus
}
#endif

#ifdef PROF_DISABLE
#define prof_message(...) PROF_DISABLED(prof_message(__VA_ARGS__))
#endif

#endif
