/* A file that defines PROF_DISABLE records nothing, even while a session runs. */
#define PROF_DISABLE
#include "helpers/all.h"

static int evaluations;

static const char *counted_text(void)
{
    evaluations++;
    return "evaluated";
}

Test(disabled, annotations_record_nothing_and_evaluate_no_argument)
{
    struct recording recording = recording_start();
    PROF_SCOPE("scope");
    PROF_SCOPE_IN("scope", "category");
    PROF_BEGIN("literal");
    PROF_BEGIN_IN("literal", "category");
    prof_begin(counted_text());
    prof_begin_with(ANNOTATION(.name = counted_text()));
    prof_arg_int(counted_text(), 1);
    prof_arg_uint(counted_text(), 1);
    prof_arg_double(counted_text(), 1);
    prof_arg_string(counted_text(), counted_text());
    prof_mark(counted_text());
    prof_mark_with(ANNOTATION(.name = counted_text()));
    prof_counter(counted_text(), 1);
    ASSERT_EQ(prof_range_begin(counted_text(), counted_text()), 0);
    prof_range_end(strlen(counted_text()));
    prof_end_outer((uint32_t)strlen(counted_text()));
    prof_correlation_push(strlen(counted_text()));
    ASSERT_EQ(prof_correlation_pop(), 0);
    prof_thread_name(counted_text());
    prof_metadata("key", counted_text());
    prof_end();
    PROF_END();
    struct trace *trace = recording_finish(recording);

    ASSERT_EQ(evaluations, 0);
    ASSERT_TEXT(trace_names(trace), "");
    ASSERT_EQ(trace_count(trace, PROF_KIND_LOSS), 0);
    ASSERT_TEXT(trace_metadata(trace, "key"), NULL);
}
