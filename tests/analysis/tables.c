/* Opening a run, and the rows of its tables. */
#include "opening.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *text_of(const prof_arg *cell)
{
    if (!cell)
        return "null";
    return cell->type == PROF_ARG_STRING ? cell->value.s : scratch_text("%" PRIu64, cell->value.u);
}

/* As ROWS() lists them. */
static const char *rows_of(prof_analysis *analysis, const char *table, const char *const *keys)
{
    const char *text = "";
    prof_table_row row = {.size = sizeof row};
    uint32_t count = 0;
    for (; prof_analysis_row_at(analysis, table, count, &row) == 0; count++) {
        for (size_t i = 0; keys[i]; i++) {
            const char *gap = count ? ", " : "";
            text = scratch_text("%s%s%s", text, i ? " " : gap,
                                text_of(prof_table_cell(&row, keys[i])));
        }
    }
    ASSERT_FAILS(prof_analysis_row_at(analysis, table, count, &row), -ERANGE);
    return text;
}

Test(tables, totals_and_tree_are_exact)
{
    make_solver_store();
    prof_analysis *analysis = open_analysis(NULL);
    ASSERT_TEXT(rows_of(analysis, "regions", STRINGS("name", "calls", "total_ns", "self_ns")),
                "solve 3 9000 7500, main 1 10000 3000, halo 2 1500 1500, write 1 1000 1000");
    ASSERT_TEXT(rows_of(analysis, " Tree ", STRINGS("id", "parent", "name", "total_ns")),
                "1 null main 10000, 2 1 solve 6000, 3 2 halo 1500, 4 1 write 1000, "
                "5 null solve 3000");
    ASSERT_TEXT(rows_of(analysis, "kernels", STRINGS("name")), "");
    prof_analysis_close(analysis);
}

Test(tables, have_no_cell_for_a_number_that_is_not_finite)
{
    prof_writer *writer = open_part();
    PUT(writer, prof_counter_value, PROF_KIND_COUNTER_VALUE, 1, .name = "a", .value = INFINITY);
    PUT(writer, prof_counter_value, PROF_KIND_COUNTER_VALUE, 1, .name = "b", .value = NAN);
    close_part(writer);
    prof_analysis *analysis = open_analysis(NULL);
    ASSERT_TEXT(rows_of(analysis, "counters", STRINGS("mean", "max", "last")),
                "null null null, null null null");
    prof_analysis_close(analysis);
}

Test(tables, findings_are_those_of_the_command)
{
    prof_writer *writer = open_part();
    put_solver(writer);
    put_loss(writer, 1, PROF_LOSS_FULL, 7);
    close_part(writer);
    prof_analysis *analysis = open_analysis(NULL);
    const char *rows =
        rows_of(analysis, "findings", STRINGS("kind", "severity", "message", "count"));
    ASSERT_CONTAINS(rows, "warning");
    ASSERT_TEXT(rows,
                jq(JSON_OF("report"), ROWS("findings", ".kind, .severity, .message, .count")));
    prof_analysis_close(analysis);
}

Test(tables, a_selection_is_that_of_the_command)
{
    make_solver_store();
    prof_analysis *analysis = open_analysis(
        OPTS(.threads = " MAIN ", .categories = "cpu, mpi", .from_ns = 2000, .until_ns = 7000));
    const char *rows =
        rows_of(analysis, "regions", STRINGS("name", "calls", "total_ns", "self_ns"));
    ASSERT_CONTAINS(rows, "solve 2 4000");
    ASSERT_TEXT(rows, jq(JSON_OF("report", "--thread", "main", "--category", "cpu,mpi", "--from",
                                 "2us", "--until", "7us"),
                         FLAT));
    prof_analysis_close(analysis);
}

Test(tables, bad_input_names_its_cause)
{
    prof_analysis *analysis = NULL;
    ASSERT_FAILS(prof_analysis_open(scratch_path("absent"), NULL, &analysis), -ENOENT);
    ASSERT_CONTAINS(prof_last_error(), "absent");
    make_solver_store();
    ASSERT_FAILS(prof_analysis_open(the_store(), OPTS(.ranks = "3-1"), &analysis), -EINVAL);
    ASSERT_CONTAINS(prof_last_error(), "ranks cannot be '3-1'");
    ASSERT_FAILS(prof_analysis_open(the_store(), OPTS(.from_ns = 5, .until_ns = 5), &analysis),
                 -EINVAL);
    ASSERT_FAILS(prof_analysis_open(the_store(), OPTS(.run = "2"), &analysis), -ENOENT);
    ASSERT_FAILS(prof_analysis_open(NULL, NULL, &analysis), -EINVAL);
    cr_assert_null(analysis);

    analysis = open_analysis(NULL);
    prof_table_row row = {.size = sizeof row};
    ASSERT_FAILS(prof_analysis_row_at(analysis, "regoins", 0, &row), -ENOENT);
    ASSERT_CONTAINS(prof_last_error(), "regoins");
    ASSERT_FAILS(prof_analysis_row_at(analysis, "regions", 0, &(prof_table_row){0}), -EINVAL);
    ASSERT_OK(prof_analysis_row_at(analysis, "regions", 0, &row));
    cr_assert_null(prof_table_cell(&row, "colour"));
    prof_analysis_close(analysis);
    prof_analysis_close(NULL);
}

Test(tables, an_error_in_a_second_copy_has_its_message)
{
    void *library = dlopen(SECOND_COPY, RTLD_NOW);
    cr_assert_not_null(library);
    int (*open_with_bad_ranks)(const char *) = dlsym(library, "open_with_bad_ranks");
    ASSERT_FAILS(open_with_bad_ranks(the_store()), -EINVAL);
    ASSERT_CONTAINS(prof_last_error(), "ranks cannot be 'first'");
}
