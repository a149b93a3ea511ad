/* How an adapter stands in for a function of MPI.
 *
 * The files in counted/ are compiled twice. With PROF_MPI_LARGE_COUNTS they define MPI 4's `_c`
 * forms. No stand-in takes its parameters from mpi.h, since the MPI that runs may be newer than
 * that.
 */
#ifndef PROF_ADAPTERS_MPI_CALLS_STAND_IN_H
#define PROF_ADAPTERS_MPI_CALLS_STAND_IN_H

#include "../state/job.h"
#include "../state/transfers.h"

#ifdef PROF_MPI_LARGE_COUNTS
#define NAME(name) JOIN(name, _c)
typedef MPI_Count count_type;
typedef MPI_Aint offset_type;
#else
#define NAME(name) name
typedef int count_type;
typedef int offset_type;
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own */

/* Lengthens a list of parameters or arguments. */
#define ITEMS_OF(...) __VA_ARGS__
#define AND(list, ...) (ITEMS_OF list, __VA_ARGS__)

#define LENGTH_OF(...) FOURTEENTH(__VA_ARGS__, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define FOURTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, ...) n

#define ARITY_OF(name, arity) ARITY_OF_##name = arity,
enum {
    PROF_MPI_RECORDED(ARITY_OF)
};

/* MPI's own definition of a function that has a stand-in. */
#define REAL(name) \
    ((__typeof__(JOIN(take_, NAME(name))) *)prof_mpi_symbols.functions[JOIN(PROF_MPI_, NAME(name))])

/* Before the body of a function that table.c lists. */
#define LISTED(function, parameters)              \
    int function parameters PER_FAMILY(function); \
    int function parameters

/* Before the body of a function that takes the calls of MPI_`name` while MPI is running. */
#define STAND_IN(name, parameters, arguments)                                                \
    _Static_assert(LENGTH_OF arguments == JOIN(ARITY_OF_, NAME(name)), "see functions.h");   \
    static inline int JOIN(record_, name) parameters;                                        \
    LISTED(JOIN(take_, NAME(name)), parameters)                                              \
    {                                                                                        \
        return prof_mpi_is_active() || prof_mpi_begin_late() ? JOIN(record_, name) arguments \
                                                             : REAL(name) arguments;         \
    }                                                                                        \
    static inline int JOIN(record_, name) parameters

#define CALL_REGION(name) PROF_SCOPE_IN("MPI_" TEXT_OF(NAME(name)), "mpi")

/* A call that is only a region. */
#define TIMED(name, parameters, arguments) \
    STAND_IN(name, parameters, arguments)  \
    {                                      \
        CALL_REGION(name);                 \
        return REAL(name) arguments;       \
    }

/* A region that ends with `action` if the call succeeds. That may look only at what it returns. */
#define FOLLOWED(name, parameters, arguments, action) \
    STAND_IN(name, parameters, arguments)             \
    {                                                 \
        CALL_REGION(name);                            \
        int error = REAL(name) arguments;             \
        if (error == MPI_SUCCESS)                     \
            action;                                   \
        return error;                                 \
    }

/* A region whose arguments are looked at, if `condition` holds. `seen` gets the value of `look`,
 * for `action` if the call succeeds, and for `undo` if it fails.
 *
 * It is best to look after the call: that does not delay a message, and MPI has found the arguments
 * to be valid. But where another thread may free them during the call, it has to be before. */
#define OBSERVED(condition, name, parameters, arguments, look, action, undo) \
    STAND_IN(name, parameters, arguments)                                    \
    {                                                                        \
        CALL_REGION(name);                                                   \
        const bool looks_first = prof_mpi_has_concurrent_calls();            \
        if (!(condition))                                                    \
            return REAL(name) arguments;                                     \
        int error = looks_first ? MPI_SUCCESS : REAL(name) arguments;        \
        if (error != MPI_SUCCESS)                                            \
            return error;                                                    \
        __typeof__(look) seen = look;                                        \
        if (looks_first)                                                     \
            error = REAL(name) arguments;                                    \
        if (error == MPI_SUCCESS)                                            \
            action;                                                          \
        else                                                                 \
            undo;                                                            \
        return error;                                                        \
    }

/* For calls of which `look` makes a struct prof_mpi_operation. */
#define MOVES(name, parameters, arguments, look, action)                     \
    OBSERVED(prof_is_recording(), name, parameters, arguments, look, action, \
             prof_mpi_operation_drop(&seen))

#define BLOCKING(name, parameters, arguments, look) \
    MOVES(name, parameters, arguments, look, prof_mpi_record(&seen))

/* These two add the parameter `request`. */
#define NON_BLOCKING(name, parameters, arguments, look)                               \
    MOVES(name, AND(parameters, MPI_Request *request), AND(arguments, request), look, \
          prof_mpi_post(&seen, request))

/* A session that starts later needs to know of it. */
#define PERSISTENT(name, parameters, arguments, look)                                          \
    OBSERVED(true, name, AND(parameters, MPI_Request *request), AND(arguments, request), look, \
             prof_mpi_prepare(&seen, request), prof_mpi_operation_drop(&seen))

/* For calls that make something from the communicator `comm`. `action` gets a reference to it. */
#define DERIVES(name, parameters, arguments, action)                                      \
    OBSERVED(true, name, parameters, arguments, prof_mpi_communicator_hold(comm), action, \
             prof_mpi_communicator_release(seen))

/* In a list of arguments, for a status that the stand-in needs though the program may ignore it. */
#define NEEDED(status) ((status) == MPI_STATUS_IGNORE ? &(MPI_Status){0} : (status))

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
