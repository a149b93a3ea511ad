# Only the header is needed: the library is opened at run time, once an MI200 is found.
prof_option(PROF_WITH_PCIACCESS "Read MI200 registers through libpciaccess" AUTO)
if(PROF_WITH_PCIACCESS)
    find_path(PCIACCESS_INCLUDE_DIR pciaccess.h)
    mark_as_advanced(PCIACCESS_INCLUDE_DIR)
endif()
prof_feature(PROF_WITH_PCIACCESS PROF_HAVE_PCIACCESS "MI200 register counters"
    WHEN PCIACCESS_INCLUDE_DIR NEEDS "libpciaccess-dev")
if(PROF_HAVE_PCIACCESS)
    target_include_directories(prof SYSTEM PRIVATE "${PCIACCESS_INCLUDE_DIR}")
endif()

prof_glob(sources *.c */*.c)
list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
target_sources(prof PRIVATE ${sources})
target_compile_definitions(prof PRIVATE
    PROF_HAVE_COUNTERS_SOURCE PROF_HAVE_PCIACCESS=${PROF_HAVE_PCIACCESS})
