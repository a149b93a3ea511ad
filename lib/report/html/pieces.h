/* The members of the page's data, which page/data.d.ts describes. Each piece keeps to a budget of
 * bytes, and says what it left out for that. Those that can fail return 0 or -ENOMEM. */
#ifndef PROF_REPORT_HTML_PIECES_H
#define PROF_REPORT_HTML_PIECES_H

#include "analysis/findings/findings.h"
#include "analysis/overview/overview.h"
#include "report/html/data.h"
#include "report/report.h"

enum {
    PROF_PAGE_FINDINGS_BYTES = 100000,
    PROF_PAGE_TREE_BYTES = 1000000,
    PROF_PAGE_TABLES_BYTES = 1600000,
    PROF_PAGE_TIMELINE_BYTES = 4400000,
    PROF_PAGE_SAMPLES_BYTES = 600000,
    PROF_PAGE_COUNTERS_BYTES = 700000,
    PROF_PAGE_HEAT_MAP_BYTES = 700000,
    PROF_PAGE_MATRIX_BYTES = 450000,
    /** The page's own code, the heading, and the row by which a piece may overshoot. */
    PROF_PAGE_OTHER_BYTES = 400000
};

_Static_assert(PROF_PAGE_FINDINGS_BYTES + PROF_PAGE_TREE_BYTES + PROF_PAGE_TABLES_BYTES +
                       PROF_PAGE_TIMELINE_BYTES + PROF_PAGE_SAMPLES_BYTES +
                       PROF_PAGE_COUNTERS_BYTES + PROF_PAGE_HEAT_MAP_BYTES +
                       PROF_PAGE_MATRIX_BYTES + PROF_PAGE_OTHER_BYTES <
                   10000000,
               "the page stays under 10 MB");

void prof_page_put_run(struct prof_json *data, const struct prof_report *report,
                       const struct prof_overview *overview);
void prof_page_put_findings(struct prof_json *data, const struct prof_findings *findings);
int prof_page_put_tables(struct prof_json *data, const struct prof_report *report);
int prof_page_put_heat_map(struct prof_json *data, const struct prof_profile *profile);
int prof_page_put_matrix(struct prof_json *data, const struct prof_message_matrix *matrix);
int prof_page_put_samples(struct prof_json *data, const struct prof_overview *overview);

/* These two coarsen the overview as far as they must. */
int prof_page_put_timeline(struct prof_json *data, struct prof_overview *overview);
void prof_page_put_counters(struct prof_json *data, struct prof_overview *overview);

#endif
