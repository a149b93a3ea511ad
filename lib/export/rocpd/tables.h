/* The tables and views of rocpd 3.0.0. */
#ifndef PROF_EXPORT_ROCPD_TABLES_H
#define PROF_EXPORT_ROCPD_TABLES_H

#include <sqlite3.h>

enum prof_rocpd_table {
    PROF_ROCPD_METADATA,
    PROF_ROCPD_STRING,
    PROF_ROCPD_NODE,
    PROF_ROCPD_PROCESS,
    PROF_ROCPD_THREAD,
    PROF_ROCPD_AGENT,
    PROF_ROCPD_QUEUE,
    PROF_ROCPD_STREAM,
    PROF_ROCPD_PMC,
    PROF_ROCPD_CODE_OBJECT,
    PROF_ROCPD_KERNEL_SYMBOL,
    PROF_ROCPD_TRACK,
    PROF_ROCPD_EVENT,
    PROF_ROCPD_ARG,
    PROF_ROCPD_PMC_EVENT,
    PROF_ROCPD_REGION,
    PROF_ROCPD_SAMPLE,
    PROF_ROCPD_DISPATCH,
    PROF_ROCPD_COPY,
    PROF_ROCPD_ALLOCATION,
    PROF_ROCPD_TABLE_COUNT
};

/** A table is called "rocpd_NAME_GUID", and is read through the view "rocpd_NAME". */
const char *prof_rocpd_table_name(enum prof_rocpd_table table);

/** Appends the statements that create every table and its view. */
void prof_rocpd_put_tables(sqlite3_str *sql, const char *guid);

/** The same for the views that queries on a rocpd file are written against. */
void prof_rocpd_put_views(sqlite3_str *sql);

#endif
