#include "export/export.h"

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

int prof_export_run(struct prof_export_job *job, const struct prof_export_format *format)
{
    job->symbols = prof_symbols_create();
    if (!job->symbols)
        return -ENOMEM;
    int err = prof_timeline_read(&job->timeline, job->reader);
    if (!err)
        err = prof_timeline_origin(&job->timeline, job->reader, &job->origin_ns);
    job->window = prof_filter_window(job->filter, job->origin_ns, &(struct prof_alignment){0});
    if (!err)
        err = format->write(job);
    return err ? err : prof_export_flush(job);
}

void prof_export_job_free(struct prof_export_job *job)
{
    prof_timeline_free(&job->timeline);
    prof_bytes_free(&job->out);
    prof_strings_free(&job->strings);
    prof_strings_free(&job->notes);
    if (job->symbols)
        prof_symbols_destroy(job->symbols);
}

int prof_export_flush(struct prof_export_job *job)
{
    if (job->out.failed)
        return -ENOMEM;
    int err = prof_destination_write(job->destination, job->out.data, job->out.size);
    prof_bytes_clear(&job->out);
    return err;
}

int prof_export_note(struct prof_export_job *job, const char *format, ...)
{
    char text[PROF_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    uint32_t number = 0;
    return prof_strings_number(&job->notes, text, &number);
}
