#include "windows.h"

#include <stddef.h>

static int key = MPI_KEYVAL_INVALID;

/* MPI has no call that copies a window, but wants a function for it. */
static int copy_nothing(MPI_Win window, int own_key, void *user, void *original, void *result,
                        int *is_copied)
{
    (void)window;
    (void)own_key;
    (void)user;
    (void)original;
    (void)result;
    *is_copied = 0;
    return MPI_SUCCESS;
}

static int delete_attribute(MPI_Win window, int own_key, void *known, void *user)
{
    (void)window;
    (void)own_key;
    (void)user;
    prof_mpi_communicator_release(known);
    return MPI_SUCCESS;
}

void prof_mpi_windows_begin(void)
{
    PMPI(Win_create_keyval)(copy_nothing, delete_attribute, &key, NULL);
}

void prof_mpi_window_opened(MPI_Win window, struct prof_mpi_communicator *known)
{
    PMPI(Win_set_attr)(window, key, known);
}

const struct prof_mpi_communicator *prof_mpi_window_communicator(MPI_Win window)
{
    void *known = NULL;
    int is_set = 0;
    if (IS_PLAUSIBLE(window, MPI_WIN_NULL))
        PMPI(Win_get_attr)(window, key, &known, &is_set);
    return is_set ? known : NULL;
}
