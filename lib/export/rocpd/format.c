/* AMD's rocpd: a SQLite database of schema 3.0.0. */
#include "export/rocpd/events.h"

struct conversion {
    struct prof_rocpd_database database;
    struct prof_rocpd_rows rows;
    struct prof_rocpd_events events;
};

static int take_record(struct prof_scan *part, const prof_record *record, void *user)
{
    struct conversion *conversion = user;
    conversion->rows.part = part;
    if (record->kind >= PROF_KIND_NODE)
        prof_rocpd_describe(&conversion->rows, record);
    else
        prof_rocpd_add_event(&conversion->events, record);
    return conversion->database.err;
}

static int end_part(void *user)
{
    struct conversion *conversion = user;
    prof_rocpd_end_part(&conversion->events);
    prof_rocpd_forget_part(&conversion->rows);
    return conversion->database.err;
}

static int write_rocpd(struct prof_export_job *job)
{
    const struct prof_records_visitor visitor = {
        .kinds = prof_kinds_in_time(),
        .order = PROF_ORDER_BY_THREAD,
        .at_launch = true,
        .record = take_record,
        .end_part = end_part,
    };
    struct conversion conversion = {
        .rows.database = &conversion.database,
        .events = {&conversion.database, &conversion.rows,
                   .readings.folder = job->destination->scratch},
    };
    prof_rocpd_open(&conversion.database, job);
    if (!conversion.database.err)
        prof_rocpd_fail(&conversion.database, prof_export_scan(job, &visitor, &conversion));
    prof_rocpd_events_free(&conversion.events);
    prof_rocpd_finish_rows(&conversion.rows);
    return prof_rocpd_close(&conversion.database);
}

const struct prof_export_format prof_rocpd_format = {
    .name = "rocpd",
    .output.type = PROF_DESTINATION_FILE,
    .write = write_rocpd,
    .is_binary = true,
};
