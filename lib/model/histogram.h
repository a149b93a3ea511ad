/* A log-linear histogram: each power of two is cut into 32 buckets, so the middle of a bucket is
 * within 1/64 (1.6%) of every value in it. Values below 64 have a bucket each.
 *
 * Most names occur rarely, so a histogram starts as a sorted list of bucket numbers, the first few
 * in place, and turns into an array of counts when the list gets long. The form never changes an
 * answer, nor does the order in which histograms are merged.
 */
#ifndef PROF_MODEL_HISTOGRAM_H
#define PROF_MODEL_HISTOGRAM_H

#include <stdbool.h>
#include <stdint.h>

enum {
    PROF_HISTOGRAM_STEP_BITS = 5,
    PROF_HISTOGRAM_STEPS = 1 << PROF_HISTOGRAM_STEP_BITS,
    PROF_HISTOGRAM_IN_PLACE = 4
};

/** Starts as all zero. */
struct prof_histogram {
    union {
        uint16_t in_place[PROF_HISTOGRAM_IN_PLACE];
        uint16_t *list;
        uint64_t *counts; /**< of the `width` buckets from `first` on */
    } form;
    uint16_t listed;
    uint16_t first;
    uint16_t width; /**< 0 while it is a list */
};

static inline uint32_t prof_histogram_bucket(uint64_t value)
{
    int top_bit = 63 - __builtin_clzll(value | PROF_HISTOGRAM_STEPS);
    uint32_t shift = (uint32_t)top_bit - PROF_HISTOGRAM_STEP_BITS;
    return shift * PROF_HISTOGRAM_STEPS + (uint32_t)(value >> shift);
}

/** This and the other calls that add return 0 or -ENOMEM. */
int prof_histogram_add_to_bucket(struct prof_histogram *histogram, uint32_t bucket, uint64_t times);

static inline int prof_histogram_add(struct prof_histogram *histogram, uint64_t value)
{
    uint32_t bucket = prof_histogram_bucket(value);
    uint32_t offset = bucket - histogram->first;
    if (offset >= histogram->width)
        return prof_histogram_add_to_bucket(histogram, bucket, 1);
    histogram->form.counts[offset]++;
    return 0;
}

int prof_histogram_merge(struct prof_histogram *into, const struct prof_histogram *from);

/** Starts as all zero. */
struct prof_histogram_bin {
    uint32_t bucket;
    uint64_t count;
    uint32_t next;
};

/** Moves to the next bucket that is not empty, in rising order. False after the last. */
bool prof_histogram_next(const struct prof_histogram *histogram, struct prof_histogram_bin *bin);

uint64_t prof_histogram_middle(uint32_t bucket);

/** The middle of the bucket of the rank-th smallest value, from 1. False if there are fewer. */
bool prof_histogram_select(const struct prof_histogram *histogram, uint64_t rank, uint64_t *value);

void prof_histogram_free(struct prof_histogram *histogram);

#endif
