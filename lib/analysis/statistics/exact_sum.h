/* Sums of doubles that are rounded only once, and so do not depend on the order of their terms. */
#ifndef PROF_ANALYSIS_STATISTICS_EXACT_SUM_H
#define PROF_ANALYSIS_STATISTICS_EXACT_SUM_H

#include "analysis/profile/packing.h"

/** Stands beside a double that holds the rounded sum. NULL while that is exact; free() it. */
struct prof_exact_sum;

void prof_pack_exact_sum(struct prof_bytes *bytes, double sum, const struct prof_exact_sum *exact);
void prof_absorb_exact_sum(struct prof_unpacking *from, double *sum, struct prof_exact_sum **exact);

#endif
