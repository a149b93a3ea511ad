/* Any record as bytes, by its schema. Rings and stores both use this.
 *
 * A record is its kind, its length, a mask of the fields that follow, and those fields. A number
 * follows only if it differs from that of the previous record of its kind. The length lets a
 * reader skip kinds and trailing fields that it does not know.
 */
#ifndef PROF_MODEL_ENCODING_H
#define PROF_MODEL_ENCODING_H

#include "model/record.h"

/* No record's encoding is longer: a word takes up to ten bytes. */
#define PROF_MAX_ENCODED (PROF_MAX_PAYLOAD / 8 * PROF_LONGEST_VARINT + 1024)

/* The previous records, which both sides keep alike. Zeroed at the start of a stream. */
struct prof_history {
    uint8_t kinds[8];
    uint64_t values[8][PROF_MAX_FIELDS + 3];
};

static inline void prof_history_reset(struct prof_history *history)
{
    memset(history->kinds, 0, sizeof history->kinds);
}

/* `record` must have interned names. With no history, it stands alone. */
void prof_encode_record(struct prof_bytes *output, struct prof_history *history,
                        const prof_record *record);

/* False for a kind to skip, or with input->failed for bad bytes. The record points into the input
 * and into `scratch`. */
bool prof_decode_record(struct prof_input *input, struct prof_history *history,
                        const struct prof_names *names, struct prof_bytes *scratch,
                        union prof_any_record *record);

/* The key must be interned. A long text is cut. */
void prof_encode_arg(struct prof_bytes *output, const prof_arg *arg);

/* Decodes to the end of the input or to a zero byte, into room for PROF_MAX_ARGS. Sets *excess to
 * the number that did not fit. */
size_t prof_decode_args(struct prof_input *input, const struct prof_names *names, prof_arg *args,
                        size_t *excess);

#endif
