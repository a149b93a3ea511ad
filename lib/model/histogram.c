#include "model/histogram.h"

#include "base/arithmetic.h"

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

static int add_to_list(struct prof_histogram *histogram, uint32_t bucket)
{
    size_t at = histogram->listed;
    uint16_t *list =
        at <= PROF_HISTOGRAM_IN_PLACE ? histogram->form.in_place : histogram->form.list;
    if (at == PROF_HISTOGRAM_IN_PLACE || (at >= FIRST_LIST_CAPACITY && (at & (at - 1)) == 0)) {
        uint16_t *longer = malloc(prof_greater(2 * at, FIRST_LIST_CAPACITY) * sizeof *longer);
        if (!longer)
            return -ENOMEM;
        memcpy(longer, list, at * sizeof *list);
        if (at > PROF_HISTOGRAM_IN_PLACE)
            free(list);
        list = histogram->form.list = longer;
    }
    for (; at && list[at - 1] > bucket; at--)
        list[at] = list[at - 1];
    list[at] = (uint16_t)bucket;
    histogram->listed++;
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
            err = add_to_list(histogram, bucket);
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

bool prof_histogram_next(const struct prof_histogram *histogram, struct prof_histogram_bin *bin)
{
    const uint16_t *listed = listed_buckets(histogram);
    bin->count = 0;
    if (bin->next < histogram->listed)
        bin->bucket = listed[bin->next];
    for (; bin->next < histogram->listed && listed[bin->next] == bin->bucket; bin->next++)
        bin->count++;
    for (; bin->next < histogram->width && !bin->count; bin->next++) {
        bin->bucket = histogram->first + bin->next;
        bin->count = histogram->form.counts[bin->next];
    }
    return bin->count != 0;
}

int prof_histogram_merge(struct prof_histogram *into, const struct prof_histogram *from)
{
    int err = 0;
    for (struct prof_histogram_bin bin = {0}; !err && prof_histogram_next(from, &bin);)
        err = prof_histogram_add_to_bucket(into, bin.bucket, bin.count);
    return err;
}

uint64_t prof_histogram_middle(uint32_t bucket)
{
    if (bucket < 2 * PROF_HISTOGRAM_STEPS)
        return bucket;
    uint32_t shift = bucket / PROF_HISTOGRAM_STEPS - 1;
    uint64_t step = bucket - shift * PROF_HISTOGRAM_STEPS;
    return (2 * step + 1) << (shift - 1);
}

bool prof_histogram_select(const struct prof_histogram *histogram, uint64_t rank, uint64_t *value)
{
    for (struct prof_histogram_bin bin = {0}; prof_histogram_next(histogram, &bin);
         rank -= bin.count) {
        if (rank <= bin.count) {
            *value = prof_histogram_middle(bin.bucket);
            return true;
        }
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
