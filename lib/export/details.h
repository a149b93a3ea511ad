/* An event's arguments, followed by those of its fields that a timeline does not show otherwise. */
#ifndef PROF_EXPORT_DETAILS_H
#define PROF_EXPORT_DETAILS_H

#include "export/export.h"

/** Starts as all zero. Failure sticks, so check `err` once after a record. */
struct prof_details {
    struct prof_run *run;
    int err;               /**< 0 or -ENOMEM */
    struct prof_list args; /**< prof_arg, whose keys point into the run's strings */
    struct prof_list shown_fields[PROF_KIND_NODE];
};

/** Replaces `args`. Fields that are zero are left out, numbers that have a name are given by it,
 *  and so are the ids of descriptions. */
void prof_details_of(struct prof_details *details, struct prof_scan *part,
                     const prof_record *record);

/** Adds a further one, whose key may be any text. A string that is NULL adds nothing. */
void prof_details_add(struct prof_details *details, prof_arg arg);

void prof_details_free(struct prof_details *details);

/** Adds a time, counted from the run's first event. */
void prof_details_add_time(struct prof_details *details, const char *key, uint64_t ns);

/** As prof_catalog_view(), for an event or loss, and always with a name. */
void prof_export_view(const struct prof_scan *part, const prof_record *record,
                      struct prof_view *view);

#endif
