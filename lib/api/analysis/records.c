/* Scans and exports, and the notes that they leave. */
#include "api/analysis/analysis.h"

#include "analysis/findings/rules.h"
#include "analysis/run/roster.h"
#include "export/details.h"

struct scan {
    prof_analysis *analysis;
    prof_event_callback *callback;
    void *user;
    int result; /* the callback's */
};

static int note_selection(struct prof_run *run, const struct prof_record_counts *counts,
                          bool takes_summaries)
{
    const struct prof_filter *filter = &run->filter;
    if (counts->summarised &&
        (!takes_summaries || filter->threads.count || prof_filter_has_window(filter)))
        return prof_run_note(
            run, "%s left out: summary mode keeps their totals, but no threads or times.",
            prof_say_amount(counts->summarised, "event").text);
    return 0;
}

/* The warnings that a report would open with, as far as they bear on single records. */
static int add_notes(prof_analysis *analysis, const struct prof_record_counts *counts,
                     bool takes_summaries)
{
    struct prof_run *run = &analysis->run;
    struct prof_findings findings = {0};
    if (!analysis->report.run_was_picked)
        prof_find_other_runs(&findings, run->reader);
    prof_find_losses(&findings, &counts->health);
    struct prof_ranks ranks = {0};
    int err = prof_roster_check_run(run, &run->strings, &ranks);
    prof_find_missing_ranks(&findings, &ranks);
    prof_list_free(&ranks.missing);
    prof_find_unaligned_clocks(&findings, &run->timeline, true);
    err = err ? err : findings.error;
    for (uint32_t i = 0; i < findings.list.count && !err; i++) {
        const struct prof_finding *finding = prof_finding_at(&findings, i);
        if (finding->severity == PROF_SEVERITY_WARNING)
            err = prof_run_note(run, "%s", prof_say_finding(finding, "").text);
    }
    prof_findings_free(&findings);
    for (size_t i = 0; !err && prof_symbols_problem(run->symbols, i); i++)
        err = prof_run_note(run, "%s", prof_symbols_problem(run->symbols, i));
    return err ? err : note_selection(run, counts, takes_summaries);
}

const char *prof_analysis_note_at(prof_analysis *analysis, uint32_t index)
{
    if (!analysis || index >= prof_strings_count(&analysis->run.notes))
        return NULL;
    return prof_strings_text(&analysis->run.notes, index + 1);
}

static int pass_on(struct prof_scan *part, const prof_record *record, void *user)
{
    struct scan *scan = user;
    struct prof_view view;
    prof_export_view(part, record, &view);
    prof_resolved_event event = {
        .size = sizeof event,
        .record = record,
        .start_ns = prof_export_time(part->run, view.span.start_ns),
        .end_ns = prof_export_time(part->run, view.span.end_ns),
        .name = view.name,
        .category = view.category,
        .part = part->index,
        .rank =
            (int32_t)prof_lesser(
                (uint64_t)(prof_catalog_rank_of(&part->catalog, record->thread) + 1), INT32_MAX) -
            1,
    };
    if (view.kind->shape == PROF_SHAPE_MESSAGE)
        event.pair = prof_pair_number((const prof_message_record *)record);
    scan->analysis->symbolizer.part = part->index;
    if (prof_catalog_keep(&part->catalog, &event.name) ||
        (view.kind->shape == PROF_SHAPE_SAMPLE &&
         prof_symbolizer_resolve(&scan->analysis->symbolizer, (const prof_cpu_sample *)record,
                                 &event.frames, &event.frame_count)))
        return -ENOMEM;
    scan->analysis->scan = part;
    scan->result = scan->callback(&event, scan->user);
    scan->analysis->scan = NULL;
    return scan->result ? -ECANCELED : 0;
}

int prof_analysis_scan(prof_analysis *analysis, uint64_t kinds, prof_event_callback *callback,
                       void *user)
{
    const uint64_t all = PROF_KINDS_EVENTS | PROF_KIND_BIT(PROF_KIND_LOSS);
    const struct prof_records_visitor visitor = {
        .kinds = (kinds ? kinds : prof_kinds_in_time()) & all,
        .order = PROF_ORDER_BY_TIME,
        .pairs_messages = true,
        .record = pass_on,
    };
    int err = prof_analysis_check(analysis, callback, __func__);
    if (!err && !visitor.kinds)
        err = PROF_FAIL(EINVAL, "a scan gives events and losses, and these kinds are neither");
    if (err)
        return prof_analysis_result(err);

    struct scan scan = {analysis, callback, user, 0};
    struct prof_record_counts counts;
    prof_strings_free(&analysis->run.notes);
    err = prof_records_visit(&analysis->run, &visitor, &scan, &counts);
    const locale_t own = uselocale(analysis->c_locale);
    if (!err || scan.result)
        err = add_notes(analysis, &counts, false);
    uselocale(own);
    return scan.result ? scan.result : prof_analysis_result(err);
}

const prof_record *prof_analysis_description(prof_analysis *analysis, uint32_t kind, uint32_t id)
{
    return analysis && analysis->scan ? prof_catalog_find(&analysis->scan->catalog, kind, id)
                                      : NULL;
}

int prof_analysis_export(prof_analysis *analysis, const char *name, const char *output)
{
    const struct prof_export_format *format = NULL;
    struct prof_record_counts counts = {0};
    int err = prof_analysis_check(analysis, name && output, __func__);
    if (!err)
        err = prof_export_format_named(name, &format);
    if (err)
        return prof_analysis_result(err);

    prof_strings_free(&analysis->run.notes);
    const locale_t own = uselocale(analysis->c_locale);
    err = prof_export(&analysis->run, format, output, analysis->absolute_store, &counts);
    if (!err)
        err = add_notes(analysis, &counts, format->takes_summaries);
    uselocale(own);
    if (!err && !counts.events && !counts.summarised)
        err = prof_run_note(&analysis->run, "%s that this format takes.",
                            prof_filter_is_empty(&analysis->run.filter)
                                ? "the run holds no events"
                                : "the filters leave no events");
    return prof_analysis_result(err);
}
