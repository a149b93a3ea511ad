/* Usage: slowest STORE [TRACE]
 *
 * Prints a run's findings, and finds the slowest call of the region with the most self time. With
 * TRACE, it exports just that call's stretch of time for Perfetto. */
#include <inttypes.h>
#include <prof/analysis.h>
#include <stdio.h>
#include <string.h>

struct search {
    prof_analysis *analysis;
    const char *name;
    uint64_t start_ns;
    uint64_t end_ns;
    int32_t rank;
    const char *thread;
};

static int look_at(const prof_resolved_event *event, void *user)
{
    struct search *search = user;
    if (event->end_ns - event->start_ns <= search->end_ns - search->start_ns ||
        strcmp(event->name, search->name) != 0)
        return 0;
    const prof_thread_info *thread = (const prof_thread_info *)prof_analysis_description(
        search->analysis, PROF_KIND_THREAD, event->record->thread);
    search->start_ns = event->start_ns;
    search->end_ns = event->end_ns;
    search->rank = event->rank;
    search->thread = thread ? thread->name : NULL;
    return 0;
}

static int find_slowest(struct search *search)
{
    prof_table_row row = {.size = sizeof row};
    for (uint32_t i = 0; prof_analysis_row_at(search->analysis, "findings", i, &row) == 0; i++)
        printf("finding: %s\n", prof_table_cell(&row, "message")->value.s);

    int error = prof_analysis_row_at(search->analysis, "regions", 0, &row);
    if (error)
        return error;
    search->name = prof_table_cell(&row, "name")->value.s;
    printf("%s: %" PRIu64 " calls\n", search->name, prof_table_cell(&row, "calls")->value.u);

    error = prof_analysis_scan(search->analysis, PROF_KIND_BIT(PROF_KIND_REGION), look_at, search);
    if (error)
        return error;
    printf("slowest: --from %" PRIu64 "ns --until %" PRIu64 "ns", search->start_ns, search->end_ns);
    if (search->rank >= 0)
        printf(" on rank %" PRId32, search->rank);
    printf(" in thread %s\n", search->thread ? search->thread : "without a name");
    return 0;
}

static int export_window(const char *store, const struct search *search, const char *trace)
{
    const prof_analysis_opts window = {
        .size = sizeof window, .from_ns = search->start_ns, .until_ns = search->end_ns};
    prof_analysis *analysis;
    int error = prof_analysis_open(store, &window, &analysis);
    if (!error)
        error = prof_analysis_export(analysis, "perfetto", trace);
    for (uint32_t i = 0; !error && prof_analysis_note_at(analysis, i); i++)
        fprintf(stderr, "note: %s\n", prof_analysis_note_at(analysis, i));
    prof_analysis_close(analysis);
    return error;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: slowest STORE [TRACE]\n");
        return 2;
    }
    struct search search = {0};
    int error = prof_analysis_open(argv[1], NULL, &search.analysis);
    if (!error)
        error = find_slowest(&search);
    if (!error && argc > 2)
        error = export_window(argv[1], &search, argv[2]);
    if (error)
        fprintf(stderr, "slowest: %s\n", prof_last_error());
    prof_analysis_close(search.analysis);
    return error != 0;
}
