/* The names that a piece of the page refers to by number: the heaviest ones that fit. */
#ifndef PROF_REPORT_HTML_NAME_LIST_H
#define PROF_REPORT_HTML_NAME_LIST_H

#include "analysis/overview/overview.h"
#include "base/bytes.h"
#include "base/json.h"

struct prof_name_list {
    const struct prof_strings *strings;
    /* Both by the number of a name in the overview. */
    double *weights;  /**< the caller adds to these; a name without weight is not listed */
    uint32_t *places; /**< in the written list, where 0 stands for all that were left out */
};

/** 0 or -ENOMEM. Free the list either way. */
int prof_name_list_init(struct prof_name_list *list, const struct prof_overview_names *names);

/** Writes the member "names", and sets the places. 0 or -ENOMEM. */
int prof_name_list_put(struct prof_name_list *list, struct prof_json *data, size_t budget);

void prof_name_list_free(struct prof_name_list *list);

#endif
