/* The session belongs to the copy of the archive that records, which may be the program's own. */
#include "preload.h"

#include "api/recorder.h"

/* NULL until the constructor has run. Looking for it later would take the loader's lock. */
static const struct prof_recorder *recorder;

__attribute__((constructor)) static void begin(void)
{
    const struct prof_recorder *found = prof_recorder();
    if (!PROF_RECORDER_HAS(found, inside_resume))
        return;
    recorder = found;
    recorder->inside_on_load();
}

bool prof_preload_suspend(void)
{
    return recorder && recorder->inside_suspend();
}

void prof_preload_resume(void)
{
    recorder->inside_resume();
}
