#include "routes.h"

#include <prof/mpi.h>

#include <errno.h>

int prof_mpi_align_clocks(void)
{
    const struct prof_mpi_adapter *adapter = prof_mpi_adapter_for(__builtin_return_address(0));
    return adapter ? adapter->align_clocks() : -ENOTSUP;
}
