/* Totals as bytes, which another profile adds to its own: in this process, or in another that runs
 * the same build. Failure sticks on both sides, so check once at the end.
 *
 * Absorbing is associative. So if the ranks of a run are absorbed in their order, the result does
 * not depend on how they were grouped, down to the order of rows and the last bit of a sum.
 */
#ifndef PROF_ANALYSIS_PROFILE_PACKING_H
#define PROF_ANALYSIS_PROFILE_PACKING_H

#include "base/bytes.h"
#include "base/list.h"
#include "base/string_pool.h"
#include "model/totals.h"

struct prof_unpacking {
    struct prof_input input;
    struct prof_strings *strings; /**< keeps the texts */
    bool lacks_memory;
};

/** `text` may be NULL. */
void prof_pack_text(struct prof_bytes *bytes, const char *text);
const char *prof_unpack_text(struct prof_unpacking *from);
uint32_t prof_unpack_name(struct prof_unpacking *from); /**< a text, as its number in the pool */

static inline uint64_t prof_unpack_number(struct prof_unpacking *from)
{
    return prof_input_varint(&from->input);
}

/** For a loop over a list whose length was packed first. */
static inline bool prof_unpack_more(const struct prof_unpacking *from, uint64_t *left)
{
    return !from->input.failed && (*left)-- > 0;
}

void prof_pack_real(struct prof_bytes *bytes, double real);
double prof_unpack_real(struct prof_unpacking *from);

/** A struct travels as its bytes, and then the texts of the members at these offsets. */
struct prof_packed_type {
    size_t size;
    uint16_t texts[6]; /**< PROF_PACKED()s of pointers */
    uint16_t name;     /**< the same, of a number in the string pool; 0 for none */
};

#define PROF_PACKED(type, member) (offsetof(type, member) + 1)

/** `strings` may be NULL for a type without a name. */
void prof_pack_item(struct prof_bytes *bytes, const struct prof_strings *strings,
                    const struct prof_packed_type *type, const void *item);

/** Each item, and then an end. */
void prof_pack_items(struct prof_bytes *bytes, const struct prof_strings *strings,
                     const struct prof_packed_type *type, const struct prof_list *items);

/** False at the end of a list, and after a failure. */
bool prof_unpack_item(struct prof_unpacking *from, const struct prof_packed_type *type, void *item);

/** For `size` bytes that hold nothing but uint64_t sums. */
void prof_add_sums(void *into, const void *from, size_t size);

void prof_pack_durations(struct prof_bytes *bytes, const struct prof_durations *durations);
void prof_absorb_durations(struct prof_unpacking *from, struct prof_durations *durations);

/** Ends the unpacking unless `allocated`, which it returns. */
static inline bool prof_unpack_check(struct prof_unpacking *from, bool allocated)
{
    if (!allocated) {
        from->lacks_memory |= !from->input.failed;
        prof_input_fail(&from->input);
    }
    return allocated;
}

/** 0, -ENOMEM, or -EBADMSG if the bytes were not what was expected. */
int prof_unpack_result(const struct prof_unpacking *from);

#endif
