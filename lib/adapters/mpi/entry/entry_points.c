/* Every parameter of these functions is a pointer or an integer, which a 64-bit ABI passes in one
 * register or stack slot. So passing on whole words serves any MPI, whatever its handles are. */
#include "entry_points.h"

#include "routes.h"

#include <prof/common.h>

_Static_assert(sizeof(uintptr_t) == sizeof(uint64_t), "an MPI_Offset must fit into a word");

#define PARAMETERS_0 void
#define ARGUMENTS_0
#define PARAMETERS_1 uintptr_t word1
#define ARGUMENTS_1 word1
#define PARAMETERS_2 PARAMETERS_1, uintptr_t word2
#define ARGUMENTS_2 ARGUMENTS_1, word2
#define PARAMETERS_3 PARAMETERS_2, uintptr_t word3
#define ARGUMENTS_3 ARGUMENTS_2, word3
#define PARAMETERS_4 PARAMETERS_3, uintptr_t word4
#define ARGUMENTS_4 ARGUMENTS_3, word4
#define PARAMETERS_5 PARAMETERS_4, uintptr_t word5
#define ARGUMENTS_5 ARGUMENTS_4, word5
#define PARAMETERS_6 PARAMETERS_5, uintptr_t word6
#define ARGUMENTS_6 ARGUMENTS_5, word6
#define PARAMETERS_7 PARAMETERS_6, uintptr_t word7
#define ARGUMENTS_7 ARGUMENTS_6, word7
#define PARAMETERS_8 PARAMETERS_7, uintptr_t word8
#define ARGUMENTS_8 ARGUMENTS_7, word8
#define PARAMETERS_9 PARAMETERS_8, uintptr_t word9
#define ARGUMENTS_9 ARGUMENTS_8, word9
#define PARAMETERS_10 PARAMETERS_9, uintptr_t word10
#define ARGUMENTS_10 ARGUMENTS_9, word10
#define PARAMETERS_11 PARAMETERS_10, uintptr_t word11
#define ARGUMENTS_11 ARGUMENTS_10, word11
#define PARAMETERS_12 PARAMETERS_11, uintptr_t word12
#define ARGUMENTS_12 ARGUMENTS_11, word12
#define PARAMETERS_13 PARAMETERS_12, uintptr_t word13
#define ARGUMENTS_13 ARGUMENTS_12, word13

/* The targets have other types of parameters, which Clang's sanitizer would object to. */
#ifdef __clang__
#define UNTYPED __attribute__((no_sanitize("function")))
#else
#define UNTYPED
#endif

/* They are weak, so that a program which links the adapter may have wrappers of its own. The load
 * of a fixed route pairs with the release in routes.c's publish(). */
#define ENTRY_POINTS(name, arity)                                                                \
    UNTYPED static int enter_##name(PARAMETERS_##arity)                                          \
    {                                                                                            \
        int (*target)(PARAMETERS_##arity) =                                                      \
            atomic_load_explicit(&prof_mpi_fixed_routes[PROF_MPI_##name], memory_order_acquire); \
        if (__builtin_expect(!target, 0))                                                        \
            target = prof_mpi_route(PROF_MPI_##name, __builtin_return_address(0));               \
        return target(ARGUMENTS_##arity);                                                        \
    }                                                                                            \
    UNTYPED static int enter_profiling_##name(PARAMETERS_##arity)                                \
    {                                                                                            \
        int (*target)(PARAMETERS_##arity) =                                                      \
            prof_mpi_profiling_route(PROF_MPI_##name, __builtin_return_address(0));              \
        return target(ARGUMENTS_##arity);                                                        \
    }                                                                                            \
    PROF_API int MPI_##name(PARAMETERS_##arity) __attribute__((weak, alias("enter_" #name)));    \
    PROF_API int PMPI_##name(PARAMETERS_##arity)                                                 \
        __attribute__((weak, alias("enter_profiling_" #name)));

PROF_MPI_RECORDED(ENTRY_POINTS)

#define ADDRESSES(name, arity) \
    case PROF_MPI_##name:      \
        return (struct prof_mpi_entry_points){enter_##name, enter_profiling_##name};

/* A table would have to be relocated in every process that the library is preloaded into. */
/* NOLINTNEXTLINE(readability-function-size): a case for each function */
struct prof_mpi_entry_points prof_mpi_entry_points_of(enum prof_mpi_function function)
{
    switch (function) {
        PROF_MPI_RECORDED(ADDRESSES)
    default:
        return (struct prof_mpi_entry_points){0};
    }
}
