# Only the headers of elfutils are needed here: the library is opened at run time.
prof_option(PROF_WITH_ELFUTILS "Unwind stacks and resolve symbols with elfutils" AUTO)
if(PROF_WITH_ELFUTILS)
    find_path(ELFUTILS_INCLUDE_DIR elfutils/libdwfl.h)
    mark_as_advanced(ELFUTILS_INCLUDE_DIR)
endif()
prof_feature(PROF_WITH_ELFUTILS PROF_HAVE_ELFUTILS "Unwinding and symbols"
    WHEN ELFUTILS_INCLUDE_DIR NEEDS "libdw-dev")
foreach(target prof prof_analysis)
    target_compile_definitions(${target} PRIVATE PROF_HAVE_ELFUTILS=${PROF_HAVE_ELFUTILS})
    if(PROF_HAVE_ELFUTILS)
        target_include_directories(${target} SYSTEM PRIVATE "${ELFUTILS_INCLUDE_DIR}")
    endif()
endforeach()

prof_option(PROF_WITH_SAMPLING "Sample call stacks" AUTO)
prof_feature(PROF_WITH_SAMPLING PROF_HAVE_SAMPLING "CPU sampling"
    WHEN CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|aarch64|arm64" NEEDS "x86-64 or AArch64")
if(PROF_HAVE_SAMPLING)
    prof_glob(sources *.c)
    list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
    target_sources(prof PRIVATE ${sources})
    target_compile_definitions(prof PRIVATE PROF_HAVE_SAMPLING_SOURCE)
endif()
