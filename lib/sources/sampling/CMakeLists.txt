prof_option(PROF_WITH_SAMPLING "Sample call stacks" AUTO)
prof_feature(PROF_WITH_SAMPLING PROF_HAVE_SAMPLING "CPU sampling"
    WHEN CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|aarch64|arm64" NEEDS "x86-64 or AArch64")
if(PROF_HAVE_SAMPLING)
    prof_glob(sources *.c */*.c)
    list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
    target_sources(prof PRIVATE ${sources})
    target_compile_definitions(prof PRIVATE PROF_HAVE_SAMPLING_SOURCE)
endif()
