/* The name and category of each construct of the program, worked out once. */
#ifndef PROF_ADAPTERS_OMPT_SITES_H
#define PROF_ADAPTERS_OMPT_SITES_H

#include <prof/annotate.h>

#include <stdbool.h>

enum prof_ompt_construct {
    PROF_OMPT_PARALLEL,
    PROF_OMPT_TEAMS,
    PROF_OMPT_FOR,
    PROF_OMPT_SECTIONS,
    PROF_OMPT_SINGLE,
    PROF_OMPT_WORKSHARE,
    PROF_OMPT_DISTRIBUTE,
    PROF_OMPT_TASKLOOP,
    PROF_OMPT_SCOPE,
    PROF_OMPT_MASKED,
    PROF_OMPT_TASK,
    PROF_OMPT_BARRIER,
    PROF_OMPT_JOIN,
    PROF_OMPT_TASKWAIT,
    PROF_OMPT_TASKGROUP,
    PROF_OMPT_REDUCTION,
    PROF_OMPT_CRITICAL,
    PROF_OMPT_ORDERED,
    PROF_OMPT_LOCK,
    PROF_OMPT_TARGET,
    PROF_OMPT_ENTER_DATA,
    PROF_OMPT_EXIT_DATA,
    PROF_OMPT_UPDATE,
    PROF_OMPT_SUBMIT,
    PROF_OMPT_ALLOC,
    PROF_OMPT_DELETE,
    PROF_OMPT_COPY_TO,
    PROF_OMPT_COPY_FROM,
    PROF_OMPT_CONSTRUCT_COUNT
};

struct prof_ompt_site {
    prof_annotation annotation;
    const void *address;
    enum prof_ompt_construct construct;
    bool has_place;
    bool never_ends; /* the runtime will not say when it does */
};

void prof_ompt_sites_prepare(uintptr_t address_in_runtime);

/* Never NULL, and it lasts. The runtime does not always know the address of a construct: it then
 * takes the place of `nearby`, if that is not NULL. */
const struct prof_ompt_site *prof_ompt_site(enum prof_ompt_construct construct, const void *address,
                                            const struct prof_ompt_site *nearby);

#endif
