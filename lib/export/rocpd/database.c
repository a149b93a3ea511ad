#include "export/rocpd/database.h"

#include "base/error.h"
#include "base/escaping.h"

#include <inttypes.h>
#include <stdio.h>

/* The file is nobody else's until it is whole, so it needs no journal and no locks, which many
 * cluster file systems refuse. */
#define VFS_WITHOUT_LOCKS "unix-none"
#define SETTINGS                                                                     \
    "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;" \
    "PRAGMA foreign_keys = OFF; PRAGMA cache_size = -8192; BEGIN;"

static void check(struct prof_rocpd_database *database, int status)
{
    if (status == SQLITE_OK || status == SQLITE_DONE || database->err)
        return;
    const char *name = database->job->destination->name;
    /* SQLite keeps no errno from a failed commit. */
    const int cause = status == SQLITE_FULL ? ENOSPC : errno;
    if (status == SQLITE_NOMEM)
        database->err = -ENOMEM;
    else if (cause &&
             (status == SQLITE_FULL || status == SQLITE_IOERR || status == SQLITE_CANTOPEN))
        database->err = PROF_FAIL_SYSTEM(cause, "cannot write %s", name);
    else
        database->err = PROF_FAIL(EIO, "cannot write %s: SQLite says: %s", name,
                                  sqlite3_errmsg(database->connection));
}

static void create_schema(struct prof_rocpd_database *database)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, SETTINGS);
    prof_rocpd_put_tables(sql, database->guid);
    prof_rocpd_put_views(sql);
    char *text = sqlite3_str_finish(sql);
    check(database,
          text ? sqlite3_exec(database->connection, text, NULL, NULL, NULL) : SQLITE_NOMEM);
    sqlite3_free(text);
}

void prof_rocpd_open(struct prof_rocpd_database *database, const struct prof_export_job *job)
{
    *database = (struct prof_rocpd_database){.job = job};
    /* Files that are read together must differ in it. Every row repeats it, so it is short. */
    uint64_t identity = 0;
    sqlite3_randomness(sizeof identity, &identity);
    snprintf(database->guid, sizeof database->guid, "%016" PRIx64, identity);

    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    check(database,
          sqlite3_open_v2(job->destination->path, &database->connection, flags, VFS_WITHOUT_LOCKS));
    if (!database->err)
        create_schema(database);

    char suffix[sizeof database->guid + 1];
    snprintf(suffix, sizeof suffix, "_%s", database->guid);
    prof_rocpd_metadata(database, "schema_version", "3.0.0");
    prof_rocpd_metadata(database, "schema_version_major", "3");
    prof_rocpd_metadata(database, "schema_version_minor", "0");
    prof_rocpd_metadata(database, "schema_version_patch", "0");
    prof_rocpd_metadata(database, "uuid", suffix);
    prof_rocpd_metadata(database, "guid", database->guid);
    char origin[24];
    snprintf(origin, sizeof origin, "%" PRIu64, job->run->origin_ns);
    prof_rocpd_metadata(database, "prof.origin_ns", origin);
}

static void prepare(struct prof_rocpd_database *database, enum prof_rocpd_table table,
                    const struct prof_rocpd_cell *cells)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, "INSERT INTO rocpd_%s_%s ", prof_rocpd_table_name(table),
                        database->guid);
    for (size_t i = 0; cells[i].column; i++)
        sqlite3_str_appendf(sql, "%s\"%w\"", i ? ", " : "(", cells[i].column);
    for (size_t i = 0; cells[i].column; i++)
        sqlite3_str_appendall(sql, i ? ", ?" : ") VALUES (?");
    sqlite3_str_appendall(sql, ")");
    char *text = sqlite3_str_finish(sql);
    check(database,
          text ? sqlite3_prepare_v2(database->connection, text, -1, &database->inserts[table], NULL)
               : SQLITE_NOMEM);
    sqlite3_free(text);
}

const char *prof_rocpd_text(struct prof_rocpd_database *database, struct prof_bytes *bytes)
{
    const char *text = prof_bytes_as_text(bytes);
    prof_rocpd_fail(database, bytes->failed ? -ENOMEM : 0);
    return text;
}

/* Valid until the next call. Most clients of SQLite refuse text that is not UTF-8. */
static const char *repair(struct prof_rocpd_database *database, const char *text)
{
    prof_bytes_clear(&database->repaired);
    prof_append_escaped(&database->repaired, text, PROF_FOR_UTF8);
    return prof_rocpd_text(database, &database->repaired);
}

static int bind(struct prof_rocpd_database *database, sqlite3_stmt *insert, int index,
                const struct prof_rocpd_cell *cell)
{
    const char *text = cell->value.text;
    if (cell->type == PROF_ROCPD_REAL)
        return sqlite3_bind_double(insert, index, cell->value.real);
    if (cell->type == PROF_ROCPD_JSON)
        return sqlite3_bind_text(insert, index, text ? text : "{}", -1, SQLITE_STATIC);
    if (cell->type == PROF_ROCPD_TEXT)
        return sqlite3_bind_text(insert, index, text ? repair(database, text) : NULL, -1,
                                 SQLITE_TRANSIENT);
    uint64_t value = cell->value.integer;
    if (!value && (cell->type == PROF_ROCPD_OPTIONAL || cell->type == PROF_ROCPD_OPTIONAL_TIME))
        return sqlite3_bind_null(insert, index);
    if (cell->type == PROF_ROCPD_TIME || cell->type == PROF_ROCPD_OPTIONAL_TIME)
        value = prof_export_time(database->job->run, value);
    return sqlite3_bind_int64(insert, index, (int64_t)value);
}

uint64_t prof_rocpd_insert(struct prof_rocpd_database *database, enum prof_rocpd_table table,
                           const struct prof_rocpd_cell *cells)
{
    if (!database->err && !database->inserts[table])
        prepare(database, table, cells);
    sqlite3_stmt *insert = database->inserts[table];
    for (int i = 0; cells[i].column && !database->err; i++)
        check(database, bind(database, insert, i + 1, &cells[i]));
    if (database->err)
        return 0;
    check(database, sqlite3_step(insert));
    sqlite3_reset(insert);
    return database->err ? 0 : (uint64_t)sqlite3_last_insert_rowid(database->connection);
}

uint64_t prof_rocpd_string(struct prof_rocpd_database *database, const char *text)
{
    const uint32_t known = prof_strings_count(&database->strings);
    uint32_t number = 0;
    text = text ? text : "";
    prof_rocpd_fail(database, prof_strings_number(&database->strings, text, &number));
    /* Distinct texts stay distinct when they are repaired, as the column demands. */
    if (number > known)
        PROF_ROCPD_INSERT(database, STRING, PROF_INTEGER_CELL(id, number),
                          PROF_TEXT_CELL(string, text));
    return number;
}

void prof_rocpd_metadata(struct prof_rocpd_database *database, const char *tag, const char *value)
{
    PROF_ROCPD_INSERT(database, METADATA, PROF_TEXT_CELL(tag, tag), PROF_JSON_CELL(value, value));
}

int prof_rocpd_close(struct prof_rocpd_database *database)
{
    if (!database->err)
        check(database, sqlite3_exec(database->connection, "COMMIT", NULL, NULL, NULL));
    for (size_t i = 0; i < PROF_ROCPD_TABLE_COUNT; i++)
        sqlite3_finalize(database->inserts[i]);
    sqlite3_close(database->connection);
    prof_strings_free(&database->strings);
    prof_bytes_free(&database->repaired);
    return database->err;
}
