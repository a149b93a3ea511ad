/* This copy's implementation of <prof/writer.h>. */
#ifndef PROF_STORE_WRITE_WRITER_H
#define PROF_STORE_WRITE_WRITER_H

#include <prof/writer.h>

int prof_local_writer_open(const prof_writer_opts *opts, prof_writer **result);
int prof_local_writer_put(prof_writer *writer, const prof_record *record);
int prof_local_writer_put_batch(prof_writer *writer, const prof_batch *batch, size_t *count);
int prof_local_writer_flush(prof_writer *writer);
int prof_local_writer_close(prof_writer *writer);

#endif
