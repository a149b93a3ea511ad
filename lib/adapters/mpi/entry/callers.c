#include "callers.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The list only grows, and has no lock: a caller may be a constructor, which holds the loader's. */
static const struct prof_mpi_caller *_Atomic latest;

static bool defines_fortran_bindings(struct prof_mpi_module module)
{
    static const char *const names[] = {"pmpi_init_", "pmpi_init_f08_", "pmpi_init", "PMPI_INIT"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (prof_mpi_module_holds(module, prof_mpi_module_symbol(module, names[i])))
            return true;
    return false;
}

static enum prof_mpi_caller_kind kind_of(const struct prof_mpi_caller *caller)
{
    if (defines_fortran_bindings(caller->module))
        return PROF_MPI_CALLER_FORTRAN;
    /* Open MPI's components are mca_*.so and libmca_*.so. */
    const char *file = caller->module.path ? strrchr(caller->module.path, '/') : NULL;
    return prof_mpi_module_holds(caller->module, caller->library.identity) ||
                   (file && strstr(file, "mca_"))
               ? PROF_MPI_CALLER_MPI
               : PROF_MPI_CALLER_PROGRAM;
}

static void keep(const struct prof_mpi_caller *caller)
{
    struct prof_mpi_caller *kept = malloc(sizeof *kept);
    if (!kept)
        return;
    *kept = *caller;
    kept->module.path = NULL; /* it goes when the module is unloaded */
    kept->next = atomic_load(&latest);
    while (!atomic_compare_exchange_weak(&latest, &kept->next, kept))
        continue;
}

__attribute__((noinline)) static void examine(const void *address, struct prof_mpi_caller *caller)
{
    int saved_errno = errno;
    *caller = (struct prof_mpi_caller){.module = prof_mpi_module_at(address)};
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

const struct prof_mpi_caller *prof_mpi_caller_at(const void *address, struct prof_mpi_caller *spare)
{
    /* Acquire pairs with the exchange in keep(). */
    for (const struct prof_mpi_caller *caller = atomic_load_explicit(&latest, memory_order_acquire);
         caller; caller = caller->next)
        if (prof_mpi_module_holds(caller->module, address))
            return caller;
    examine(address, spare);
    return spare;
}
