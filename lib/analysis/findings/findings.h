/* What a reader of a profile should know first: a few sentences, each with its figures. */
#ifndef PROF_ANALYSIS_FINDINGS_FINDINGS_H
#define PROF_ANALYSIS_FINDINGS_FINDINGS_H

#include "analysis/profile/profile.h"

/** In the order in which findings are listed. */
enum prof_severity {
    PROF_SEVERITY_WARNING, /**< figures are missing or distorted */
    PROF_SEVERITY_INFO,    /**< where the time goes */
    PROF_SEVERITY_HINT     /**< time that could be saved */
};

/** Texts hold names from the store as they are: escape them for their destination. */
struct prof_finding {
    const char *kind; /**< as in "gpu_idle"; docs/command.md says what each kind's figures are */
    enum prof_severity severity;
    const char *message; /**< a sentence */
    const char *remedy;  /**< a sentence that says what to do, or NULL */
    const char *name;    /**< of the region, kernel, function or source that it is about, or NULL */
    bool has_rank;
    uint32_t rank;
    /* Each is 0 where it does not apply. */
    uint64_t count;
    uint64_t time_ns;
    double share; /**< where 1 is everything */
};

/** Starts as all zero, and owns its texts. */
struct prof_findings {
    struct prof_list list; /**< by severity, and hints by falling share */
    struct prof_strings strings;
    int error; /**< -ENOMEM once a finding could not be added */
};

/** For a profile that was read with `breaks_down`. 0 or -ENOMEM; free the findings either way. */
int prof_findings_of(const struct prof_profile *profile, struct prof_findings *findings);

static inline const struct prof_finding *prof_finding_at(const struct prof_findings *findings,
                                                         uint32_t index)
{
    return (const struct prof_finding *)findings->list.items + index;
}

/** "warning", "info" or "hint". */
const char *prof_severity_name(enum prof_severity severity);

void prof_findings_free(struct prof_findings *findings);

/** Whether the ranks have regions and all are MPI calls, as in an unmodified program. */
bool prof_has_only_mpi(const struct prof_profile *profile, const struct prof_region_rows *regions);

#endif
