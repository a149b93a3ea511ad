#ifndef TESTS_ANALYSIS_OPENING_H
#define TESTS_ANALYSIS_OPENING_H

#include "support/command.h"

#include <errno.h>
#include <prof/analysis.h>

#define OPTS(...) (&(prof_analysis_opts){.size = sizeof(prof_analysis_opts), __VA_ARGS__})

static inline prof_analysis *open_analysis(const prof_analysis_opts *opts)
{
    prof_analysis *analysis = NULL;
    ASSERT_OK(prof_analysis_open(the_store(), opts, &analysis));
    return analysis;
}

#endif
