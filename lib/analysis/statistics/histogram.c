#include "analysis/statistics/histogram.h"

#include "analysis/arithmetic.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A full list takes as much memory as the counts of two powers of two. */
enum {
    MAX_LISTED = 256,
    FIRST_LIST_CAPACITY = 16
};

static const uint16_t *listed_buckets(const struct prof_histogram *histogram)
{
    return histogram->listed > PROF_HISTOGRAM_IN_PLACE ? histogram->form.list
                                                       : histogram->form.in_place;
}

static int append_to_list(struct prof_histogram *histogram, uint32_t bucket)
{
    size_t listed = histogram->listed;
    if (listed < PROF_HISTOGRAM_IN_PLACE) {
        histogram->form.in_place[histogram->listed++] = (uint16_t)bucket;
        return 0;
    }

    uint16_t *list = NULL;
    if (listed == PROF_HISTOGRAM_IN_PLACE) {
        list = malloc(FIRST_LIST_CAPACITY * sizeof *list);
        if (list)
            memcpy(list, histogram->form.in_place, sizeof histogram->form.in_place);
    } else if (listed >= FIRST_LIST_CAPACITY && (listed & (listed - 1)) == 0) {
        list = realloc(histogram->form.list, 2 * listed * sizeof *list);
    } else {
        list = histogram->form.list;
    }
    if (!list)
        return -ENOMEM;
    list[histogram->listed++] = (uint16_t)bucket;
    histogram->form.list = list;
    return 0;
}

/* Turns the histogram into counts that cover what it holds and `bucket`. */
static int widen(struct prof_histogram *histogram, uint32_t bucket)
{
    const uint16_t *listed = listed_buckets(histogram);
    uint64_t low = bucket;
    uint64_t high = bucket;
    for (uint32_t i = 0; i < histogram->listed; i++) {
        low = prof_lesser(low, listed[i]);
        high = prof_greater(high, listed[i]);
    }
    if (histogram->width) {
        low = prof_lesser(low, histogram->first);
        high = prof_greater(high, histogram->first + histogram->width - 1U);
    }
    low -= low % PROF_HISTOGRAM_STEPS;
    high |= PROF_HISTOGRAM_STEPS - 1;

    uint64_t *counts = calloc(high - low + 1, sizeof *counts);
    if (!counts)
        return -ENOMEM;
    for (uint32_t i = 0; i < histogram->listed; i++)
        counts[listed[i] - low]++;
    for (uint32_t i = 0; i < histogram->width; i++)
        counts[histogram->first - low + i] = histogram->form.counts[i];
    prof_histogram_free(histogram);
    histogram->form.counts = counts;
    histogram->first = (uint16_t)low;
    histogram->width = (uint16_t)(high - low + 1);
    return 0;
}

int prof_histogram_add_to_bucket(struct prof_histogram *histogram, uint32_t bucket, uint64_t times)
{
    int err = 0;
    if (!histogram->width && times <= (uint64_t)MAX_LISTED - histogram->listed) {
        for (; times && !err; times--)
            err = append_to_list(histogram, bucket);
        return err;
    }
    if (bucket - histogram->first >= histogram->width)
        err = widen(histogram, bucket);
    if (!err) {
        uint64_t *count = &histogram->form.counts[bucket - histogram->first];
        *count = prof_capped_sum(*count, times);
    }
    return err;
}

int prof_histogram_merge(struct prof_histogram *into, const struct prof_histogram *from)
{
    int err = 0;
    const uint16_t *listed = listed_buckets(from);
    for (uint32_t i = 0; i < from->listed && !err; i++)
        err = prof_histogram_add_to_bucket(into, listed[i], 1);
    for (uint32_t i = 0; i < from->width && !err; i++) {
        if (from->form.counts[i])
            err = prof_histogram_add_to_bucket(into, from->first + i, from->form.counts[i]);
    }
    return err;
}

static uint64_t middle_of(uint32_t bucket)
{
    if (bucket < 2 * PROF_HISTOGRAM_STEPS)
        return bucket;
    uint32_t shift = bucket / PROF_HISTOGRAM_STEPS - 1;
    uint64_t step = bucket - shift * PROF_HISTOGRAM_STEPS;
    return (2 * step + 1) << (shift - 1);
}

/* Bisects on the bucket number, which leaves the list as it is. */
static uint32_t select_from_list(const struct prof_histogram *histogram, uint64_t rank)
{
    const uint16_t *listed = listed_buckets(histogram);
    uint32_t low = 0;
    uint32_t high = prof_histogram_bucket(UINT64_MAX);
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        uint32_t at_most_middle = 0;
        for (uint32_t i = 0; i < histogram->listed; i++)
            at_most_middle += listed[i] <= middle;
        if (at_most_middle >= rank)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

bool prof_histogram_select(const struct prof_histogram *histogram, uint64_t rank, uint64_t *value)
{
    if (rank <= histogram->listed) {
        *value = middle_of(select_from_list(histogram, rank));
        return true;
    }
    for (uint32_t i = 0; i < histogram->width; i++) {
        if (rank <= histogram->form.counts[i]) {
            *value = middle_of(histogram->first + i);
            return true;
        }
        rank -= histogram->form.counts[i];
    }
    return false;
}

void prof_histogram_free(struct prof_histogram *histogram)
{
    if (histogram->width)
        free(histogram->form.counts);
    else if (histogram->listed > PROF_HISTOGRAM_IN_PLACE)
        free(histogram->form.list);
    *histogram = (struct prof_histogram){0};
}
