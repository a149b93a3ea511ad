/* Findings on what is missing from a run. */
#include "analysis/findings/rules.h"
#include "analysis/run/scan.h"

#include <stdio.h>
#include <string.h>

enum {
    /* Parts may each give a reason of their own, as one that names their host. */
    MAX_SOURCE_FINDINGS = 8,
    /* Every program has a few deep stacks, as in the dynamic loader, and those change no total. */
    SAMPLES_PER_HARMLESS_TRUNCATION = 100
};

static void find_state(struct prof_findings *findings, const struct prof_health *health,
                       uint32_t state, const char *what, const char *detail, const char *remedy)
{
    uint32_t count = health->parts_in_state[state];
    if (count)
        prof_findings_add(
            findings,
            (struct prof_finding){.kind = "incomplete_run", .count = count, .remedy = remedy},
            "the run is incomplete: %s%s%s%s", what, prof_say_in_parts(count, health->parts).text,
            *detail ? ": " : "", detail);
}

static void find_killed(struct prof_findings *findings, const struct prof_health *health)
{
    const struct prof_finding finding = {
        .kind = "killed",
        .count = health->killed,
        .has_rank = health->killed_rank >= 0,
        .rank = health->killed_rank >= 0 ? (uint32_t)health->killed_rank : 0,
        .remedy = "prof stacks shows the regions that it was in",
    };
    char who[32] = "the command";
    char others[128] = "";
    if (finding.has_rank)
        snprintf(who, sizeof who, "rank %u", finding.rank);
    if (health->killed > 1)
        snprintf(others, sizeof others, ", and signals also ended %s",
                 prof_say_amount(health->killed - 1, "other rank").text);
    if (health->killed)
        prof_findings_add(findings, finding, "%s was killed by signal %u (%s)%s", who,
                          health->signal, strsignal((int)health->signal), others);
}

/* Returns how many drops of that cause have no finding yet. */
static uint64_t find_detailed_drops(struct prof_findings *findings,
                                    const struct prof_health *health, uint32_t cause,
                                    struct prof_finding finding)
{
    uint64_t left = health->losses[cause];
    for (size_t i = 0; i < PROF_HEALTH_DETAILS; i++) {
        const struct prof_detailed_drops *drops = &health->detailed[i];
        if (!drops->count || drops->why.cause != cause)
            continue;
        const char *detail = drops->why.detail;
        const char *end = strstr(detail, "; ");
        finding.count = drops->count;
        finding.remedy = end ? end + 2 : NULL;
        prof_findings_add(findings, finding, "%s dropped: %.*s",
                          prof_say_amount(finding.count, "event").text,
                          end ? (int)(end - detail) : -1, detail);
        left -= prof_lesser(left, drops->count);
    }
    return left;
}

static void find_drops(struct prof_findings *findings, const struct prof_health *health)
{
    static const char *const reasons[PROF_LOSS_EXTRA_END] = {
        [PROF_LOSS_FULL] = "a buffer was full",
        [PROF_LOSS_STALLED] = "a callback or the disk stalled",
        [PROF_LOSS_STORE] = "the store could not be written",
        [PROF_LOSS_NO_MEMORY] = "memory ran out",
        [PROF_LOSS_LIMIT] = "a limit was passed",
        [PROF_LOSS_DAMAGED] = "the store is damaged",
        [PROF_LOSS_INVALID] = "what a device or source gave was unusable",
    };
    static const char *const remedies[PROF_LOSS_EXTRA_END] = {
        [PROF_LOSS_FULL] =
            "record with the lossless policy, or if they are samples, at a lower rate",
        [PROF_LOSS_STALLED] = "record to a faster disk, or with a longer PROF_TIMEOUT",
    };
    for (uint32_t cause = 0; PROF_LOSS_IS_DROP(cause); cause++) {
        struct prof_finding finding = {
            .kind = "dropped_records",
            .name = prof_word_for(PROF_KIND_LOSS, "cause", cause),
            .remedy = remedies[cause],
        };
        finding.count = find_detailed_drops(findings, health, cause, finding);
        const char *reason = reasons[cause];
        if (finding.count)
            prof_findings_add(findings, finding, "%s%s dropped, because %s",
                              cause == PROF_LOSS_DAMAGED ? "at least " : "",
                              prof_say_amount(finding.count, "event").text,
                              reason ? reason : "of a cause unknown to this version");
    }
}

static void find_other_losses(struct prof_findings *findings, const struct prof_health *health)
{
    static const struct {
        uint32_t cause;
        const char *kind;
        const char *noun;
        const char *rest;
    } losses[] = {
        {PROF_LOSS_EVICTED, "evicted_records", "older event",
         "evicted to stay within the disk budget"},
        {PROF_LOSS_EXTRA_END, "extra_ends", "unmatched end", "without a begin, ignored"},
        {PROF_LOSS_MISSING_END, "missing_ends", "unmatched begin",
         "without an end, shown as open and timed until last seen"},
        {PROF_LOSS_TRUNCATED, "truncated_texts", "text", "cut or left out, past a limit"},
    };
    for (size_t i = 0; i < sizeof losses / sizeof *losses; i++) {
        uint64_t count = health->losses[losses[i].cause];
        if (count)
            prof_findings_add(findings,
                              (struct prof_finding){.kind = losses[i].kind, .count = count},
                              "%s %s", prof_say_amount(count, losses[i].noun).text, losses[i].rest);
    }
}

void prof_find_losses(struct prof_findings *findings, const struct prof_health *health)
{
    find_killed(findings, health);
    find_state(findings, health, PROF_PART_RUNNING, "it is still being recorded", "", NULL);
    find_state(findings, health, PROF_PART_INTERRUPTED,
               "the process ended without stopping its session", "",
               "prof stacks shows where it was last seen");
    find_state(findings, health, PROF_PART_FAILED, "writing failed", health->first_failure, NULL);
    if (health->damages)
        prof_findings_add(findings,
                          (struct prof_finding){
                              .kind = "damaged_store",
                              .count = health->damages,
                              .remedy = "prof check lists the damage, and saves the rest with -o",
                          },
                          "the run is incomplete: the store is damaged in %s: %s",
                          prof_say_amount(health->damages, "place").text, health->first_damage);
    find_drops(findings, health);
    find_other_losses(findings, health);
}

static const char *const vendors[] = {"hsa", "cuda"};

/* The vendor whose GPUs a source traces or samples, as "hsa" of "hsa-pc"; else NULL. */
static const char *vendor_of(const char *source)
{
    for (size_t i = 0; source && i < sizeof vendors / sizeof *vendors; i++) {
        if (strcspn(source, "-") == strlen(vendors[i]) &&
            strncmp(source, vendors[i], strlen(vendors[i])) == 0)
            return vendors[i];
    }
    return NULL;
}

static bool traces_gpus(const struct prof_source_states *states, const char *vendor)
{
    const struct prof_source_state_row *rows = states->rows.list.items;
    for (uint32_t i = 0; i < states->rows.list.count; i++) {
        const struct prof_source_outcome *source = &rows[i].source;
        if (source->name && strcmp(source->name, vendor) == 0 &&
            (source->state == PROF_SOURCE_AVAILABLE || source->state == PROF_SOURCE_DEGRADED))
            return true;
    }
    return false;
}

/* One switch asks for the GPUs of both vendors, and a machine has those of one. */
static bool is_expected(const struct prof_source_states *states,
                        const struct prof_source_outcome *source)
{
    const char *vendor = vendor_of(source->name);
    return vendor && source->state == PROF_SOURCE_UNAVAILABLE && !traces_gpus(states, vendor) &&
           traces_gpus(states, vendor == vendors[0] ? vendors[1] : vendors[0]);
}

void prof_find_weak_sources(struct prof_findings *findings, const struct prof_source_states *states,
                            uint32_t part_count)
{
    const struct prof_source_state_row *rows = states->rows.list.items;
    uint32_t found = 0;
    for (uint32_t i = 0; i < states->rows.list.count && found < MAX_SOURCE_FINDINGS; i++) {
        const struct prof_source_outcome *source = &rows[i].source;
        if (source->state == PROF_SOURCE_AVAILABLE || is_expected(states, source))
            continue;
        bool is_degraded = source->state == PROF_SOURCE_DEGRADED;
        const struct prof_finding finding = {
            .kind = is_degraded ? "degraded_source" : "unavailable_source",
            .name = source->name ? source->name : PROF_UNNAMED,
            .count = rows[i].parts,
            .remedy = source->remedy,
        };
        prof_findings_add(findings, finding, "the source %s was %s%s%s%s", finding.name,
                          prof_word_for(PROF_KIND_SOURCE, "state", source->state),
                          prof_say_in_parts(rows[i].parts, part_count).text,
                          source->reason ? ": " : "", source->reason ? source->reason : "");
        found++;
    }
}

void prof_find_other_runs(struct prof_findings *findings, prof_reader *reader)
{
    uint32_t run_count = 0;
    prof_scan_selected_run(reader, &run_count);
    const struct prof_finding finding = {
        .kind = "other_runs",
        .count = run_count,
        .remedy = "prof info lists the other runs, and --run picks one",
    };
    if (run_count > 1)
        prof_findings_add(findings, finding, "this is the newest of %s in the store",
                          prof_say_amount(run_count, "run").text);
}

/* Samples have no totals of their own, so those that are there came from summaries. */
static void find_summarised(struct prof_findings *findings, const struct prof_totals *totals,
                            const char *noun, const char *what)
{
    const struct prof_totals_row *rows = totals->rows.list.items;
    uint64_t count = 0;
    for (uint32_t i = 0; i < totals->rows.list.count; i++)
        prof_capped_add(&count, rows[i].durations.count);
    if (count)
        prof_findings_add(findings, (struct prof_finding){.kind = "summary_only", .count = count},
                          "%s left out: summary mode does not keep %s",
                          prof_say_amount(count, noun).text, what);
}

void prof_find_poor_samples(struct prof_findings *findings, const struct prof_profile *profile)
{
    const char *place = "where they were taken";
    find_summarised(findings, &profile->totals[PROF_KIND_CPU_SAMPLE], "CPU sample", place);
    find_summarised(findings, &profile->totals[PROF_KIND_PC_SAMPLE], "PC sample record", place);
    find_summarised(findings, &profile->totals[PROF_KIND_THREAD_TRACE], "thread trace record",
                    "their data");

    const struct prof_functions *functions = &profile->breakdown.functions;
    if (functions->truncated_samples > functions->samples / SAMPLES_PER_HARMLESS_TRUNCATION)
        prof_findings_add(
            findings,
            (struct prof_finding){
                .kind = "truncated_stacks",
                .count = functions->truncated_samples,
                .share = prof_share_of(functions->truncated_samples, functions->samples),
            },
            "the outermost callers are missing in %s of %s, so their totals are low",
            prof_say_count(functions->truncated_samples).text,
            prof_say_amount(functions->samples, "CPU sample").text);
    for (size_t i = 0; functions->symbols && prof_symbols_problem(functions->symbols, i); i++)
        prof_findings_add(findings, (struct prof_finding){.kind = "missing_symbols"}, "%s",
                          prof_symbols_problem(functions->symbols, i));
}

/* Some events, such as the creation of a thread, are in no table. */
static bool has_figures(const struct prof_profile *profile)
{
    /* Samples were not counted. */
    if (!profile->breaks_down)
        return profile->events != 0;
    for (size_t kind = 0; kind < PROF_KIND_SUMMARY; kind++) {
        if (profile->totals[kind].rows.list.count)
            return true;
    }
    return profile->calls.nodes.count > 1 || profile->breakdown.functions.samples ||
           profile->breakdown.hot_spots.samples ||
           profile->breakdown.thread_traces.kernels.list.count || profile->ranks.sites.list.count;
}

void prof_find_empty_selection(struct prof_findings *findings, const struct prof_profile *profile)
{
    if (profile->unfilterable)
        prof_findings_add(
            findings, (struct prof_finding){.kind = "summary_only", .count = profile->unfilterable},
            "%s left out: summary mode keeps no threads or times for --thread, --from and --until "
            "to select by",
            prof_say_amount(profile->unfilterable, "event").text);
    else if (prof_filter_is_empty(profile->filter) && !has_figures(profile))
        prof_findings_add(
            findings,
            (struct prof_finding){
                .kind = "no_events",
                .remedy = "annotate the program, or give prof run something to record, such as "
                          "--cpu-sample 1000, --mpi or --gpu"},
            "the run holds no events%s", profile->events ? " that a report shows" : "");
    else if (!profile->events)
        prof_findings_add(findings, (struct prof_finding){.kind = "no_events"},
                          "no event passes the filters");
}
