#include "routes.h"

#include "binding.h"

#include <prof/annotate.h>
#include <prof/mpi.h>

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum caller_kind {
    CALLER_PROGRAM,
    /* MPI's Fortran bindings, which convert the arguments and may then call the PMPI name. */
    CALLER_FORTRAN,
    CALLER_MPI
};

/* What is known of each module that has called an entry point. */
struct caller {
    const struct caller *next;
    struct prof_mpi_module module;
    struct prof_mpi_library library;
    enum caller_kind kind;
};

/* The list only grows, and has no lock: a caller may be a constructor, which holds the loader's. */
static const struct caller *_Atomic latest;

static bool defines_fortran_bindings(struct prof_mpi_module module)
{
    static const char *const names[] = {"pmpi_init_", "pmpi_init_f08_", "pmpi_init", "PMPI_INIT"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (prof_mpi_module_holds(module, prof_mpi_module_symbol(module, names[i])))
            return true;
    return false;
}

static enum caller_kind kind_of(const struct caller *caller)
{
    if (defines_fortran_bindings(caller->module))
        return CALLER_FORTRAN;
    /* Open MPI's components are mca_*.so and libmca_*.so. */
    const char *file = caller->module.path ? strrchr(caller->module.path, '/') : NULL;
    return prof_mpi_module_holds(caller->module, caller->library.identity) ||
                   (file && strstr(file, "mca_"))
               ? CALLER_MPI
               : CALLER_PROGRAM;
}

static void keep(const struct caller *caller)
{
    struct caller *kept = malloc(sizeof *kept);
    if (!kept)
        return;
    *kept = *caller;
    kept->module.path = NULL; /* it goes when the module is unloaded */
    kept->next = atomic_load(&latest);
    while (!atomic_compare_exchange_weak(&latest, &kept->next, kept))
        continue;
}

__attribute__((noinline)) static void examine(const void *address, struct caller *caller)
{
    int saved_errno = errno;
    *caller = (struct caller){.module = prof_mpi_module_at(address)};
    caller->library = prof_mpi_library_seen_by(caller->module);
    if (!caller->library.identity)
        caller->library = prof_mpi_library_loaded();
    caller->kind = kind_of(caller);
    /* An MPI may still be opened later. */
    if (caller->library.identity)
        keep(caller);
    dlerror(); /* or the program would find a failure of ours there */
    errno = saved_errno;
}

/* Takes a return address. The result is in `spare` if it cannot be kept. */
static const struct caller *caller_at(const void *address, struct caller *spare)
{
    /* Acquire pairs with the exchange in keep(). */
    for (const struct caller *caller = atomic_load_explicit(&latest, memory_order_acquire); caller;
         caller = caller->next)
        if (prof_mpi_module_holds(caller->module, address))
            return caller;
    examine(address, spare);
    return spare;
}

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
static inline const struct prof_mpi_binding *binding_for(const struct caller *caller)
{
    if (!atomic_load_explicit(&bound, memory_order_relaxed))
        bind_to(&caller->library);
    /* Acquire pairs with the release in publish(). */
    const struct prof_mpi_binding *binding = atomic_load_explicit(&bound, memory_order_acquire);
    return binding && binding->library.identity == caller->library.identity ? binding : NULL;
}

__attribute__((noinline)) static void *pass_through(const struct caller *caller, const char *name)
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
    struct caller spare;
    const struct caller *caller = caller_at(return_address, &spare);
    const struct prof_mpi_binding *binding = binding_for(caller);
    void *target = binding ? binding->routes[function].plain : NULL;
    return target ? target : pass_through(caller, prof_mpi_profiling_name(function) + 1);
}

void *prof_mpi_profiling_route(enum prof_mpi_function function, const void *return_address)
{
    struct caller spare;
    const struct caller *caller = caller_at(return_address, &spare);
    const struct prof_mpi_binding *binding = binding_for(caller);
    if (!binding || !binding->routes[function].unrecorded)
        return pass_through(caller, prof_mpi_profiling_name(function));
    /* After a tool's tail call the return address is in the program, so the two look alike. */
    const struct prof_mpi_route *route = &binding->routes[function];
    return caller->kind == CALLER_FORTRAN ||
                   (caller->kind == CALLER_PROGRAM && route->has_other_tool)
               ? route->recorded
               : route->unrecorded;
}

const struct prof_mpi_adapter *prof_mpi_adapter_for(const void *return_address)
{
    struct caller spare;
    const struct prof_mpi_binding *binding = binding_for(caller_at(return_address, &spare));
    return binding ? binding->adapter : NULL;
}

int prof_mpi_align_clocks(void)
{
    const struct prof_mpi_adapter *adapter = prof_mpi_adapter_for(__builtin_return_address(0));
    return adapter ? adapter->align_clocks() : -ENOTSUP;
}
