/* Whether LMDB is safe where a store lies. */
#ifndef PROF_STORE_WRITE_PLACEMENT_H
#define PROF_STORE_WRITE_PLACEMENT_H

#include <stdbool.h>

bool prof_lmdb_suits(const char *directory);

#endif
