/* Finds the call path under which GPU work was launched.
 *
 * A dispatch or copy comes when it has finished, long before or after the region that launched it.
 * So launches are collected, and then the regions of their time are read a second time. Each launch
 * goes to the first region of its thread that has the launch's time and region name.
 */
#ifndef PROF_ANALYSIS_GPU_LAUNCHES_H
#define PROF_ANALYSIS_GPU_LAUNCHES_H

#include "base/string_pool.h"
#include "model/call_tree.h"

#include <prof/reader.h>

enum {
    /** To bound memory, place the launches whenever there are this many. */
    PROF_LAUNCHES_AT_ONCE = 1 << 19
};

struct prof_launch {
    uint64_t time_ns;
    uint64_t gpu_ns;
    uint32_t thread;
    uint32_t region; /**< the number of its name */
};

/** Adds a list of one part's prof_launch to the tree, and empties it. One whose region is not in
 *  the store goes to the top of the tree, under that region's name. 0 or -ENOMEM. */
int prof_launches_place(struct prof_list *launches, prof_reader *reader, uint32_t part,
                        struct prof_strings *strings, struct prof_call_tree *tree);

#endif
