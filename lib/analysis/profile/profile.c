#include "analysis/profile/profile.h"

#include "analysis/profile/profile_regions.h"
#include "analysis/ranks/rank_totals.h"
#include "analysis/run/scan.h"

#include <errno.h>
#include <stdlib.h>

struct prof_profile *prof_profile_create(struct prof_run *run)
{
    struct prof_profile *profile = calloc(1, sizeof *profile);
    if (!profile || prof_call_tree_init(&profile->calls)) {
        free(profile);
        return NULL;
    }
    profile->run = run;
    profile->filter = &run->filter;
    profile->breakdown.functions.symbols = run->symbols;
    return profile;
}

static void free_totals(struct prof_profile *profile)
{
    for (uint32_t kind = 0; kind < PROF_KIND_SUMMARY; kind++)
        prof_totals_free(&profile->totals[kind]);
    prof_breakdown_free(&profile->breakdown);
    prof_ranks_free(&profile->ranks);
    prof_call_tree_free(&profile->calls);
}

void prof_profile_destroy(struct prof_profile *profile)
{
    if (!profile)
        return;
    free_totals(profile);
    prof_list_free(&profile->region_categories);
    prof_strings_free(&profile->strings);
    free(profile);
}

int prof_profile_clear(struct prof_profile *profile)
{
    free_totals(profile);
    profile->health = (struct prof_health){0};
    profile->gpu_use = (struct prof_gpu_use){0};
    profile->thread_imbalance = (struct prof_thread_imbalance){0};
    profile->events = 0;
    profile->unfilterable = 0;
    return prof_call_tree_init(&profile->calls);
}

int prof_profile_regions(const struct prof_profile *profile, enum prof_region_view view,
                         struct prof_region_rows *rows)
{
    return prof_region_rows_build(&profile->calls, prof_strings_count(&profile->strings), view,
                                  rows);
}

const char *prof_profile_region_category(const struct prof_profile *profile, uint32_t name)
{
    const struct prof_attribute *categories = profile->region_categories.items;
    return name < profile->region_categories.count ? categories[name].text : NULL;
}

static int add_event(struct prof_profile_part *part, const prof_record *record)
{
    struct prof_profile *profile = part->profile;
    struct prof_view event;
    if (!prof_scan_selects(&part->scan, record, &event))
        return 0;
    profile->events++;
    struct prof_growth growth = {0};
    if (event.is_cumulative && prof_counter_series_advance(&part->counter_series, &event, &growth))
        return -ENOMEM;
    event.span = prof_align_period(&part->scan.alignment, event.span);
    if (profile->breaks_down &&
        (prof_breakdown_add_event(&profile->breakdown, &part->scan, &event, growth) ||
         prof_gpu_work_add(&part->gpu_work, &event)))
        return -ENOMEM;
    if (!event.kind->heading)
        return 0;
    const char *kernel = event.kind->shape == PROF_SHAPE_KERNEL_VALUE ? event.kernel_name : NULL;
    return prof_totals_add(&profile->totals[record->kind], &part->scan.catalog, &event, kernel,
                           growth);
}

static int add_summary(struct prof_profile_part *part, const prof_summary *summary)
{
    struct prof_profile *profile = part->profile;
    const struct prof_filter *filter = profile->filter;
    if (summary->of_kind >= PROF_KIND_SUMMARY ||
        !prof_filter_takes_rank(filter, &part->scan.catalog, summary->header.thread))
        return 0;
    if (filter->threads.count || prof_filter_has_window(filter)) {
        profile->unfilterable = prof_capped_sum(profile->unfilterable, summary->count);
        return 0;
    }

    bool shown = prof_filter_takes_category(filter, summary->category);
    if (shown)
        profile->events = prof_capped_sum(profile->events, summary->count);
    if (summary->of_kind == PROF_KIND_REGION)
        return prof_profile_add_region_summary(part, summary);
    if (!shown)
        return 0;
    return prof_totals_add_summary(&profile->totals[summary->of_kind], &part->scan.catalog,
                                   summary);
}

static int add_loss(struct prof_profile_part *part, const prof_loss *loss)
{
    struct prof_profile *profile = part->profile;
    uint32_t thread = loss->header.thread;
    /* A loss without a thread may be any thread's. */
    if (thread ? prof_scan_takes_thread(&part->scan, thread)
               : prof_filter_takes_rank(profile->filter, &part->scan.catalog, thread))
        prof_health_add_loss(&profile->health, loss);
    if (!prof_loss_leaves_gap(loss))
        return 0;
    int err = prof_profile_add_stretch(part, &profile->stretch);
    prof_nesting_note_gap(&part->nesting);
    return err;
}

static int add_other(struct prof_profile_part *part, const prof_record *record)
{
    if (prof_kind_is_event(record->kind))
        return add_event(part, record);
    if (record->kind == PROF_KIND_SUMMARY)
        return add_summary(part, (const prof_summary *)record);
    if (record->kind == PROF_KIND_LOSS)
        return add_loss(part, (const prof_loss *)record);
    return prof_scan_note(&part->scan, record);
}

int prof_profile_begin_part(struct prof_profile_part *part, struct prof_profile *profile,
                            uint32_t index)
{
    *part = (struct prof_profile_part){.profile = profile, .span = PROF_PERIOD_NONE};
    const int err = prof_scan_open(&part->scan, profile->run, index, &profile->strings);
    part->scan.filter = profile->filter;
    return err;
}

int prof_profile_add_batch(struct prof_profile_part *part, const prof_batch *batch)
{
    int err = 0;
    const prof_record *record = prof_batch_next(batch, NULL);
    while (record && !err) {
        if (record->kind == PROF_KIND_REGION) {
            err = prof_profile_add_regions(part, batch, &record);
        } else {
            err = add_other(part, record);
            record = prof_batch_next(batch, record);
        }
    }
    if (err)
        return err;
    return prof_profile_add_stretch(part, &part->profile->stretch);
}

int prof_profile_finish_part(struct prof_profile_part *part)
{
    prof_gpu_work_finish(&part->gpu_work, &part->profile->gpu_use);
    prof_thread_loads_finish(part, &part->profile->thread_imbalance);
    prof_scan_close(&part->scan);
    prof_counter_series_free(&part->counter_series);
    prof_list_free(&part->site_names);
    prof_keyed_free(&part->paths);
    return prof_nesting_finish(&part->nesting, &part->profile->calls);
}
