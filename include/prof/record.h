/* The record model. Callbacks, the writer and the reader all use these structs.
 *
 * Events say that something happened. Descriptions give an id its meaning; one that repeats a
 * kind and id replaces the earlier one. Ids start at 1, 0 means "none", and they are private to
 * one process (in a store: to one part). Skip the kinds you do not know: more will come.
 *
 * The struct of PROF_KIND_X is prof_x for an event (prof_x_record where that could be taken for a
 * call), and prof_x_info for a description. Later versions may add members at the end: a tool
 * that may meet an older recorder finds in prof_schema.struct_size which are there.
 *
 * Every pointer in a record that you receive is valid as long as its batch. Any string may be
 * NULL, except the name of a region, mark or range and the key of an argument.
 */
#ifndef PROF_RECORD_H
#define PROF_RECORD_H

#include <prof/common.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Kinds stay below 64. The structs that are not below are in gpu.h, sampling.h, message.h and
 * causal.h. */
enum prof_kind {
    PROF_KIND_REGION = 1,
    PROF_KIND_MARK = 2,
    PROF_KIND_RANGE = 3,
    PROF_KIND_COUNTER_VALUE = 4,
    PROF_KIND_DISPATCH = 5,
    PROF_KIND_COPY = 6,
    PROF_KIND_ALLOCATION = 7,
    PROF_KIND_API_CALL = 8,
    PROF_KIND_PC_SAMPLE = 9,
    PROF_KIND_DISPATCH_COUNTER = 10,
    PROF_KIND_CPU_SAMPLE = 11,
    PROF_KIND_THREAD_CREATE = 12,
    PROF_KIND_MESSAGE = 13,
    PROF_KIND_CAUSAL_EXPERIMENT = 15,
    PROF_KIND_CAUSAL_PRESENCE = 16,
    PROF_KIND_THREAD_TRACE = 17,
    PROF_KIND_CODE_IMAGE = 18,

    PROF_KIND_SUMMARY = 38,
    PROF_KIND_LOSS = 39,

    PROF_KIND_NODE = 40,
    PROF_KIND_PROCESS = 41,
    PROF_KIND_THREAD = 42,
    PROF_KIND_AGENT = 43,
    PROF_KIND_QUEUE = 44,
    PROF_KIND_STREAM = 45,
    PROF_KIND_CODE_OBJECT = 46,
    PROF_KIND_KERNEL = 47,
    PROF_KIND_TRACK = 48,
    PROF_KIND_COUNTER = 49,
    PROF_KIND_METADATA = 50,
    PROF_KIND_SOURCE = 51,
    PROF_KIND_MODULE = 52,
    PROF_KIND_COMMUNICATOR = 53,
    PROF_KIND_CLOCK_OFFSET = 54
};

/* Sets of kinds, for filters. Summaries and losses are neither events nor descriptions. */
#define PROF_KIND_BIT(kind) (UINT64_C(1) << (kind))
#define PROF_KINDS_EVENTS (PROF_KIND_BIT(PROF_KIND_SUMMARY) - 2)
#define PROF_KINDS_DESCRIPTIONS (~(PROF_KIND_BIT(PROF_KIND_NODE) - 1))

enum prof_record_flag {
    /** It had not ended when the session stopped, the thread exited or the process was last seen.
     *  end_ns is that moment. */
    PROF_RECORD_OPEN = 1,
    /** It began before this session's latest start, while any session ran. start_ns is that start.
     *  Open ranges outlast a time without sessions; open regions are forgotten then. */
    PROF_RECORD_CLIPPED = 2
};

/** The first member of every record. */
typedef struct prof_record {
    uint32_t size;   /**< received: bytes to the next record; passed in: sizeof the struct */
    uint16_t kind;   /**< enum prof_kind */
    uint16_t flags;  /**< enum prof_record_flag */
    uint32_t thread; /**< id of the thread that did or launched it */
    uint32_t agent;  /**< id of the device that it ran on or belongs to */
} prof_record;

enum prof_arg_type {
    PROF_ARG_INT = 1,
    PROF_ARG_UINT = 2,
    PROF_ARG_DOUBLE = 3,
    PROF_ARG_STRING = 4
};

typedef struct prof_arg {
    const char *key;
    uint32_t type; /**< enum prof_arg_type */
    union {
        int64_t i;
        uint64_t u;
        double d;
        const char *s;
    } value;
} prof_arg;

/* ---- Events ---- */

/** A thread's regions come in the order of their ends, so a region follows those inside it. */
typedef struct prof_region {
    prof_record header;
    uint64_t start_ns;
    uint64_t end_ns;
    const char *name;
    const char *category;
    const char *file;
    uint32_t line;
    /** A small number that stands for name, category, file and line: index your totals by it.
     *  Set by prof, and ignored in records that you pass in. */
    uint32_t site;
    uint32_t depth; /**< how many regions enclose it */
    uint32_t track;
    uint64_t correlation; /**< the thread's external correlation id at the start */
    const prof_arg *args;
    uint64_t arg_count;
} prof_region;

typedef struct prof_mark_record {
    prof_record header;
    uint64_t time_ns;
    const char *name;
    const char *category;
    const char *file;
    uint32_t line;
    uint32_t track;
    uint64_t correlation;
    const prof_arg *args;
    uint64_t arg_count;
} prof_mark_record;

/** header.thread ended it (if open: began it). The thread that began a clipped one is 0. */
typedef struct prof_range_record {
    prof_record header;
    uint64_t start_ns;
    uint64_t end_ns;
    const char *name;
    const char *category;
    uint64_t id;
    uint32_t start_thread;
    uint32_t track;
    uint64_t correlation;
} prof_range_record;

typedef struct prof_counter_value {
    prof_record header;
    uint64_t time_ns;
    const char *name; /**< NULL: see the description of `counter` */
    double value;
    uint32_t counter; /**< 0 for values from prof_counter(), which have only a name */
    uint32_t track;
    uint64_t correlation;
} prof_counter_value;

enum prof_copy_direction {
    PROF_COPY_UNKNOWN = 0,
    PROF_COPY_HOST_TO_DEVICE = 1,
    PROF_COPY_DEVICE_TO_HOST = 2,
    PROF_COPY_DEVICE_TO_DEVICE = 3,
    PROF_COPY_HOST_TO_HOST = 4,
    PROF_COPY_FILL = 5
};

typedef struct prof_copy {
    prof_record header;
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t id;
    uint64_t bytes;
    uint64_t source_address;
    uint64_t destination_address;
    uint32_t source_agent;
    uint32_t destination_agent;
    uint32_t direction; /**< enum prof_copy_direction */
    uint32_t queue;
    uint32_t stream;
    uint32_t track;
    uint64_t launch_ns;
    const char *region;
    uint64_t correlation;
} prof_copy;

enum prof_allocation_operation {
    PROF_ALLOCATION_ALLOCATE = 1,
    PROF_ALLOCATION_FREE = 2
};

typedef struct prof_allocation {
    prof_record header;
    uint64_t start_ns;
    uint64_t end_ns;
    const char *name;
    uint64_t address;
    uint64_t bytes;
    uint32_t operation; /**< enum prof_allocation_operation */
    uint32_t stream;
    const char *region;
    uint64_t correlation;
} prof_allocation;

/* ---- Summaries and losses ---- */

/** Stands for many events of one name, over all threads, in a store written in summary mode. */
typedef struct prof_summary {
    prof_record header;
    const char *name;
    const char *category;
    uint32_t of_kind;
    uint32_t path;        /**< regions: the number of this call path */
    uint32_t parent_path; /**< regions: the enclosing path, which comes earlier; 0 at the top */
    uint32_t reserved;
    uint64_t count;
    uint64_t total_ns;
    uint64_t min_ns;
    uint64_t max_ns;
    double value_sum; /**< counter values: of the value; copies and allocations: of the bytes */
    double value_min;
    double value_max;
    /** Pairs of a duration (within 1.6%) and how often it occurred, by rising duration. */
    const uint64_t *histogram;
    uint64_t histogram_length; /**< twice the number of pairs */
    uint64_t nan_count;        /**< values that were NaN, and so are not in the three above */
} prof_summary;

enum prof_loss_cause {
    PROF_LOSS_FULL = 1,      /**< no room, under the drop policy */
    PROF_LOSS_STALLED = 2,   /**< a callback or the disk made no progress until the timeout */
    PROF_LOSS_STORE = 3,     /**< the store could not be written */
    PROF_LOSS_NO_MEMORY = 4, /**< an allocation failed */
    PROF_LOSS_LIMIT = 5,     /**< past a documented limit */
    PROF_LOSS_DAMAGED = 6,   /**< stored bytes are missing or wrong; count is a lower bound */
    PROF_LOSS_INVALID = 7,   /**< what a device or source gave was unusable */

    /* From here on, causes do not count as dropped events. */
    PROF_LOSS_EXTRA_END = 32,   /**< an end whose begin was not seen */
    PROF_LOSS_MISSING_END = 33, /**< a region or range that was delivered as open */
    PROF_LOSS_TRUNCATED = 34,   /**< a text was cut, or an argument left out */
    PROF_LOSS_EVICTED = 35      /**< events that the disk budget replaced with newer ones */
};

#define PROF_LOSS_IS_DROP(cause) ((cause) < PROF_LOSS_EXTRA_END)

typedef struct prof_loss {
    prof_record header;
    uint64_t time_ns; /**< when it was noticed */
    uint64_t count;
    uint32_t cause;     /**< enum prof_loss_cause */
    uint32_t lost_kind; /**< 0 if unknown or mixed */
    const char *detail; /**< why, and after a "; " what helps; or NULL */
} prof_loss;

/* ---- Descriptions ---- */

typedef struct prof_node_info {
    prof_record header;
    uint32_t id;
    uint32_t cpu_count;
    const char *hostname;
    const char *system;       /**< kernel name and release */
    const char *architecture; /**< as uname -m prints it */
    const char *clock;        /**< the timeline, and the counter that fed it */
} prof_node_info;

typedef struct prof_process_info {
    prof_record header;
    uint32_t id;
    uint32_t node;
    uint32_t pid;
    uint32_t parent_pid;
    uint32_t rank;       /**< 0 without a launcher, which prof_part_info.rank tells apart */
    uint32_t rank_count; /**< 0 if unknown */
    const char *command;
} prof_process_info;

typedef struct prof_thread_info {
    prof_record header;
    uint32_t id; /**< never reused, unlike tid */
    uint32_t process;
    uint32_t tid;
    uint32_t parent;
    const char *name;
    uint64_t start_ns; /**< when prof first saw it */
    uint64_t end_ns;   /**< 0 while it lives */
} prof_thread_info;

enum prof_agent_type {
    PROF_AGENT_CPU = 1,
    PROF_AGENT_GPU = 2,
    PROF_AGENT_OTHER = 3
};

typedef struct prof_agent_info {
    prof_record header;
    uint32_t id;
    uint32_t node;
    uint32_t type;  /**< enum prof_agent_type */
    uint32_t index; /**< among the agents of its type and vendor */
    const char *name;
    const char *vendor;
    const char *architecture;
    const char *pci_address;
    uint32_t compute_units;
    uint32_t wave_size;
    uint64_t memory_bytes;
    const prof_arg *properties;
    uint64_t property_count;
} prof_agent_info;

/** A named row of a timeline. */
typedef struct prof_track_info {
    prof_record header;
    uint32_t id;
    uint32_t process;
    const char *name;
} prof_track_info;

typedef struct prof_counter_info {
    prof_record header;
    uint32_t id;
    uint32_t cumulative; /**< 1 if values only grow, 0 for levels */
    const char *name;
    const char *unit;
    const char *description;
} prof_counter_info;

/** Has no id: one that repeats a key replaces the earlier one. */
typedef struct prof_metadata_info {
    prof_record header;
    const char *key;
    const char *value;
} prof_metadata_info;

enum prof_source_state {
    PROF_SOURCE_AVAILABLE = 1,
    PROF_SOURCE_DEGRADED = 2,
    PROF_SOURCE_UNAVAILABLE = 3
};

/** What a source that was asked for could do here. */
typedef struct prof_source_info {
    prof_record header;
    uint32_t id;
    uint32_t state; /**< enum prof_source_state */
    const char *name;
    const char *reason;
    const char *remedy;
} prof_source_info;

/* ---- Batches ---- */

/** Whole records, one after another. Each thread's records keep their order. */
typedef struct prof_batch {
    size_t size;
    const void *records;
    size_t bytes;
    size_t count;
    /** Events dropped since the previous batch. PROF_KIND_LOSS records say whose, and why. A batch
     *  may bring this count and no record. */
    uint64_t dropped;
    uint32_t part; /**< from a reader: the part that the ids belong to; 0 in a callback */
    uint32_t reserved;
    /** From a reader: how much of the part lies behind, to hold against prof_part_info.bytes for
     *  progress. It may end short of that. 0 in a callback. */
    uint64_t bytes_read;
} prof_batch;

/** The record after `record`, the first one for NULL, or NULL after the last. */
static inline const prof_record *prof_batch_next(const prof_batch *batch, const prof_record *record)
{
    const char *first = (const char *)batch->records;
    size_t offset = record ? (size_t)((const char *)record - first) + record->size : 0;
    return offset < batch->bytes ? (const prof_record *)(const void *)(first + offset) : NULL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `record` is declared here */
#define PROF_BATCH_FOREACH(record, batch)                                      \
    for (const prof_record *record = prof_batch_next((batch), NULL); (record); \
         (record) = prof_batch_next((batch), (record)))
/* NOLINTEND(bugprone-macro-parentheses) */

/* ---- The fields of each kind, for code that treats all kinds alike ---- */

enum prof_field_type {
    PROF_FIELD_U32 = 1,
    PROF_FIELD_U64 = 2,
    PROF_FIELD_TIME = 3, /**< uint64_t, on the timeline */
    PROF_FIELD_DOUBLE = 4,
    PROF_FIELD_NAME = 5, /**< const char *, one of few distinct strings */
    PROF_FIELD_TEXT = 6, /**< const char * */
    PROF_FIELD_ARGS = 7, /**< const prof_arg *, then a uint64_t count */
    PROF_FIELD_U64S = 8, /**< const uint64_t *, then a uint64_t count */
    PROF_FIELD_BYTES = 9 /**< const void *, then a uint64_t size */
};

typedef struct prof_field {
    const char *name;
    uint16_t type;      /**< enum prof_field_type */
    uint16_t refers_to; /**< the kind of description whose id this is, or 0 */
    uint32_t offset;
} prof_field;

typedef struct prof_schema {
    const char *name;
    const prof_field *fields; /**< those after the header */
    uint32_t field_count;
    uint32_t struct_size;
} prof_schema;

/** NULL for a kind that this version does not know. */
PROF_API const prof_schema *prof_kind_schema(uint32_t kind);

#ifdef __cplusplus
}
#endif

#endif
