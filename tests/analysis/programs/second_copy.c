/* A library with its own copy of the archives, in a process whose recorder is another. */
#include <prof/analysis.h>

__attribute__((visibility("default"))) int open_with_bad_ranks(const char *store)
{
    const prof_analysis_opts opts = {.size = sizeof opts, .ranks = "first"};
    prof_analysis *analysis;
    return prof_analysis_open(store, &opts, &analysis);
}
