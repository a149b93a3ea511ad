if(NOT PROF_HAVE_SAMPLING OR NOT CMAKE_CXX_COMPILER)
    prof_add_test(sampling
        COMMAND sh -c "echo '[SKIP] sampling: needs CPU sampling and a C++ compiler' && exit 77")
    return()
endif()

set(definitions PROF_HAVE_ELFUTILS=${PROF_HAVE_ELFUTILS})
foreach(name first second)
    string(TOUPPER ${name} upper)
    add_library(sampling_${name} MODULE programs/library.c)
    target_compile_definitions(sampling_${name} PRIVATE FUNCTION=spin_${name})
    list(APPEND definitions "${upper}_LIBRARY=\"$<TARGET_FILE:sampling_${name}>\"")
endforeach()

prof_add_test_suite(sampling LIBRARIES prof::wrap prof_analysis DEFINITIONS ${definitions}
    DEPENDS sampling_first sampling_second LABELS concurrent)
target_compile_options(test_sampling PRIVATE -g -O2 -fomit-frame-pointer)
# The samples must be of its functions, and not of ThreadSanitizer's checks in them.
set_source_files_properties(stacks.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
# With one test at a time, the sampler's thread is seldom kept from running.
set_property(TEST sampling APPEND PROPERTY ENVIRONMENT CRITERION_JOBS=1)
