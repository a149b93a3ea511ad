/* One part as a sequence of chunks to decode: the stored ones, and then made-up ones for what only
 * a reader can know: recovered rings, regions left open, damage, and losses from the status. */
#ifndef PROF_STORE_READ_PART_READER_H
#define PROF_STORE_READ_PART_READER_H

#include "store/format/chunk.h"

#include <prof/reader.h>

struct prof_part_reader;

/* Valid until the next call. */
struct prof_part_chunk {
    const struct prof_names *names;
    struct prof_input payload;
    uint64_t bytes_passed; /* of the data frames up to here, skipped ones too */
    uint32_t thread;
    bool whole_part; /* speaks of the part as a whole, so no thread or window filters it */
};

/* `directory` and `query` must outlive it; the query has no zero defaults left. NULL: no memory. */
struct prof_part_reader *prof_part_reader_create(const char *directory, const prof_query *query);
void prof_part_reader_destroy(struct prof_part_reader *reader);

/* 1, -ENOMEM, or 0 at the end, after which it goes on with whatever has been added. */
int prof_part_reader_next(struct prof_part_reader *reader, struct prof_part_chunk *chunk);

/* The last chunk had a right checksum, and could not be decoded all the same. */
void prof_part_reader_report_undecodable(struct prof_part_reader *reader);

#endif
