set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

prof_option(PROF_WITH_LMDB "Write stores in the LMDB layout" AUTO)
if(PROF_WITH_LMDB)
    find_package(LMDB QUIET)
endif()
prof_feature(PROF_WITH_LMDB PROF_HAVE_LMDB "LMDB store" WHEN LMDB_FOUND NEEDS "liblmdb-dev")

# libprof.a: all that a recording program links.
prof_glob(sources base/*.c model/*.c capture/*.c store/*.c store/*/*.c session/*.c session/*/*.c
    sources/*.c api/*.c)
add_library(prof STATIC ${sources})
add_library(prof::prof ALIAS prof)
# Its loops are written for the vectoriser, which GCC before 12 leaves off at -O2.
set_source_files_properties(store/format/column.c PROPERTIES COMPILE_OPTIONS -ftree-vectorize)
# The timers' signal may interrupt ThreadSanitizer's runtime, which its handler must not enter.
set_source_files_properties(sources/sampling/timer.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
prof_use_internals(prof)
target_include_directories(prof PUBLIC
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")

if(PROF_HAVE_LMDB)
    prof_linker_flags(lmdb_flags "${LMDB_LIBRARY}")
    prof_link_dependency(LMDB::LMDB FIND_PACKAGE LMDB PKG_CONFIG ${lmdb_flags} DEBIAN liblmdb-dev)
endif()
# Plain flags, because FindThreads refuses a project that enables only Fortran.
prof_link_dependency(pthread ${CMAKE_DL_LIBS} m PKG_CONFIG -lpthread -l${CMAKE_DL_LIBS} -lm)
if(PROF_SANITIZE_FLAG)
    prof_link_dependency(${PROF_SANITIZE_FLAG} PKG_CONFIG ${PROF_SANITIZE_FLAG})
endif()

# libprof_analysis.a: all that reads a run. A program that only records links none of it.
prof_glob(sources analysis/*.c analysis/*/*.c export/*.c export/att/*.c export/text/*.c
    export/timeline/*.c report/*.c report/sections/*.c report/tables/*.c report/text/*.c api/analysis/*.c)
add_library(prof_analysis STATIC ${sources})
prof_use_internals(prof_analysis)

prof_glob(sources cli/*.c cli/commands/*.c cli/run/*.c)
add_executable(prof_cli ${sources})
set_target_properties(prof_cli PROPERTIES OUTPUT_NAME prof)
prof_use_internals(prof_cli)
target_link_libraries(prof_cli PRIVATE prof_analysis)

prof_add_parts(symbols sources/* adapters/* recorder analysis export export/* report/* cli cli/*)

# Only now is it known which libraries those parts need.
get_target_property(libraries prof_analysis LINK_LIBRARIES)
set(flags "")
if(libraries)
    # CMake puts markers around what another folder has added.
    list(FILTER libraries EXCLUDE REGEX "^::@")
    foreach(library IN LISTS libraries)
        prof_linker_flags(library_flags "${library}")
        list(APPEND flags ${library_flags})
    endforeach()
endif()
prof_publish_library(analysis DESCRIPTION "Reading, analysing and exporting the runs of prof"
    PKG_CONFIG ${flags})
