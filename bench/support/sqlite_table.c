#include "support/sqlite_table.h"

#include "support/check.h"

#include <pthread.h>
#include <sqlite3.h>
#include <stddef.h>

static void check(sqlite3 *database, int result, int expected)
{
    if (result != expected)
        bench_fail("SQLite: %s", sqlite3_errmsg(database));
}

/* Its memory statistics take a global lock, which would slow SQLite on several threads. */
static void turn_off_statistics(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static sqlite3 *open_database(const char *path, int flags)
{
    static pthread_once_t configured = PTHREAD_ONCE_INIT;
    pthread_once(&configured, turn_off_statistics);

    sqlite3 *database = NULL;
    int result = sqlite3_open_v2(path, &database, flags | SQLITE_OPEN_NOMUTEX, NULL);
    check(database, result, SQLITE_OK);
    return database;
}

static void execute(sqlite3 *database, const char *sql)
{
    check(database, sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
}

static sqlite3_stmt *prepare(sqlite3 *database, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    check(database, sqlite3_prepare_v2(database, sql, -1, &statement, NULL), SQLITE_OK);
    return statement;
}

bench_sqlite bench_sqlite_create(const char *path)
{
    sqlite3 *database = open_database(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    execute(database, "PRAGMA synchronous = FULL;"
                      "BEGIN;"
                      "CREATE TABLE events (name INTEGER, start_time INTEGER, end_time INTEGER)");
    return (bench_sqlite){database, prepare(database, "INSERT INTO events VALUES (?, ?, ?)")};
}

void bench_sqlite_insert(bench_sqlite table, unsigned name, uint64_t start, uint64_t end)
{
    sqlite3_bind_int64(table.insert, 1, name);
    sqlite3_bind_int64(table.insert, 2, (sqlite3_int64)start);
    sqlite3_bind_int64(table.insert, 3, (sqlite3_int64)end);
    check(table.database, sqlite3_step(table.insert), SQLITE_DONE);
    sqlite3_reset(table.insert);
}

void bench_sqlite_close(bench_sqlite table)
{
    sqlite3_finalize(table.insert);
    execute(table.database, "COMMIT");
    check(table.database, sqlite3_close(table.database), SQLITE_OK);
}

void bench_sqlite_expect(const char *path, uint64_t rows)
{
    sqlite3 *database = open_database(path, SQLITE_OPEN_READONLY);
    sqlite3_stmt *count = prepare(database, "SELECT count(*) FROM events");
    check(database, sqlite3_step(count), SQLITE_ROW);
    bench_check_count("rows in SQLite", (uint64_t)sqlite3_column_int64(count, 0), rows);
    sqlite3_finalize(count);
    sqlite3_close(database);
}
