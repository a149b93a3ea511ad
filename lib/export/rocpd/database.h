/* A new rocpd file, filled a row at a time. Failure sticks: later calls do nothing, and give 0. */
#ifndef PROF_EXPORT_ROCPD_DATABASE_H
#define PROF_EXPORT_ROCPD_DATABASE_H

#include "base/arithmetic.h"
#include "base/bytes.h"
#include "base/string_pool.h"
#include "export/export.h"
#include "export/rocpd/tables.h"

#include <prof/gpu.h>

struct prof_rocpd_database {
    const struct prof_export_job *job;
    sqlite3 *connection;
    sqlite3_stmt *inserts[PROF_ROCPD_TABLE_COUNT];
    char guid[17];
    struct prof_strings strings; /**< numbered as their rows are */
    struct prof_bytes repaired;
    int err; /**< 0 or a negative errno value, with a message but for -ENOMEM */
};

enum prof_rocpd_type {
    PROF_ROCPD_INTEGER,
    PROF_ROCPD_OPTIONAL, /**< an integer, of which 0 is NULL */
    PROF_ROCPD_TIME,     /**< on the run's timeline */
    PROF_ROCPD_OPTIONAL_TIME,
    PROF_ROCPD_REAL,
    PROF_ROCPD_TEXT, /**< any bytes, or NULL */
    PROF_ROCPD_JSON  /**< valid UTF-8; NULL is the empty object */
};

struct prof_rocpd_cell {
    const char *column;
    enum prof_rocpd_type type;
    union {
        uint64_t integer; /**< SQLite's are signed, so from 2^63 on it reads as negative */
        double real;
        const char *text;
    } value;
};

/* clang-format off */
#define PROF_INTEGER_CELL(column, is) {#column, PROF_ROCPD_INTEGER, {.integer = (is)}}
#define PROF_OPTIONAL_CELL(column, is) {#column, PROF_ROCPD_OPTIONAL, {.integer = (is)}}
#define PROF_REAL_CELL(column, is) {#column, PROF_ROCPD_REAL, {.real = (is)}}
#define PROF_TEXT_CELL(column, is) {#column, PROF_ROCPD_TEXT, {.text = (is)}}
#define PROF_JSON_CELL(column, is) {#column, PROF_ROCPD_JSON, {.text = (is)}}
#define PROF_TIME_CELL(column, is) {#column, PROF_ROCPD_TIME, {.integer = (is)}}
#define PROF_OPTIONAL_TIME_CELL(column, is) {#column, PROF_ROCPD_OPTIONAL_TIME, {.integer = (is)}}
/* clang-format on */

/** Adds a row of these cells, and gives its id. A table's rows must all name the same columns. */
#define PROF_ROCPD_INSERT(database, table, ...)       \
    prof_rocpd_insert((database), PROF_ROCPD_##table, \
                      (const struct prof_rocpd_cell[]){__VA_ARGS__, {.column = NULL}})

/** Close it either way. */
void prof_rocpd_open(struct prof_rocpd_database *database, const struct prof_export_job *job);

uint64_t prof_rocpd_insert(struct prof_rocpd_database *database, enum prof_rocpd_table table,
                           const struct prof_rocpd_cell *cells);

/** The row of a text, which is added if need be. NULL counts as empty. */
uint64_t prof_rocpd_string(struct prof_rocpd_database *database, const char *text);

void prof_rocpd_metadata(struct prof_rocpd_database *database, const char *tag, const char *value);

/** Keeps the first failure. 0 is none. */
static inline void prof_rocpd_fail(struct prof_rocpd_database *database, int err)
{
    if (!database->err)
        database->err = err;
}

/** The bytes as a string, valid until they change. Fails if they have. */
const char *prof_rocpd_text(struct prof_rocpd_database *database, struct prof_bytes *bytes);

/** Completes the file unless something has failed, and gives the first failure. */
int prof_rocpd_close(struct prof_rocpd_database *database);

#endif
