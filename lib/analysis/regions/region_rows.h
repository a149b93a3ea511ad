/* The two views of a call tree: a row for each name, or for each call path. */
#ifndef PROF_ANALYSIS_REGIONS_REGION_ROWS_H
#define PROF_ANALYSIS_REGIONS_REGION_ROWS_H

#include "model/call_tree.h"

enum prof_region_view {
    PROF_VIEW_FLAT,
    PROF_VIEW_TREE
};

struct prof_region_row {
    uint32_t name;
    uint32_t parent; /**< tree: the index of the enclosing row plus 1, or 0 at the top */
    uint32_t depth;
    bool owns_durations;
    /** A row that stands for a single node borrows that node's. */
    struct prof_durations *durations;
    uint64_t total_ns; /**< flat: a region inside another of its name adds nothing */
    uint64_t self_ns;
    uint64_t open;
    uint64_t gpu_total_ns; /**< with that of the regions inside; counts once, like total_ns */
    uint64_t gpu_self_ns;
    uint64_t gpu_ns_on_entry; /**< used while the rows are built */
};

/** Valid until the tree changes. A parent comes before its children. */
struct prof_region_rows {
    struct prof_list rows;
    uint64_t self_ns; /**< of all rows */
    uint64_t top_ns;  /**< tree: the total of the rows at the top */
};

/** Hidden regions get no row, and their children move up. Regions that wait for their parent
 *  count as being at the top. No name is above `highest_name`. 0 or -ENOMEM. */
int prof_region_rows_build(const struct prof_call_tree *tree, uint32_t highest_name,
                           enum prof_region_view view, struct prof_region_rows *rows);

void prof_region_rows_free(struct prof_region_rows *rows);

#endif
