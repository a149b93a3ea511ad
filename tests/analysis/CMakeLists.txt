# <prof/analysis.h> as its users see it, held against the command.
prof_add_test_suite(analysis LIBRARIES prof_analysis
    DEFINITIONS "PROF_HAVE_ELFUTILS=$<BOOL:${PROF_HAVE_ELFUTILS}>"
        "SECOND_COPY=\"$<TARGET_FILE:analysis_second_copy>\"")

add_library(analysis_second_copy MODULE programs/second_copy.c)
target_link_libraries(analysis_second_copy PRIVATE prof::analysis)
add_dependencies(test_analysis analysis_second_copy)
