/* Which records a buffer takes. */
#ifndef PROF_SESSION_SINKS_FILTER_H
#define PROF_SESSION_SINKS_FILTER_H

#include <prof/session.h>

#include <stdbool.h>

#define PROF_MAX_FILTER_ENTRIES 4096

struct prof_buffer_filter {
    uint64_t kinds;
    const char **categories; /* interned */
    size_t category_count;
    uint32_t *agents;
    size_t agent_count;
};

/* Fails with a message. Free the filter either way. */
int prof_buffer_filter_init(struct prof_buffer_filter *filter, const prof_buffer_opts *opts);
void prof_buffer_filter_free(struct prof_buffer_filter *filter);

static inline bool prof_buffer_filter_takes_kind(const struct prof_buffer_filter *filter,
                                                 uint32_t kind)
{
    return filter->kinds & PROF_KIND_BIT(kind);
}

static inline bool prof_buffer_filter_takes_category(const struct prof_buffer_filter *filter,
                                                     const char *category)
{
    for (size_t i = 0; i < filter->category_count; i++)
        if (filter->categories[i] == category)
            return true;
    return !filter->category_count;
}

bool prof_buffer_filter_takes_event(const struct prof_buffer_filter *filter,
                                    const prof_record *record);

/* Whether the buffer would have taken what was lost. */
bool prof_buffer_filter_misses(const struct prof_buffer_filter *filter, const prof_loss *loss,
                               const char *category);

#endif
