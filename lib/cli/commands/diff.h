/* The parts of `prof diff`. */
#ifndef PROF_CLI_COMMANDS_DIFF_H
#define PROF_CLI_COMMANDS_DIFF_H

#include "analysis/compare/comparison.h"
#include "analysis/findings/findings.h"
#include "analysis/findings/phrases.h"
#include "report/tables/table.h"

/** What is kept of a run besides its rows. */
struct prof_diff_run {
    const char *store;
    const char *name;
    uint64_t start_unix_ns;
    uint64_t events;
    struct prof_health health;
    uint32_t missing_ranks;
    struct prof_findings warnings;
};

enum prof_gate_verdict {
    PROF_VERDICT_NONE, /**< no gate was asked for */
    PROF_VERDICT_PASSED,
    PROF_VERDICT_REGRESSED,
    PROF_VERDICT_INCONCLUSIVE
};

struct prof_gate {
    struct prof_tolerance tolerance;
    bool allows_incomplete;
    enum prof_gate_verdict verdict;
    uint32_t regressions;
    char obstacle[160]; /**< why it is inconclusive */
};

struct prof_diff {
    struct prof_diff_run runs[PROF_SIDES];
    struct prof_comparison comparison;
    struct prof_gate gate;
    struct prof_table tables[PROF_COMPARED_KINDS];
};

static inline const char *prof_side_name(enum prof_side side)
{
    return side == PROF_OLD ? "old" : "new";
}

static inline const char *prof_compared_noun(enum prof_compared_kind kind)
{
    return kind == PROF_COMPARED_REGIONS ? "region" : "kernel";
}

/** Gives the gate its verdict. */
void prof_gate_judge(struct prof_diff *diff);

/** Says on standard error why the gate did not pass, and gives the exit status. */
int prof_gate_conclude(const struct prof_diff *diff);

/** The words of --sort, which end with NULL. The first is the default. */
extern const char *const prof_diff_orders[];

/** Sets and arranges `tables`. `order` is an index of prof_diff_orders. 0 or -ENOMEM. */
int prof_diff_make_tables(struct prof_diff *diff, size_t order, uint64_t limit);

/** "from 1.00 s to 1.20 s (+20.0%)". */
struct prof_phrase prof_say_growth(const struct prof_compared_row *row);

typedef void prof_diff_writer(const struct prof_diff *diff);

prof_diff_writer prof_diff_as_text, prof_diff_as_csv, prof_diff_as_json;

#endif
