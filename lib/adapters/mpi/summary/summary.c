#include "../entry/routes.h"
#include "table.h"

#include <prof/mpi.h>

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct prof_mpi_summary {
    prof_session *session;
    prof_buffer *buffer;
    struct prof_mpi_table *reduced;

    pthread_mutex_t mutex; /* for the rest, which the callback writes */
    struct prof_mpi_totals totals;
    bool has_run;
    bool lacks_memory;
};

static void add_batch(const prof_batch *batch, void *user)
{
    prof_mpi_summary *summary = user;
    pthread_mutex_lock(&summary->mutex);
    summary->has_run = true;
    PROF_BATCH_FOREACH (record, batch)
        if (record->kind == PROF_KIND_REGION && !summary->lacks_memory)
            summary->lacks_memory =
                !prof_mpi_totals_add(&summary->totals, (const prof_region *)record);
    pthread_mutex_unlock(&summary->mutex);
}

static void free_summary(prof_mpi_summary *summary)
{
    prof_mpi_totals_free(&summary->totals);
    pthread_mutex_destroy(&summary->mutex);
    free(summary->reduced);
    free(summary);
}

int prof_mpi_summary_create(prof_session *session, prof_mpi_summary **result)
{
    if (!result)
        return -EINVAL;
    *result = NULL;
    int saved_errno = errno;
    prof_mpi_summary *summary = calloc(1, sizeof *summary);
    errno = saved_errno;
    if (!summary)
        return -ENOMEM;
    summary->session = session;
    pthread_mutex_init(&summary->mutex, NULL);
    /* The process is described at the start, which shows that the session ran. */
    prof_buffer_opts opts = {.size = sizeof opts,
                             .callback = add_batch,
                             .user = summary,
                             .kinds = PROF_KIND_BIT(PROF_KIND_REGION) |
                                      PROF_KIND_BIT(PROF_KIND_PROCESS)};
    int error = prof_buffer_create(session, &opts, &summary->buffer);
    if (error)
        free_summary(summary);
    else
        *result = summary;
    return error;
}

static int own_table(prof_mpi_summary *summary, int rank, struct prof_mpi_table **table)
{
    if (!summary) {
        *table = prof_mpi_table_of(&(struct prof_mpi_totals){0}, 0);
        return *table ? 0 : -ENOMEM;
    }
    /* The buffer gets its records whatever becomes of the store, or of the session since. */
    int error = prof_session_flush(summary->session);
    if (error == -ETIMEDOUT || error == -EDEADLK)
        return error;
    pthread_mutex_lock(&summary->mutex);
    *table = summary->lacks_memory ? NULL : prof_mpi_table_of(&summary->totals, (uint32_t)rank);
    if (*table)
        (*table)->ranks = summary->has_run;
    pthread_mutex_unlock(&summary->mutex);
    return *table ? 0 : -ENOMEM;
}

int prof_mpi_summary_reduce(prof_mpi_summary *summary, int communicator)
{
    const struct prof_mpi_adapter *adapter = prof_mpi_adapter_for(__builtin_return_address(0));
    if (!adapter)
        return -ENOTSUP;
    int rank = adapter->reducing_rank(communicator);
    if (rank < 0)
        return -EINVAL;
    int saved_errno = errno;
    struct prof_mpi_table *table = NULL;
    int error = own_table(summary, rank, &table);
    error = adapter->reduce_tables(communicator, error, &table);
    if (!error && summary) {
        prof_mpi_table_sort_by_time(table);
        free(summary->reduced);
        summary->reduced = table;
    } else {
        free(table);
    }
    errno = saved_errno;
    return error;
}

int prof_mpi_summary_region_at(const prof_mpi_summary *summary, uint32_t index,
                               prof_mpi_region *region)
{
    if (!region || (region->size && region->size < sizeof *region))
        return -EINVAL;
    const struct prof_mpi_table *table = summary ? summary->reduced : NULL;
    if (!table || index >= table->count)
        return -ERANGE;
    const struct prof_mpi_row *row = &table->rows[index];
    size_t size = region->size;
    memset(region, 0, size);
    *region = (prof_mpi_region){.size = size,
                                .name = prof_mpi_row_name(table, row),
                                .calls = row->calls,
                                .total_ns = row->total_ns,
                                .min_ns = row->ranks < table->ranks ? 0 : row->least_ns,
                                .mean_ns = row->total_ns / table->ranks,
                                .max_ns = row->max_ns,
                                .slowest_rank = row->slowest_rank,
                                .ranks = row->ranks};
    return 0;
}

int prof_mpi_summary_destroy(prof_mpi_summary *summary)
{
    if (!summary)
        return 0;
    /* A session that is destroyed takes its buffers with it. */
    int error = prof_buffer_destroy(summary->buffer);
    if (error && error != -EBADF)
        return error;
    free_summary(summary);
    return 0;
}
