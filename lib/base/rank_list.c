#include "base/rank_list.h"

#include "base/text.h"

struct range {
    uint64_t first;
    uint64_t last;
    uint64_t step;
};

static bool take_sign(const char **text, char sign)
{
    const char *at = prof_skip_spaces(*text);
    if (*at != sign)
        return false;
    *text = at + 1;
    return true;
}

/* Leaves both alone if no rank comes next. */
static bool take_number(const char **text, uint64_t *number)
{
    const char *at = *text;
    uint64_t value;
    if (!prof_take_number(&at, &value) || value > INT32_MAX)
        return false;
    *text = at;
    *number = value;
    return true;
}

static bool take_range(const char **text, struct range *range)
{
    if (!take_number(text, &range->first))
        return false;
    range->last = range->first;
    range->step = 1;
    if (!take_sign(text, '-'))
        return true;
    if (!take_number(text, &range->last))
        range->last = UINT32_MAX;
    if (take_sign(text, ':') && !take_number(text, &range->step))
        return false;
    return range->first <= range->last && range->step;
}

static bool search(const char *list, uint32_t rank, bool *is_listed)
{
    *is_listed = prof_same_word(list, "all");
    if (*is_listed)
        return true;
    do {
        struct range range;
        if (!take_range(&list, &range))
            return false;
        *is_listed |=
            rank >= range.first && rank <= range.last && (rank - range.first) % range.step == 0;
        take_sign(&list, ',');
    } while (*prof_skip_spaces(list));
    return true;
}

bool prof_rank_list_is_valid(const char *list)
{
    bool is_listed;
    return search(list, 0, &is_listed);
}

bool prof_rank_list_has(const char *list, uint32_t rank)
{
    bool is_listed;
    return !list || !search(list, rank, &is_listed) || is_listed;
}
