#include "library.h"

#include <dlfcn.h>

static void *next_symbol(const char *name)
{
    void *symbol = dlsym(RTLD_NEXT, name);
    void *(*later_copy)(const char *) = symbol ? dlsym(RTLD_NEXT, "prof_mpi_next_symbol") : NULL;
    return later_copy && prof_mpi_module_holds(prof_mpi_module_at(later_copy), symbol)
               ? later_copy(name)
               : symbol;
}

void *prof_mpi_next_symbol(const char *name)
{
    return next_symbol(name);
}

static bool is_entry_point(const void *function)
{
    struct prof_mpi_module module = prof_mpi_module_at(function);
    return prof_mpi_module_holds(module, prof_mpi_module_symbol(module, "prof_mpi_next_symbol"));
}

static struct prof_mpi_library local_library(const void *init, const void *rank)
{
    if (init && is_entry_point(init))
        init = NULL;
    struct prof_mpi_library library = {.identity = rank ? rank : init};
    if (init)
        library.front = prof_mpi_module_open(prof_mpi_module_at(init));
    if (library.identity)
        library.core = prof_mpi_module_open(prof_mpi_module_at(library.identity));
    return library.core ? library : (struct prof_mpi_library){0};
}

struct prof_mpi_library prof_mpi_library_seen_by(struct prof_mpi_module caller)
{
    const void *init = next_symbol("MPI_Init");
    if (!init)
        return local_library(prof_mpi_module_symbol(caller, "MPI_Init"),
                             prof_mpi_module_symbol(caller, "PMPI_Comm_rank"));
    const void *rank = next_symbol("PMPI_Comm_rank");
    return (struct prof_mpi_library){.identity = rank ? rank : init};
}

struct prof_mpi_library prof_mpi_library_loaded(void)
{
    return local_library(NULL, prof_mpi_modules_search("PMPI_Comm_rank"));
}

void *prof_mpi_library_symbol(const struct prof_mpi_library *library, const char *name)
{
    if (!library->core)
        return library->identity ? next_symbol(name) : NULL;
    void *symbol = library->front ? dlsym(library->front, name) : NULL;
    return symbol ? symbol : dlsym(library->core, name);
}
