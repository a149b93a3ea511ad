#include "work.h"

#include <prof/prof.h>

void work(const char *name)
{
    PROF_BEGIN("work");
    prof_begin(name);
    prof_end();
    PROF_END();
}
