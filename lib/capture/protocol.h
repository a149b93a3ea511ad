/* The memory that `prof run`'s recorder shares with its clients, the processes that annotate.
 *
 * It is System V shared memory, which a client maps without a descriptor, a file or a thread. The
 * recorder makes every segment and marks it for removal at once, so the kernel frees it with its
 * last user. Linux still lets others attach to it until then.
 *
 *   hub    one for the recorder: mailboxes for requests, and the doorbell
 *   link   one for each client: a log of its names and descriptions
 *   ring   one for each thread of a client, several to a segment
 *
 * Nothing here needs the client to end in good order. The recorder trusts none of it.
 */
#ifndef PROF_CAPTURE_PROTOCOL_H
#define PROF_CAPTURE_PROTOCOL_H

#include "base/sync.h"
#include "capture/loss_counts.h"
#include "model/slots.h"

#include <prof/session.h>

#include <limits.h>

/* Holds "SEGMENT:TOKEN" of the hub, in decimal and hexadecimal. */
#define PROF_RECORDER_VARIABLE "PROF_RUN_RECORDER"
/* For a rank on another node, which starts a recorder of its own: the store, the `prof` command,
 * and what that is to execute with the rank's words. */
#define PROF_RUN_STORE_VARIABLE "PROF_RUN_STORE"
#define PROF_RUN_PROF_VARIABLE "PROF_RUN_PROF"
#define PROF_RUN_PROGRAM_VARIABLE "PROF_RUN_PROGRAM"
/* Set if a source must live inside: to one of these two, which say in which processes. */
#define PROF_RUN_INSIDE_VARIABLE "PROF_RUN_INSIDE"
#define PROF_INSIDE_ALL "all"
#define PROF_INSIDE_GPU_USERS "gpu"
/* The library that GPU runtimes load as they start, and the variables that tell them to. The last
 * keeps what the user had in CUDA's, which takes only one. */
#define PROF_GPU_LIBRARY "libprof-gpu.so"
#define PROF_HSA_TOOLS_VARIABLE "HSA_TOOLS_LIB"
#define PROF_HSA_BESIDE_SDK_VARIABLE "HSA_TOOLS_ROCPROFILER_V1_TOOLS"
#define PROF_CUDA_INJECTION_VARIABLE "CUDA_INJECTION64_PATH"
#define PROF_RUN_CUDA_INJECTION_VARIABLE "PROF_RUN_CUDA_INJECTION"

#define PROF_PROTOCOL_VERSION 1
/* In a part that the recorder samples for, module ids up to this one are its own. */
#define PROF_RECORDER_MODULES 32767
#define PROF_MAILBOXES 64
#define PROF_LOG_BYTES (UINT64_C(256) << 10)

/* Each with what it is given, and what it answers. All name the process and a thread. */
enum prof_mail_type {
    PROF_MAIL_HELLO,          /* -; the link's segment */
    PROF_MAIL_THREAD_ID,      /* -; the id */
    PROF_MAIL_RING,           /* -; a segment, the ring's index and the number of rings in it */
    PROF_MAIL_MOVE_RING,      /* the crash-safe file that now holds the ring, or none; - */
    PROF_MAIL_EXCLUDE,        /* an enum prof_exclusion; - */
    PROF_MAIL_FLUSH,          /* -; - */
    PROF_MAIL_FLUSH_INTERVAL, /* nanoseconds; - */
    PROF_MAIL_STATS,          /* -; stats */
    PROF_MAIL_PIN             /* a window's start and end; - */
};

struct prof_mail {
    uint32_t type;
    uint32_t pid;
    uint32_t tid;
    uint32_t user;
    int32_t error;          /* with its message in `text` */
    uint64_t pid_namespace; /* in which pid and tid have their meaning */
    uint64_t numbers[3];
    prof_stats stats;
    char text[PATH_MAX];
};

struct prof_mailbox {
    pthread_mutex_t owner; /* robust, so that a client that is killed gives it up */
    _Atomic uint32_t asked;
    _Atomic uint32_t answered;
    struct prof_event has_answer;
    struct prof_mail mail;
};

struct prof_hub {
    /* These two stay where they are in every version. */
    uint64_t token;
    uint32_t version;

    uint32_t uses_counter;
    uint64_t timeout_ns;
    _Atomic uint64_t unanswered; /* processes that gave up waiting for their welcome */
    pthread_mutex_t liveness;    /* robust, and held by the recorder for as long as it lives */
    _Atomic bool is_gone;
    _Atomic uint64_t heartbeat;
    _Atomic bool has_inside_session; /* some client has run sources itself */
    struct prof_event doorbell;
    struct prof_mailbox mailboxes[PROF_MAILBOXES];
};

/* The log is a stream of these types, each followed by a section. */
enum prof_log_entry {
    PROF_LOG_NAMES,      /* as prof_names_save() writes them */
    PROF_LOG_DESCRIPTION /* an encoded record */
};

struct prof_link {
    /* From the recorder. */
    uint64_t ring_timeout_ns; /* how long a thread waits for room; 0 to drop at once */
    bool is_crash_safe;       /* the client is to keep a part of its own */
    bool is_sampled;
    char store[PATH_MAX]; /* without symbolic links */

    /* From the client. */
    _Atomic bool wants_attention; /* the log or a ring is filling */
    _Atomic bool has_given_up;
    /* What begins in this window goes to a part that the client writes itself. */
    _Atomic uint64_t own_part_from_ns;
    _Atomic uint64_t own_part_until_ns;
    struct prof_loss_counts stray_losses;

    _Atomic uint64_t log_head;
    _Atomic uint64_t log_tail;
    struct prof_event log_room;
    uint8_t log[PROF_LOG_BYTES];
};

#define PROF_LARGEST_PAGE 65536

/* Each is a whole number of pages of any size, so that a client can map only its own. */
struct prof_shared_ring {
    union {
        struct {
            struct prof_ring ring;
            _Atomic uint64_t tail;
            struct prof_event room;
            _Atomic bool is_filling;
            _Atomic uint32_t mappings; /* in the client; until it is 0, no other thread gets it */
            _Atomic uint64_t exit_ns;
            struct prof_loss_counts losses;
        };
        uint8_t pages[PROF_RING_SLOTS * sizeof(prof_inline_slot) + PROF_LARGEST_PAGE];
    };
};

_Static_assert(sizeof(struct prof_shared_ring) % PROF_LARGEST_PAGE == 0,
               "the fields fit the pages");

/* The hub that `address`, the value of the variable, names. NULL if it is not on this node, not in
 * this process's reach, or gone. */
struct prof_hub *prof_hub_attach(const char *address);

bool prof_hub_has_recorder(struct prof_hub *hub);

/* shmat(), with NULL for a failure. */
void *prof_segment_attach(uint64_t segment);

#endif
