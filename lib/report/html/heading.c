/* What the page opens with: which run it shows, through which filters, and the findings. */
#include "analysis/findings/phrases.h"
#include "analysis/run/scan.h"
#include "report/html/pieces.h"

#include <inttypes.h>
#include <stdio.h>

/* As the option was given. */
static void put_choices(struct prof_json *data, const char *option, const struct prof_list *list)
{
    const struct prof_choice *choices = list->items;
    struct prof_bytes text = {0};
    for (uint32_t i = 0; i < list->count; i++) {
        char numbers[48];
        snprintf(numbers, sizeof numbers, "%" PRIu32 "-%" PRIu32 ":%" PRIu32, choices[i].low,
                 choices[i].high, choices[i].step);
        if (choices[i].step < 2)
            *strchrnul(numbers, choices[i].low == choices[i].high ? '-' : ':') = '\0';
        const char *word = choices[i].name ? choices[i].name : numbers;
        prof_bytes_put(&text, word, strlen(word));
        prof_bytes_put(&text, i + 1 < list->count ? "," : "", 1);
    }
    if (list->count && !text.failed)
        prof_data_sentence(data, option, (const char *)text.data);
    data->out->failed |= text.failed;
    prof_bytes_free(&text);
}

void prof_page_put_run(struct prof_json *data, const struct prof_report *report,
                       const struct prof_overview *overview)
{
    const struct prof_profile *profile = report->profile;
    const struct prof_filter *filter = profile->filter;
    uint32_t run_count = 0;
    const prof_run_info run = prof_scan_selected_run(report->profile->run->reader, &run_count);
    prof_json_begin_object(data, "run");
    prof_data_sentence(data, "store", report->store);
    prof_data_name(data, "recorded", prof_say_date(run.start_unix_ns).text);
    prof_json_count(data, "events", profile->events);
    prof_json_count(data, "parts", profile->health.parts);
    prof_json_count(data, "parts_drawn", overview->parts_drawn);
    prof_json_count(data, "parts_left_out", overview->parts_left_out);
    prof_json_count(data, "ranks", profile->ranks.rows.list.count);

    const struct prof_period span = overview->span;
    const bool has_span = span.start_ns <= span.end_ns;
    prof_json_count(data, "start_ns",
                    has_span ? prof_floored_difference(span.start_ns, overview->origin_ns) : 0);
    prof_json_count(data, "end_ns", prof_floored_difference(span.end_ns, overview->origin_ns));
    prof_json_count(data, "from_ns", filter->from_ns);
    prof_json_count(data, "until_ns", filter->to_ns);
    prof_json_begin_object(data, "options");
    if (run_count > 1)
        prof_data_name(data, "run", run.name);
    put_choices(data, "rank", &filter->ranks);
    put_choices(data, "thread", &filter->threads);
    put_choices(data, "category", &filter->categories);
    prof_json_end_object(data);
    prof_json_end_object(data);
}

void prof_page_put_findings(struct prof_json *data, const struct prof_findings *findings)
{
    const size_t end = data->out->size + PROF_PAGE_FINDINGS_BYTES;
    uint32_t count = 0;
    prof_json_begin_array(data, "findings");
    for (; count < findings->list.count && data->out->size < end; count++) {
        const struct prof_finding *finding = prof_finding_at(findings, count);
        prof_json_begin_object(data, NULL);
        prof_data_name(data, "severity", prof_severity_name(finding->severity));
        prof_data_sentence(data, "message", finding->message);
        prof_data_sentence(data, "remedy", finding->remedy);
        prof_data_name(data, "name", finding->name);
        prof_json_end_object(data);
    }
    prof_json_end_array(data);
    prof_json_count(data, "findings_left_out", findings->list.count - count);
}
