/* Copies of records that outlive their batch, and can be moved, also through a file. */
#ifndef PROF_EXPORT_PACKING_H
#define PROF_EXPORT_PACKING_H

#include "base/bytes.h"
#include "base/string_pool.h"

#include <prof/record.h>

enum {
    PROF_RECENT_NAMES = 256
};

/** Set `strings`, and the rest to zero. */
struct prof_packer {
    struct prof_strings *strings; /**< keeps the names and keys */
    struct prof_bytes packed;
    const char *recent[PROF_RECENT_NAMES]; /**< kept names, by the address that they came from */
};

/** Replaces a name with the kept one. 0 or -ENOMEM. */
int prof_packer_keep(struct prof_packer *packer, const char **name);

/** Fills `packed` with a copy of a record of a known kind. 0 or -ENOMEM. */
int prof_pack(struct prof_packer *packer, const prof_record *record);

/** Makes a record of a packed copy, once, where that now lies: at a multiple of 8. */
prof_record *prof_unpack(void *packed);

#endif
