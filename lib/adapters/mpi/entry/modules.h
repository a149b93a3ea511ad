/* The program and the shared libraries that are loaded. */
#ifndef PROF_ADAPTERS_MPI_ENTRY_MODULES_H
#define PROF_ADAPTERS_MPI_ENTRY_MODULES_H

#include <link.h>
#include <stdbool.h>

struct prof_mpi_module {
    uintptr_t start;
    uintptr_t size;
    const char *path; /* empty for the program; NULL for an address that is in no module */
};

static inline bool prof_mpi_module_holds(struct prof_mpi_module module, const void *address)
{
    return (uintptr_t)address - module.start < module.size;
}

struct prof_mpi_module prof_mpi_module_extent(const struct dl_phdr_info *module);
struct prof_mpi_module prof_mpi_module_at(const void *address);

/* A handle for dlsym() and dlclose(), or NULL. */
void *prof_mpi_module_open(struct prof_mpi_module module);

/* A symbol that the module defines, or one that it needs does. NULL if there is none. */
void *prof_mpi_module_symbol(struct prof_mpi_module module, const char *name);

/* The first definition of a symbol in a module that has "mpi" in its file's name, or NULL. */
void *prof_mpi_modules_search(const char *name);

#endif
