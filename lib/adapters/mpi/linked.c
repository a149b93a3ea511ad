/* Only in the archive. The linker is told to look for this array, because one that has seen MPI's
 * library takes nothing from an archive for MPI's names. */
#include "entry/entry_points.h"

#include <prof/common.h>

int PMPI_Get_library_version(char *version, int *length);

/* Naming a PMPI function makes it an error to link without MPI. The program would otherwise fail at
 * its first call. */
PROF_API void *const prof_mpi_stand_ins[] = {prof_mpi_entry_points_of, PMPI_Get_library_version};
