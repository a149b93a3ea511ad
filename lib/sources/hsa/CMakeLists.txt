# Nothing of ROCm is needed to build this: the runtime is found when the program runs.
prof_option(PROF_WITH_HSA "Trace AMD GPUs through the HSA runtime" AUTO)
prof_feature(PROF_WITH_HSA PROF_HAVE_HSA "AMD GPU source"
    WHEN CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$" NEEDS "x86-64 or AArch64")
if(NOT PROF_HAVE_HSA)
    return()
endif()

prof_glob(sources *.c */*.c)
list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
target_sources(prof PRIVATE ${sources})
target_compile_definitions(prof PRIVATE PROF_HAVE_HSA_SOURCE)
