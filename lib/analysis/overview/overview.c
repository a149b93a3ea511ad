/* Picks the parts to draw, and reads them. */
#include "analysis/overview/part.h"
#include "analysis/run/scan.h"

#include <errno.h>
#include <stdlib.h>

#define DRAWN_KINDS                                                            \
    (PROF_KIND_BIT(PROF_KIND_REGION) | PROF_KIND_BIT(PROF_KIND_MARK) |         \
     PROF_KIND_BIT(PROF_KIND_RANGE) | PROF_KIND_BIT(PROF_KIND_COUNTER_VALUE) | \
     PROF_KIND_BIT(PROF_KIND_DISPATCH) | PROF_KIND_BIT(PROF_KIND_COPY) |       \
     PROF_KIND_BIT(PROF_KIND_API_CALL))

enum standing {
    LEFT_OUT,
    CANDIDATE,
    NOTABLE
};

struct reading {
    struct prof_overview *overview;
    prof_reader *reader;
    const struct prof_timeline *timeline;
};

static int scan(const struct reading *reading, uint32_t index, uint64_t kinds,
                prof_batch_visitor *visit)
{
    const struct prof_filter *filter = reading->overview->filter;
    if (!kinds)
        return 0;
    const prof_part_info info = prof_scan_part_info(reading->reader, index);
    if (!prof_filter_may_take_part(filter, info.rank))
        return 0;
    struct prof_symbols *symbols = reading->overview->samples.symbols;
    if (symbols && prof_symbols_add_part(symbols, index, &info))
        return -ENOMEM;
    struct prof_overview_part part;
    prof_overview_begin_part(&part, reading->overview, reading->reader, reading->timeline, index);
    prof_query query = prof_filter_query(filter, part.window);
    query.kinds = kinds | PROF_KINDS_DESCRIPTIONS;
    int err = prof_scan_part(reading->reader, index, query, visit, &part);
    prof_overview_finish_part(&part);
    return err;
}

static bool is_notable(const struct prof_overview_part *part, uint32_t thread)
{
    const struct prof_overview *overview = part->overview;
    const int64_t rank = prof_catalog_process_of(&part->catalog, thread).rank;
    for (uint32_t i = 0; i < overview->notable_count; i++) {
        if (overview->notable_ranks[i] == rank)
            return true;
    }
    return false;
}

static int find_event(const prof_batch *batch, void *user)
{
    struct prof_overview_part *part = user;
    PROF_BATCH_FOREACH (record, batch) {
        if (!prof_is_event(record)) {
            if (prof_catalog_add(&part->catalog, record))
                return -ENOMEM;
        } else if (prof_filter_takes_thread(part->overview->filter, &part->catalog,
                                            record->thread)) {
            return is_notable(part, record->thread) ? NOTABLE : CANDIDATE;
        }
    }
    return LEFT_OUT;
}

/* Parts with nothing to draw, like those of a job's shell scripts, must not take the places. */
static int choose_parts(const struct reading *reading, enum standing *standings)
{
    const uint32_t part_count = reading->timeline->part_count;
    uint32_t candidates = 0;
    for (uint32_t i = 0; i < part_count; i++) {
        int result = scan(reading, i, DRAWN_KINDS, find_event);
        if (result < 0)
            return result;
        standings[i] = (enum standing)result;
        candidates += result != LEFT_OUT;
    }

    const uint64_t places = prof_lesser(candidates, PROF_OVERVIEW_MAX_PARTS);
    uint64_t seen = 0;
    uint64_t spread = 0;
    uint32_t besides = 0;
    for (uint32_t i = 0; i < part_count; i++) {
        if (standings[i] == LEFT_OUT)
            continue;
        if (seen++ * places >= spread * candidates)
            spread++;
        else if (standings[i] == NOTABLE && besides < PROF_OVERVIEW_MAX_NOTABLE)
            besides++;
        else
            standings[i] = LEFT_OUT;
    }
    reading->overview->parts_drawn = (uint32_t)spread + besides;
    reading->overview->parts_left_out = candidates - reading->overview->parts_drawn;
    return 0;
}

int prof_overview_read(struct prof_overview *overview, prof_reader *reader,
                       const struct prof_timeline *timeline)
{
    const struct reading reading = {overview, reader, timeline};
    const uint32_t part_count = reading.timeline->part_count;
    const uint64_t samples = overview->samples.symbols ? PROF_KIND_BIT(PROF_KIND_CPU_SAMPLE) : 0;
    overview->span = PROF_PERIOD_NONE;
    enum standing *standings = calloc((size_t)part_count + 1, sizeof *standings);
    int err = standings ? prof_timeline_origin(timeline, reader, &overview->origin_ns) : -ENOMEM;
    if (!err)
        err = choose_parts(&reading, standings);
    for (uint32_t i = 0; i < part_count && !err; i++)
        err = scan(&reading, i, samples | (standings[i] != LEFT_OUT ? DRAWN_KINDS : 0),
                   prof_overview_add_batch);
    free(standings);
    return err;
}

void prof_overview_free(struct prof_overview *overview)
{
    prof_strings_free(&overview->names.strings);
    prof_chart_free(&overview->chart);
    prof_curves_free(&overview->curves);
    prof_keyed_free(&overview->samples.nodes);
}
