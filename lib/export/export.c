#include "export/export.h"

#include "base/error.h"

#include <unistd.h>

struct scan {
    struct prof_export_job *job;
    const struct prof_records_visitor *visitor;
    void *user;
};

int prof_export(struct prof_run *run, const struct prof_export_format *format, const char *output,
                const char *store, struct prof_record_counts *counts)
{
    struct prof_destination destination;
    int err = prof_destination_open(&destination, output, format->output,
                                    (const char *const[]){store, NULL});
    if (err)
        return err;
    /* The command's line of progress would be drawn into the output. */
    if (isatty(destination.descriptor))
        prof_scan_listen(NULL);
    struct prof_export_job job = {.run = run, .destination = &destination};
    run->scratch = destination.scratch;
    err = prof_run_place(run, PROF_ORIGIN_KNOWN);
    if (!err)
        err = format->write(&job);
    if (!err)
        err = prof_export_flush(&job);
    if (!err)
        err = prof_destination_commit(&destination);
    run->scratch = NULL;
    prof_destination_close(&destination);
    prof_bytes_free(&job.out);
    *counts = job.counts;
    return err;
}

static int begin_part(struct prof_scan *part, void *user)
{
    const struct scan *scan = user;
    return scan->visitor->begin_part ? scan->visitor->begin_part(part, scan->user) : 0;
}

static int take_record(struct prof_scan *part, const prof_record *record, void *user)
{
    const struct scan *scan = user;
    const int err = scan->visitor->record(part, record, scan->user);
    return err ? err : prof_export_flush_if_full(scan->job);
}

static int end_part(struct prof_scan *part, void *user)
{
    const struct scan *scan = user;
    return scan->visitor->end_part ? scan->visitor->end_part(part, scan->user) : 0;
}

int prof_export_scan(struct prof_export_job *job, const struct prof_records_visitor *visitor,
                     void *user)
{
    struct prof_records_visitor flushing = *visitor;
    flushing.begin_part = begin_part;
    flushing.record = take_record;
    flushing.end_part = end_part;
    return prof_records_visit(job->run, &flushing, &(struct scan){job, visitor, user},
                              &job->counts);
}

int prof_export_flush(struct prof_export_job *job)
{
    if (job->out.failed)
        return -ENOMEM;
    int err = prof_destination_write(job->destination, job->out.data, job->out.size);
    prof_bytes_clear(&job->out);
    return err;
}
