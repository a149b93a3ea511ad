#include "analysis/causal/causal.h"

#include "analysis/run/scan.h"

#include <prof/causal.h>

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The experiments of one trial, for one progress point. */
struct trial {
    uint64_t number;
    uint32_t point; /* its name's number */
    uint32_t target;
    double period_ns[PROF_CAUSAL_SPEEDUPS]; /* virtual time for a visit; NaN if not measured */
};

struct target {
    uint32_t number; /* from 1 */
    const char *name;
    uint32_t type;
    double present_ns;
};

struct reading {
    struct prof_causal_profile *profile;
    struct prof_keyed_list rows;
    struct prof_keyed_list targets;
    double watched_ns;

    /* Of the part that is being read. */
    struct prof_keyed_list trials; /* the latest of each point */
    uint64_t watched_trial;
};

static struct target *obtain_target(struct reading *reading, const char *name, uint32_t type)
{
    struct prof_strings *strings = &reading->profile->strings;
    uint32_t text = 0;
    if (prof_strings_number(strings, name ? name : "(null)", &text))
        return NULL;
    struct target *target =
        prof_keyed_obtain(&reading->targets, prof_pair(type, text), sizeof *target);
    if (target && !target->number)
        *target =
            (struct target){reading->targets.list.count, prof_strings_text(strings, text), type, 0};
    return target;
}

const struct prof_causal_level *prof_causal_level(const struct prof_causal_row *row,
                                                  uint32_t speedup_percent)
{
    const struct prof_causal_level *levels = row->levels.items;
    for (uint32_t i = 0; i < row->levels.count; i++)
        if (levels[i].speedup_percent == speedup_percent)
            return &levels[i];
    return NULL;
}

static struct prof_causal_level *obtain_level(struct prof_causal_row *row, uint32_t speedup_percent)
{
    uint32_t index = 0;
    struct prof_causal_level *levels = row->levels.items;
    while (index < row->levels.count && levels[index].speedup_percent < speedup_percent)
        index++;
    if (index < row->levels.count && levels[index].speedup_percent == speedup_percent)
        return &levels[index];
    if (!prof_list_append(&row->levels, sizeof *levels))
        return NULL;
    levels = row->levels.items;
    memmove(levels + index + 1, levels + index, (row->levels.count - 1 - index) * sizeof *levels);
    levels[index] = (struct prof_causal_level){.speedup_percent = speedup_percent};
    return &levels[index];
}

/* A trial gives each speed-up a pair, and the impact one: the slope of the line through the origin
 * that fits its savings best. */
static int add_trial(struct reading *reading, const struct trial *trial)
{
    struct prof_causal_row *row =
        prof_keyed_obtain(&reading->rows, prof_pair(trial->point, trial->target), sizeof *row);
    if (!row)
        return -ENOMEM;
    row->progress_point = prof_strings_text(&reading->profile->strings, trial->point);
    row->target = trial->target;

    double baseline_ns = trial->period_ns[0];
    double products = 0;
    double squares = 0;
    for (uint32_t percent = 1; baseline_ns > 0 && percent < PROF_CAUSAL_SPEEDUPS; percent++) {
        if (isnan(trial->period_ns[percent]))
            continue;
        struct prof_causal_level *level = obtain_level(row, percent);
        if (!level)
            return -ENOMEM;
        double saved_ns = baseline_ns - trial->period_ns[percent];
        double speedup = percent / 100.0;
        prof_pairs_add(&level->pairs, saved_ns, baseline_ns);
        products += speedup * saved_ns;
        squares += speedup * speedup;
    }
    if (squares > 0)
        prof_pairs_add(&row->pairs, products / squares, baseline_ns);
    return 0;
}

static int add_experiment(struct reading *reading, const prof_causal_experiment *experiment)
{
    if (!experiment->visits || !experiment->progress_point ||
        experiment->speedup_percent >= PROF_CAUSAL_SPEEDUPS)
        return 0;
    uint32_t point = 0;
    const struct target *target = obtain_target(reading, experiment->name, experiment->target_type);
    if (!target ||
        prof_strings_number(&reading->profile->strings, experiment->progress_point, &point))
        return -ENOMEM;
    struct trial *trial = prof_keyed_obtain(&reading->trials, point, sizeof *trial);
    if (!trial)
        return -ENOMEM;
    if (trial->number != experiment->trial || trial->target != target->number) {
        if (trial->target && add_trial(reading, trial))
            return -ENOMEM;
        *trial = (struct trial){experiment->trial, point, target->number, {0}};
        for (uint32_t percent = 0; percent < PROF_CAUSAL_SPEEDUPS; percent++)
            trial->period_ns[percent] = NAN;
    }
    double virtual_ns =
        (double)(experiment->end_ns - experiment->start_ns) - (double)experiment->delay_ns;
    trial->period_ns[experiment->speedup_percent] = virtual_ns / (double)experiment->visits;
    reading->profile->experiments++;
    return 0;
}

static int add_presence(struct reading *reading, const prof_causal_presence *presence)
{
    double duration_ns = (double)(presence->end_ns - presence->start_ns);
    if (presence->trial != reading->watched_trial)
        reading->watched_ns += duration_ns;
    reading->watched_trial = presence->trial;
    struct target *target = obtain_target(reading, presence->name, presence->target_type);
    if (target)
        target->present_ns += duration_ns;
    return target ? 0 : -ENOMEM;
}

static int add_source(struct prof_causal_profile *profile, const prof_source_info *source)
{
    if (!source->name || strcmp(source->name, "causal") != 0)
        return 0;
    profile->was_asked_for = true;
    if (source->state == PROF_SOURCE_AVAILABLE || !source->reason)
        return 0;
    const char *reason = NULL;
    struct prof_causal_problem *problem =
        prof_strings_keep(&profile->strings, source->reason, &reason)
            ? NULL
            : prof_keyed_match(&profile->problems, &reason, sizeof reason, sizeof *problem);
    if (!problem)
        return -ENOMEM;
    problem->parts++;
    return prof_strings_keep(&profile->strings, source->remedy, &problem->remedy);
}

static int add_record(struct prof_scan *scan, const prof_record *record, void *user)
{
    (void)scan;
    struct reading *reading = user;
    switch (record->kind) {
    case PROF_KIND_CAUSAL_EXPERIMENT:
        return add_experiment(reading, (const prof_causal_experiment *)record);
    case PROF_KIND_CAUSAL_PRESENCE:
        return add_presence(reading, (const prof_causal_presence *)record);
    case PROF_KIND_SOURCE:
        return add_source(reading->profile, (const prof_source_info *)record);
    case PROF_KIND_SUMMARY:
        if (((const prof_summary *)record)->of_kind == PROF_KIND_CAUSAL_EXPERIMENT)
            reading->profile->is_summarized = true;
        return 0;
    case PROF_KIND_LOSS:
        prof_health_add_loss(&reading->profile->health, (const prof_loss *)record);
        return 0;
    default:
        return 0;
    }
}

static int read_part(struct prof_scan *scan, void *user)
{
    struct reading *reading = user;
    const prof_query query = {
        .kinds = PROF_KIND_BIT(PROF_KIND_CAUSAL_EXPERIMENT) |
                 PROF_KIND_BIT(PROF_KIND_CAUSAL_PRESENCE) | PROF_KIND_BIT(PROF_KIND_SOURCE) |
                 PROF_KIND_BIT(PROF_KIND_SUMMARY) | PROF_KIND_BIT(PROF_KIND_LOSS)};
    prof_health_add_part(&reading->profile->health, &scan->info);
    reading->watched_trial = 0;
    int err = prof_scan_records(scan, query, add_record, reading);
    const struct trial *unfinished = reading->trials.list.items;
    for (uint32_t i = 0; !err && i < reading->trials.list.count; i++)
        err = add_trial(reading, &unfinished[i]);
    prof_keyed_free(&reading->trials);
    return err;
}

/* A target is tried only while it runs, so its gain holds only for that part of the run. */
static void conclude(const struct reading *reading, struct prof_causal_row *row)
{
    const struct target *target =
        (const struct target *)reading->targets.list.items + row->target - 1;
    row->name = target->name;
    row->target_type = target->type;
    row->presence = target->present_ns > 0 ? fmin(target->present_ns / reading->watched_ns, 1) : 1;
    row->impact = prof_pairs_estimate(&row->pairs, row->presence);
    row->verdict = prof_verdict_of(row->impact, row->pairs.count);
    struct prof_causal_level *levels = row->levels.items;
    for (uint32_t i = 0; i < row->levels.count; i++)
        levels[i].gain = prof_pairs_estimate(&levels[i].pairs, row->presence);
}

static int compare_rows(const void *left, const void *right)
{
    const struct prof_causal_row *a = left;
    const struct prof_causal_row *b = right;
    int order = strcmp(a->progress_point, b->progress_point);
    if (!order)
        order = (a->verdict > b->verdict) - (a->verdict < b->verdict);
    if (!order)
        order = !!isnan(a->impact.value) - !!isnan(b->impact.value);
    if (!order)
        order = (a->impact.value < b->impact.value) - (a->impact.value > b->impact.value);
    return order ? order : strcmp(a->name, b->name);
}

int prof_causal_read(struct prof_causal_profile *profile, prof_reader *reader)
{
    struct reading reading = {.profile = profile};
    int err = prof_scan_parts(&(struct prof_run){.reader = reader}, NULL, read_part, &reading);

    profile->rows = reading.rows.list;
    reading.rows.list = (struct prof_list){0};
    struct prof_causal_row *rows = profile->rows.items;
    for (uint32_t i = 0; !err && i < profile->rows.count; i++)
        conclude(&reading, &rows[i]);
    if (!err && rows)
        qsort(rows, profile->rows.count, sizeof *rows, compare_rows);
    prof_keyed_free(&reading.rows);
    prof_keyed_free(&reading.targets);
    return err;
}

void prof_causal_free(struct prof_causal_profile *profile)
{
    struct prof_causal_row *rows = profile->rows.items;
    for (uint32_t i = 0; i < profile->rows.count; i++)
        prof_list_free(&rows[i].levels);
    prof_list_free(&profile->rows);
    prof_keyed_free(&profile->problems);
    prof_strings_free(&profile->strings);
}
