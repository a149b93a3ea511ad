/* Taking records in from callers, and copying them whole. */
#ifndef PROF_MODEL_RECORD_H
#define PROF_MODEL_RECORD_H

#include "model/kinds.h"
#include "model/names.h"

/* A region with nothing but a site: the common case, which has compact paths of its own. */
struct prof_span {
    uint64_t start_ns;
    uint64_t end_ns;
    uint32_t site;
    uint32_t depth;
};

static inline void prof_span_expand(const struct prof_span *span, const struct prof_site *site,
                                    uint32_t thread, prof_region *region)
{
    region->header = (prof_record){sizeof *region, PROF_KIND_REGION, 0, thread, 0};
    region->start_ns = span->start_ns;
    region->end_ns = span->end_ns;
    region->name = site->name;
    region->category = site->category;
    region->file = site->file;
    region->line = (uint32_t)site->line;
    region->site = span->site;
    region->depth = span->depth;
    region->track = 0;
    region->correlation = 0;
    region->args = NULL;
    region->arg_count = 0;
}

static inline bool prof_region_is_plain(const prof_region *region)
{
    return !(region->header.flags | region->header.agent | region->track | region->correlation |
             region->arg_count);
}

/* Checks a caller's record, and copies its struct with the names interned. Arguments go to
 * `scratch`; texts stay where they are. Fails with a message. */
int prof_record_import(const prof_record *given, struct prof_names *names,
                       struct prof_bytes *scratch, union prof_any_record *record);

/* The bytes of a deep copy, a multiple of 8. Names are shared, not copied. */
size_t prof_record_deep_size(const prof_record *record);
void prof_record_deep_copy(const prof_record *record, size_t deep_size, void *destination);

/* Repairs a deep copy that has been moved, also through a file, to a multiple of 8. */
void prof_record_relink(prof_record *copy);

#endif
