/* What counts as imbalance, between ranks and between threads. */
#ifndef PROF_ANALYSIS_STATISTICS_BALANCE_H
#define PROF_ANALYSIS_STATISTICS_BALANCE_H

#include <stdbool.h>
#include <string.h>

/** The least maximum over the mean that is more than noise. */
#define PROF_NOTABLE_IMBALANCE 1.1

/** Regions of a category such as "openmp.wait" do no work of their own. It may be NULL. */
static inline bool prof_is_wait_category(const char *category)
{
    const char *suffix = category ? strrchr(category, '.') : NULL;
    return suffix && strcmp(suffix, ".wait") == 0;
}

/** Whether the time in such regions is mostly up to others. */
static inline bool prof_is_waiting(const char *category)
{
    return prof_is_wait_category(category) || (category && strcmp(category, "mpi") == 0);
}

#endif
