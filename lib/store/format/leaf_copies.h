/* Spare copies of the synced frames that LMDB may yet move.
 *
 * A small frame lies inside a leaf page. Each commit that adds to that leaf writes it to a new
 * place, and a later one reuses the old place. If the power fails, the second write may be on the
 * disk without the first, and the frame is gone although it was synced. Only the leaf at the end of
 * each series is ever added to, so a sync copies their frames behind the sector in the status file.
 */
#ifndef PROF_STORE_FORMAT_LEAF_COPIES_H
#define PROF_STORE_FORMAT_LEAF_COPIES_H

#include "base/bytes.h"
#include "store/format/status.h"
#include "store/write/volume_writer.h"

#define PROF_LEAF_COPIES_OFFSET (sizeof(struct prof_frame_header) + sizeof(struct prof_status))

/* Failures are negative errno values. */

/* Appends the volume's frames that need a copy. A log has none. */
int prof_leaf_copies_collect(const struct prof_volume_writer *volume, bool is_permanent,
                             struct prof_bytes *frames);

/* Appends the whole frames among a part's copies that belong to its permanent volume, or else to
 * its newest one. Only missing memory is a failure. */
int prof_leaf_copies_load(const char *directory, bool rotates, bool of_permanent,
                          struct prof_bytes *frames);

#endif
