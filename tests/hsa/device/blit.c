/* The three kernels with which the runtime copies and fills memory, and so also loads code. They
 * have no symbols; their register counts tell them apart. */
#include "internal.h"

#include <string.h>

/* The start of a kernel object. */
struct descriptor {
    uint32_t segment_bytes[2];
    uint32_t argument_bytes;
    uint32_t reserved;
    int64_t entry_offset;
    uint32_t more_reserved[6];
    uint32_t resources; /* COMPUTE_PGM_RSRC1 */
};

enum {
    /* Unlike compiled kernels, these follow a header of the old format directly. */
    BLIT_ENTRY_OFFSET = 256,
    ALIGNED_COPY_SCALAR_BLOCKS = 3,
    MISALIGNED_COPY_VECTOR_BLOCKS = 2
};

/* Their arguments, as 64-bit words. */
enum {
    COPY_SOURCE = 0,
    COPY_DESTINATION = 1,
    MISALIGNED_COPY_SOURCE_END = 4,
    ALIGNED_COPY_SOURCE_END = 8,
    FILL_START = 0,
    FILL_END = 2,
    FILL_VALUE = 3
};

static void copy(const uint64_t *arguments, uint64_t source_end, struct journal_entry *entry)
{
    entry->kind = JOURNAL_COPY;
    entry->address = arguments[COPY_DESTINATION];
    entry->amount = source_end - arguments[COPY_SOURCE];
    memmove((void *)entry->address, (const void *)arguments[COPY_SOURCE], entry->amount);
}

static void fill(const uint64_t *arguments)
{
    const uint32_t *end = (const uint32_t *)arguments[FILL_END];
    for (uint32_t *word = (uint32_t *)arguments[FILL_START]; word < end; word++)
        *word = (uint32_t)arguments[FILL_VALUE];
}

bool blit_execute(struct execution *execution)
{
    const struct descriptor *kernel = (const void *)execution->packet.dispatch.kernel_object;
    const uint64_t *arguments = execution->packet.dispatch.kernarg_address;
    if (!kernel || kernel->argument_bytes != 0 || kernel->entry_offset != BLIT_ENTRY_OFFSET)
        return false;

    uint32_t vector_blocks = kernel->resources & 63;
    uint32_t scalar_blocks = kernel->resources >> 6 & 15;
    if (scalar_blocks == ALIGNED_COPY_SCALAR_BLOCKS)
        copy(arguments, arguments[ALIGNED_COPY_SOURCE_END], &execution->entry);
    else if (vector_blocks == MISALIGNED_COPY_VECTOR_BLOCKS)
        copy(arguments, arguments[MISALIGNED_COPY_SOURCE_END], &execution->entry);
    else
        fill(arguments);
    return true;
}
