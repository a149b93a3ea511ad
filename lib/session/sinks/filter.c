#include "session/sinks/filter.h"

#include "base/error.h"
#include "capture/thread.h"
#include "model/kinds.h"
#include "model/losses.h"

#include <stdlib.h>

static int check_list(const void *items, size_t count, const char *name)
{
    if (count && !items)
        return PROF_FAIL(EINVAL, "prof_buffer_opts.%s is NULL, but its count is not 0", name);
    if (count > PROF_MAX_FILTER_ENTRIES)
        return PROF_FAIL(E2BIG, "prof_buffer_opts.%s has more than %d entries", name,
                         PROF_MAX_FILTER_ENTRIES);
    return 0;
}

int prof_buffer_filter_init(struct prof_buffer_filter *filter, const prof_buffer_opts *opts)
{
    *filter = (struct prof_buffer_filter){.kinds = opts->kinds ? opts->kinds : UINT64_MAX,
                                          .category_count = opts->category_count,
                                          .agent_count = opts->agent_count};
    int error = check_list(opts->categories, opts->category_count, "categories");
    if (!error)
        error = check_list(opts->agents, opts->agent_count, "agents");
    if (error)
        return error;
    filter->categories = calloc(opts->category_count + 1, sizeof *filter->categories);
    filter->agents = calloc(opts->agent_count + 1, sizeof *filter->agents);
    if (!filter->categories || !filter->agents)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot create a buffer");
    for (size_t i = 0; i < opts->agent_count; i++)
        filter->agents[i] = opts->agents[i];
    for (size_t i = 0; i < opts->category_count; i++) {
        if (!opts->categories[i])
            return PROF_FAIL(EINVAL, "prof_buffer_opts.categories[%zu] is NULL", i);
        bool altered = false;
        filter->categories[i] = prof_names_add(&prof_process_names, opts->categories[i], &altered);
        if (prof_name_id(filter->categories[i]) == PROF_OVERFLOW_ID)
            return PROF_FAIL_SYSTEM(ENOMEM, "cannot keep a buffer's categories");
    }
    return 0;
}

void prof_buffer_filter_free(struct prof_buffer_filter *filter)
{
    free((void *)filter->categories);
    free(filter->agents);
}

static bool takes_agent(const struct prof_buffer_filter *filter, uint32_t agent)
{
    for (size_t i = 0; agent && i < filter->agent_count; i++)
        if (filter->agents[i] == agent)
            return true;
    return !filter->agent_count;
}

bool prof_buffer_filter_takes_event(const struct prof_buffer_filter *filter,
                                    const prof_record *record)
{
    return prof_buffer_filter_takes_kind(filter, record->kind) &&
           takes_agent(filter, record->agent) &&
           (!filter->category_count ||
            prof_buffer_filter_takes_category(filter, prof_record_category(record)));
}

bool prof_buffer_filter_misses(const struct prof_buffer_filter *filter, const prof_loss *loss,
                               const char *category)
{
    if (!prof_loss_concerns(loss, filter->kinds))
        return false;
    /* Only a drop of a known kind has a known category and agent. */
    return !loss->lost_kind || !PROF_LOSS_IS_DROP(loss->cause) ||
           (prof_buffer_filter_takes_category(filter, category) &&
            takes_agent(filter, loss->header.agent));
}
