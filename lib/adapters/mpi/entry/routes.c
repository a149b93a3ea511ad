#include "routes.h"

#include "binding.h"
#include "callers.h"

#include <prof/annotate.h>

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* Not MPI_SUCCESS. There may be no MPI to say what its error codes are. */
    SOME_ERROR = 15
};

void *_Atomic prof_mpi_fixed_routes[PROF_MPI_RECORDED_COUNT];
struct prof_mpi_symbols prof_mpi_symbols;

/* Never held while the loader is called: a constructor that calls MPI holds the loader's lock. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static const struct prof_mpi_binding *_Atomic bound;

static int fail(void)
{
    return SOME_ERROR;
}

/* False if another thread was first. */
static bool publish(const struct prof_mpi_binding *binding)
{
    pthread_mutex_lock(&mutex);
    bool is_first = !atomic_load(&bound);
    if (is_first) {
        prof_mpi_symbols = binding->symbols;
        /* Release shows the symbols to the acquires in binding_for() and in the entry points. */
        atomic_store_explicit(&bound, binding, memory_order_release);
        for (int i = 0; !binding->library.core && i < PROF_MPI_RECORDED_COUNT; i++)
            atomic_store_explicit(&prof_mpi_fixed_routes[i], binding->routes[i].plain,
                                  memory_order_release);
    }
    pthread_mutex_unlock(&mutex);
    return is_first;
}

/* A module that has serial stubs of its own leaves the binding to a real MPI, which may follow. */
static bool is_worth_binding(const struct prof_mpi_library *library)
{
    return library->identity &&
           (!library->core || prof_mpi_library_symbol(library, "PMPI_Comm_rank"));
}

__attribute__((noinline)) static void bind_to(const struct prof_mpi_library *library)
{
    int saved_errno = errno;
    struct prof_mpi_binding *binding = is_worth_binding(library) ? malloc(sizeof *binding) : NULL;
    if (binding) {
        prof_mpi_binding_fill(library, binding);
        if (publish(binding))
            prof_mpi_binding_announce(binding);
        else
            free(binding);
    }
    dlerror(); /* or the program would find a failure of ours there */
    errno = saved_errno;
}

/* NULL unless the caller's MPI is the one that is bound. */
static inline const struct prof_mpi_binding *binding_for(const struct prof_mpi_caller *caller)
{
    if (!atomic_load_explicit(&bound, memory_order_relaxed))
        bind_to(&caller->library);
    /* Acquire pairs with the release in publish(). */
    const struct prof_mpi_binding *binding = atomic_load_explicit(&bound, memory_order_acquire);
    return binding && binding->library.identity == caller->library.identity ? binding : NULL;
}

__attribute__((noinline)) static void *pass_through(const struct prof_mpi_caller *caller,
                                                    const char *name)
{
    static atomic_flag has_reported = ATOMIC_FLAG_INIT;
    int saved_errno = errno;
    void *target = prof_mpi_library_symbol(&caller->library, name);
    if (!target)
        fprintf(stderr, "prof: the program calls %s, which no shared library defines\n", name);
    else if (is_worth_binding(&caller->library) && !atomic_flag_test_and_set(&has_reported))
        prof_mpi_report_gap(
            "a process uses two MPI libraries, and only the one that it called first is recorded",
            "use one MPI");
    dlerror();
    errno = saved_errno;
    return target ? target : (void *)fail;
}

void *prof_mpi_route(enum prof_mpi_function function, const void *return_address)
{
    struct prof_mpi_caller spare;
    const struct prof_mpi_caller *caller = prof_mpi_caller_at(return_address, &spare);
    const struct prof_mpi_binding *binding = binding_for(caller);
    void *target = binding ? binding->routes[function].plain : NULL;
    return target ? target : pass_through(caller, prof_mpi_profiling_name(function) + 1);
}

void *prof_mpi_profiling_route(enum prof_mpi_function function, const void *return_address)
{
    struct prof_mpi_caller spare;
    const struct prof_mpi_caller *caller = prof_mpi_caller_at(return_address, &spare);
    const struct prof_mpi_binding *binding = binding_for(caller);
    if (!binding || !binding->routes[function].unrecorded)
        return pass_through(caller, prof_mpi_profiling_name(function));
    /* After a tool's tail call the return address is in the program, so the two look alike. */
    const struct prof_mpi_route *route = &binding->routes[function];
    return caller->kind == PROF_MPI_CALLER_FORTRAN ||
                   (caller->kind == PROF_MPI_CALLER_PROGRAM && route->has_other_tool)
               ? route->recorded
               : route->unrecorded;
}

const struct prof_mpi_adapter *prof_mpi_adapter_for(const void *return_address)
{
    struct prof_mpi_caller spare;
    const struct prof_mpi_binding *binding =
        binding_for(prof_mpi_caller_at(return_address, &spare));
    return binding ? binding->adapter : NULL;
}
