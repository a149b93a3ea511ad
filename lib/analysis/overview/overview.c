/* Picks the parts to draw, and reads them. */
#include "analysis/overview/overview.h"
#include "analysis/run/scan.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum standing {
    LEFT_OUT,
    CANDIDATE,
    NOTABLE
};

struct reading {
    struct prof_overview *overview;
    uint64_t drawn_kinds;
    enum standing *standings;
};

enum {
    MAX_NAME_BYTES = 8 << 20,
    BYTES_BESIDE_A_TEXT = 48 /* its slot, key, pointer and heap header */
};

uint32_t prof_overview_name(struct prof_overview_names *names, const char *name)
{
    struct prof_strings *strings = &names->strings;
    uint32_t number = 0;
    if (!prof_strings_count(strings) && prof_strings_number(strings, "(name left out)", &number))
        return 0;
    if (!name)
        name = PROF_UNNAMED;
    if (names->bytes >= MAX_NAME_BYTES && !prof_strings_find(strings, name))
        return PROF_NAME_LEFT_OUT;

    const uint32_t known = prof_strings_count(strings);
    if (prof_strings_number(strings, name, &number))
        return 0;
    if (number > known)
        names->bytes += strlen(name) + BYTES_BESIDE_A_TEXT;
    return number;
}

/* The regions, and what else has a table. A kernel's counters have no place in time. */
static uint64_t drawn_kinds(void)
{
    uint64_t kinds = PROF_KIND_BIT(PROF_KIND_REGION);
    for (uint32_t kind = 0; kind < PROF_KIND_SUMMARY; kind++) {
        if (prof_kind_row(kind)->heading && prof_kind_row(kind)->shape != PROF_SHAPE_KERNEL_VALUE)
            kinds |= PROF_KIND_BIT(kind);
    }
    return kinds;
}

static int find_event(struct prof_scan *scan, const prof_record *record, void *user)
{
    const struct prof_overview *overview = user;
    if (!prof_kind_is_event(record->kind) || !prof_scan_takes_thread(scan, record->thread))
        return LEFT_OUT;
    for (uint32_t i = 0; i < overview->notable_count; i++) {
        if (overview->notable_ranks[i] == prof_catalog_rank_of(&scan->catalog, record->thread))
            return NOTABLE;
    }
    return CANDIDATE;
}

static int judge_part(struct prof_scan *scan, void *user)
{
    const struct reading *reading = user;
    const prof_query query = prof_scan_query(scan, reading->drawn_kinds | PROF_KINDS_DESCRIPTIONS);
    const int result = prof_scan_records(scan, query, find_event, reading->overview);
    if (result > 0)
        reading->standings[scan->index] = (enum standing)result;
    return result < 0 ? result : 0;
}

/* Parts with nothing to draw, like those of a job's shell scripts, must not take the places. */
static void choose_parts(struct prof_overview *overview, enum standing *standings,
                         uint32_t part_count)
{
    uint32_t candidates = 0;
    for (uint32_t i = 0; i < part_count; i++)
        candidates += standings[i] != LEFT_OUT;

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
    overview->parts_drawn = (uint32_t)spread + besides;
    overview->parts_left_out = candidates - overview->parts_drawn;
}

static int read_part(struct prof_scan *scan, void *user)
{
    const struct reading *reading = user;
    uint64_t kinds = reading->standings[scan->index] != LEFT_OUT ? reading->drawn_kinds : 0;
    if (reading->overview->has_samples)
        kinds |= prof_kinds_of_shapes(PROF_SHAPE_BIT(SAMPLE));
    return kinds ? prof_overview_add_part(reading->overview, scan, kinds) : 0;
}

int prof_overview_read(struct prof_overview *overview, struct prof_run *run)
{
    int err = prof_run_place(run, PROF_ORIGIN_KNOWN);
    const uint32_t part_count = run->timeline.part_count;
    overview->origin_ns = run->origin_ns;
    overview->span = PROF_PERIOD_NONE;
    struct reading reading = {overview, drawn_kinds(),
                              calloc((size_t)part_count + 1, sizeof *reading.standings)};
    if (!err)
        err = reading.standings ? prof_scan_parts(run, NULL, judge_part, &reading) : -ENOMEM;
    if (!err) {
        choose_parts(overview, reading.standings, part_count);
        err = prof_scan_parts(run, NULL, read_part, &reading);
    }
    free(reading.standings);
    return err;
}

void prof_overview_free(struct prof_overview *overview)
{
    prof_strings_free(&overview->names.strings);
    prof_chart_free(&overview->chart);
    prof_curves_free(&overview->curves);
    prof_keyed_free(&overview->samples.nodes);
}
