/* Findings on how a run's clocks were put on one timeline. */
#include "analysis/findings/rules.h"
#include "analysis/sorter.h"

#include <stdio.h>
#include <string.h>

struct prof_clock_words prof_say_clocks(const struct prof_timeline *timeline)
{
    static const char *const ways[PROF_CLOCK_METHODS] = {
        [PROF_CLOCK_MEASURED] = "by measured offsets",
        [PROF_CLOCK_MESSAGES] = "by messages",
        [PROF_CLOCK_ONE_WAY] = "by messages in one direction",
        [PROF_CLOCK_CALENDAR] = "by calendar time",
    };
    const struct prof_clock_summary summary = prof_timeline_summary(timeline);
    struct prof_clock_words words = {""};
    size_t used = 0;
    for (int method = PROF_CLOCK_MEASURED; method < PROF_CLOCK_METHODS; method++) {
        if (summary.by_method[method])
            used += (size_t)snprintf(words.text + used, sizeof words.text - used, "%s%.20s %s",
                                     used ? ", " : "",
                                     prof_say_count(summary.by_method[method]).text, ways[method]);
        if (method == PROF_CLOCK_MESSAGES && used)
            used += (size_t)snprintf(words.text + used, sizeof words.text - used,
                                     " to within %.20s", prof_say_duration(summary.error_ns).text);
    }
    if (!prof_clock_method_has_bound(summary.worst))
        snprintf(words.text + used, sizeof words.text - used, " with no bound on the error");
    return words;
}

void prof_find_clock_placement(struct prof_findings *findings, const struct prof_timeline *timeline)
{
    const struct prof_clock_summary summary = prof_timeline_summary(timeline);
    const struct prof_finding finding = {
        .kind = "clocks",
        .severity = PROF_SEVERITY_INFO,
        .count = summary.count,
        .time_ns = prof_clock_method_has_bound(summary.worst) ? summary.error_ns : 0,
    };
    if (summary.count > 1)
        prof_findings_add(findings, finding, "the run has %s, put on one timeline: %s",
                          prof_say_amount(summary.count, "clock").text,
                          prof_say_clocks(timeline).text);
}

void prof_find_unaligned_clocks(struct prof_findings *findings,
                                const struct prof_timeline *timeline, bool has_messages)
{
    const struct prof_clock_summary summary = prof_timeline_summary(timeline);
    struct prof_finding finding = {
        .kind = "unaligned_clocks",
        .count = summary.unbounded_with_ranks,
        .remedy = "a barrier near the start and the end would place them, and so does recording "
                  "with --mpi-align on",
    };
    if (timeline->file_error) {
        finding.remedy = "set TMPDIR to a folder with room for 300 bytes a message";
        prof_findings_add(findings, finding,
                          "times on different hosts may disagree, as the messages that place "
                          "their clocks cannot be sorted in %s: %s",
                          prof_scratch_folder(), strerror(-timeline->file_error));
    } else if (has_messages && finding.count) {
        prof_findings_add(findings, finding,
                          "times between ranks, such as waiting, may be off: no messages go both "
                          "to and from %s of the %s",
                          prof_say_count(finding.count).text,
                          prof_say_amount(summary.count, "clock").text);
    }
}
