/* The preload library, for sources that must live inside the process. It starts the session of
 * session/inside.h if that is due before main(), and stops it where no exit handler would. */
#ifndef PROF_ADAPTERS_PRELOAD_H
#define PROF_ADAPTERS_PRELOAD_H

#include <prof/common.h>

#include <stdbool.h>

/* The definition that this library hides, looked up once and kept in *cache. */
void *prof_next_definition(void *_Atomic *cache, const char *name);

#define PROF_NEXT(name)                                          \
    __extension__({                                              \
        static void *_Atomic cache;                              \
        (__typeof__(name) *)prof_next_definition(&cache, #name); \
    })

/* Before the process's image goes without exit(): has the sources give their last records. True if
 * it stopped the session, which is then resumed if the process goes on after all. Both keep errno.
 */
bool prof_preload_suspend(void);
void prof_preload_resume(void);

#endif
