#include "sources/causal/names.h"

#include "base/intern.h"
#include "base/sync.h"

#include <string.h>

static struct prof_intern names;

const char *prof_causal_keep_name(const char *name)
{
    return name ? prof_intern_add(&names, name, strlen(name)) : NULL;
}

void prof_causal_names_forget(void)
{
    /* Unless the fork came in the middle of an addition, the table is still good. */
    if (prof_try_lock(&names.mutex))
        prof_unlock(&names.mutex);
    else
        memset(&names, 0, sizeof names);
}
