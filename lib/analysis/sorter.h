/* A stable sort of any number of items in bounded memory. What does not fit goes to a nameless
 * file, in sorted runs. Calls return 0 or a negative errno value, with a message but for -ENOMEM.
 */
#ifndef PROF_ANALYSIS_SORTER_H
#define PROF_ANALYSIS_SORTER_H

#include "base/bytes.h"
#include "base/list.h"

struct prof_sort_key {
    uint64_t major;
    uint64_t middle;
    uint64_t minor;
};

/** Set the first three members, and the rest to zero. */
struct prof_sorter {
    const char *folder; /**< for the file; NULL for prof_scratch_folder() */
    size_t budget;      /**< in bytes, roughly; 0 for the default */
    bool repeats;       /**< after the last item it keeps them all, and gives them again */

    struct prof_bytes entries;
    struct prof_bytes payloads;
    struct prof_bytes spare;
    struct prof_list runs;
    int descriptor; /**< 0 until it is needed */
    uint64_t file_size;

    bool is_giving;
    size_t given;          /**< of the entries in memory */
    struct prof_list heap; /**< of the runs that have not ended */
    size_t read_bytes;
};

/** For the file, where there is no better place. */
const char *prof_scratch_folder(void);

/** A file without a name there: its descriptor, which is above 2, or a negative errno value. */
int prof_open_scratch_file(const char *folder);

/** `size` is a multiple of 8. */
int prof_sorter_add(struct prof_sorter *sorter, struct prof_sort_key key, const void *payload,
                    uint32_t size);

struct prof_sorted {
    struct prof_sort_key key;
    void *payload; /**< lies at a multiple of 8, may be changed, and lasts until the next call */
    uint32_t size;
};

/** Gives the items by rising key, with the result 1. At 0 a sorter that does not repeat is empty,
 *  and only then can more be added. After a failure, it can only be freed. */
int prof_sorter_next(struct prof_sorter *sorter, struct prof_sorted *item);

void prof_sorter_free(struct prof_sorter *sorter);

#endif
