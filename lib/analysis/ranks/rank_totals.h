/* Filling and merging the figures of ranks.h. Calls that can fail return 0 or -ENOMEM, and those
 * that give a row give NULL without memory. */
#ifndef PROF_ANALYSIS_RANKS_RANK_TOTALS_H
#define PROF_ANALYSIS_RANKS_RANK_TOTALS_H

#include "analysis/profile/packing.h"
#include "analysis/ranks/ranks.h"
#include "analysis/regions/region_rows.h"

struct prof_rank_row *prof_ranks_row(struct prof_ranks *ranks, uint32_t rank);
struct prof_call_site *prof_ranks_site(struct prof_ranks *ranks, uint64_t key);

/** Takes all regions of one rank, in the flat view. */
int prof_ranks_add_regions(struct prof_ranks *ranks, uint32_t rank,
                           const struct prof_region_rows *regions);

int prof_ranks_add_waiting(struct prof_ranks *ranks, uint32_t rank, uint64_t site,
                           uint32_t awaited_rank, const struct prof_waiting *waiting);

int prof_message_matrix_add(struct prof_message_matrix *matrix, struct prof_rank_pair pair);

void prof_ranks_pack(const struct prof_ranks *ranks, const struct prof_strings *strings,
                     struct prof_bytes *bytes);
void prof_ranks_absorb(struct prof_ranks *ranks, struct prof_unpacking *from);

/** Once all is absorbed: puts the lists in order, and keeps only the ranks that were read. */
int prof_ranks_finish(struct prof_ranks *ranks);

/** Keeps `keeps_regions`. */
void prof_ranks_free(struct prof_ranks *ranks);

#endif
