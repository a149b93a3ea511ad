/* This copy's implementation of <prof/reader.h>. */
#ifndef PROF_STORE_READ_READER_H
#define PROF_STORE_READ_READER_H

#include <prof/reader.h>

int prof_local_reader_open(const char *store, const prof_reader_opts *opts, prof_reader **result);
void prof_local_reader_close(prof_reader *reader);
int prof_local_reader_run(prof_reader *reader, uint32_t index, prof_run_info *info);
int prof_local_reader_part(prof_reader *reader, uint32_t index, prof_part_info *info);

int prof_local_cursor_open(prof_reader *reader, const prof_query *query, prof_cursor **result);
int prof_local_cursor_next(prof_cursor *cursor, const prof_batch **batch);
void prof_local_cursor_close(prof_cursor *cursor);

/* The directory of a part of the selected run, or NULL past the last. */
const char *prof_reader_part_directory(const prof_reader *reader, uint32_t index);

#endif
