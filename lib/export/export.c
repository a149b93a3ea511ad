#include "export/export.h"

#include <errno.h>
#include <unistd.h>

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

int prof_export_flush(struct prof_export_job *job)
{
    if (job->out.failed)
        return -ENOMEM;
    int err = prof_destination_write(job->destination, job->out.data, job->out.size);
    prof_bytes_clear(&job->out);
    return err;
}
