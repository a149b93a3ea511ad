/* The memory that a test shares with its victim.
 *
 * The test posts orders here and switches faults on; the victim answers and publishes its
 * progress. The board outlives the victim, so the test knows what had been done at its death.
 */
#ifndef TESTS_FAULTS_BOARD_H
#define TESTS_FAULTS_BOARD_H

#include <limits.h>
#include <prof/prof.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>

enum {
    LANES = 8,
    BOARD_TEXT = 8192,
    /** How a victim ends when nothing harms it. Not 0, which a stray exit would give too. */
    VICTIM_STATUS = 42,
    /** Regions that each thread of ORDER_CROWD records. */
    CROWD_REGIONS = 2000,
    /** Regions that a forked child records in a session of its own. */
    CHILD_REGIONS = 100
};

#define FOR_EVER UINT64_MAX

/** An order takes board.argument, and leaves board.result and board.error. */
enum order {
    ORDER_NOTHING,
    ORDER_CREATE,     /**< a session, from board.opts and board.store */
    ORDER_ADD_BUFFER, /**< a lossless one, whose callback obeys board.callback_action */
    ORDER_START,
    ORDER_FLUSH,
    ORDER_STOP,
    ORDER_DESTROY,
    ORDER_STATS, /**< fills board.store_stats, and board.buffer_stats if there is a buffer */
    ORDER_PIN,   /**< board.pin_from_ns to board.pin_to_ns */
    ORDER_KEEP_FLUSHING, /**< on a new thread, with a pause of `argument` microseconds */
    ORDER_START_LANE,    /**< the argument is the lane */
    ORDER_RETIRE_LANE,   /**< its thread exits once it has reached its target */
    ORDER_CHURN,         /**< that many short threads, a few at a time */
    ORDER_CROWD,         /**< that many threads at once */
    ORDER_FORK,          /**< a child that behaves as `argument`, an enum child */
    ORDER_WRITE,         /**< that many regions, through a prof_writer */
    ORDER_READ,          /**< the store; the result is the number of events */
    ORDER_DROP_PRIVILEGES,
    /* These are answered first, and then carried out. */
    ORDER_EXEC, /**< the victim itself, which goes on taking orders */
    ORDER_EXIT,
    ORDER_EXIT_AT_ONCE,
    ORDER_END_MAIN_THREAD,
    ORDER_SEGFAULT
};

enum child {
    CHILD_EXITS_AT_ONCE,
    CHILD_RUNS_EXIT_HANDLERS,
    CHILD_USES_INHERITED_SESSION,
    CHILD_STOPS_OWN_SESSION,
    CHILD_EXITS_IN_OWN_SESSION,
    CHILD_KINDS
};

enum callback_action {
    CALLBACK_COUNTS,
    CALLBACK_BLOCKS,
    CALLBACK_EXITS
};

enum disk {
    DISK_WORKS,
    DISK_FULL,   /**< no file can grow */
    DISK_BROKEN, /**< every write fails */
    DISK_HANGS   /**< writes wait until this changes */
};

/** A thread that records numbered steps, of one event each: see steps.h. */
struct lane {
    _Alignas(64) _Atomic uint64_t target; /**< it records until it has finished this many */
    _Atomic uint64_t finished;
    _Atomic uint64_t flushed;  /**< finished before a successful flush began */
    _Atomic uint32_t pause_us; /**< after every few steps */
    _Atomic int tid;
    /** While set, it waits inside "solve" and "wait for halo". It entered them between the two
     *  times, the later of which is 0 until then. */
    atomic_bool hangs;
    _Atomic uint64_t before_hang_ns;
    _Atomic uint64_t after_hang_ns;
    atomic_bool retires;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one, in reading order */
struct board {
    struct lane lanes[LANES];

    sem_t posted;
    sem_t answered;
    enum order order;
    uint64_t argument;
    int result;
    char error[BOARD_TEXT];
    char warnings[BOARD_TEXT];

    prof_session_opts opts;
    char store[PATH_MAX];
    prof_stats store_stats;
    prof_stats buffer_stats;
    uint64_t pin_from_ns;
    uint64_t pin_to_ns;

    /** Every run-time name is one that was never used before. */
    bool fresh_names;
    /** Thread destructors, exit handlers and static destructors record, and use the session. */
    bool late_calls;

    _Atomic enum callback_action callback_action;
    _Atomic uint64_t callback_events;
    atomic_bool callback_is_blocked;

    /** For the victim that is linked with bad_filesystem.c. */
    struct {
        long type; /**< what statfs() says; 0 for the truth */
        bool mapping_fails;
        bool locking_fails;
        _Atomic enum disk disk;
        _Atomic unsigned mappings; /**< attempts to map a file */
        _Atomic unsigned locks;    /**< attempts to lock one */
    } filesystem;

    /** For the victim that is linked with bad_allocator.c. Numbers start at 1. */
    struct {
        _Atomic uint64_t count;
        _Atomic uint64_t first_failure;
        _Atomic uint64_t last_failure;
    } allocations;
};

#endif
