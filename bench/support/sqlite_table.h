/* The SQLite peer at its leanest: one table of three integers without an index, filled through one
 * prepared statement in one transaction. Names are numbers, and their text is not stored. */
#ifndef BENCH_SQLITE_TABLE_H
#define BENCH_SQLITE_TABLE_H

#include <stdint.h>

#define BENCH_NO_SQLITE "built without SQLite (libsqlite3-dev)"

typedef struct bench_sqlite {
    struct sqlite3 *database;
    struct sqlite3_stmt *insert;
} bench_sqlite;

bench_sqlite bench_sqlite_create(const char *path);
void bench_sqlite_insert(bench_sqlite table, unsigned name, uint64_t start, uint64_t end);

/* Returns once the rows are on the disk, as prof_writer_close does. */
void bench_sqlite_close(bench_sqlite table);

/* Opens the file anew, and fails unless it has this many rows. */
void bench_sqlite_expect(const char *path, uint64_t rows);

#endif
