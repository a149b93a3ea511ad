/* The functions of <prof/message.h> that are no annotations. */
#include "api/recorder.h"
#include "sources/runtimes/mpi.h"

int prof_measures_clocks(void)
{
    const struct prof_mpi_api *api = prof_recorder()->source_api("mpi");
    return api && api->measures_clocks();
}
