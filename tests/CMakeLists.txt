# The helpers in support/. Programs that tests start may link them too.
prof_glob(sources support/*.c)
add_library(prof_test_support STATIC ${sources})
target_include_directories(prof_test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(prof_test_support PUBLIC prof Criterion::Criterion)
target_compile_definitions(prof_test_support PUBLIC _GNU_SOURCE PROF_HAVE_LMDB=${PROF_HAVE_LMDB}
    PROF_COMMAND="${PROJECT_BINARY_DIR}/bin/prof" PROF_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
prof_optimize_in_quick_build(prof_test_support)

# What an executable with Criterion's main() links.
add_library(prof_test_runner INTERFACE)
target_link_libraries(prof_test_runner INTERFACE prof_test_support)
add_library(criterion_tsan OBJECT sanitizers/criterion_tsan.c)
target_compile_definitions(criterion_tsan PRIVATE _GNU_SOURCE)
if(PROF_SANITIZE_FLAG MATCHES "thread")
    target_link_libraries(prof_test_runner INTERFACE criterion_tsan $<TARGET_OBJECTS:criterion_tsan>)
endif()
add_library(emulated_execve OBJECT emulation/execve.c)
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "\",\"" words)
target_compile_definitions(emulated_execve PRIVATE _GNU_SOURCE "EMULATOR=\"${words}\"")
if(CMAKE_CROSSCOMPILING AND CMAKE_CROSSCOMPILING_EMULATOR)
    target_link_libraries(prof_test_runner INTERFACE emulated_execve $<TARGET_OBJECTS:emulated_execve>)
endif()

# prof_add_test_suite(<name> [SOURCES <file>...] [LIBRARIES <target>...] [DEFINITIONS <define>...]
#                     [DEPENDS <target>...] [LABELS <label>...] [ENVIRONMENT <name=value>...]
#                     [TIMEOUT <seconds>])
# Makes the Criterion executable test_<name>, by default from all C and C++ files of the folder,
# and passes it to prof_add_test().
function(prof_add_test_suite name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "TIMEOUT"
        "SOURCES;LIBRARIES;DEFINITIONS;DEPENDS;LABELS;ENVIRONMENT")
    if(arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "prof_add_test_suite(${name}): unknown ${arg_UNPARSED_ARGUMENTS}")
    endif()
    if(NOT arg_SOURCES)
        prof_glob(arg_SOURCES *.c *.cpp)
    endif()

    add_executable(test_${name} ${arg_SOURCES})
    prof_use_internals(test_${name})
    target_compile_definitions(test_${name} PRIVATE ${arg_DEFINITIONS})
    target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} prof_test_runner)
    add_dependencies(test_${name} prof_cli ${arg_DEPENDS})

    if(arg_TIMEOUT)
        list(PREPEND arg_TIMEOUT TIMEOUT)
    endif()
    # Only with --verbose does Criterion say why a test was skipped.
    prof_add_test(${name} COMMAND test_${name} --verbose
        LABELS suite ${arg_LABELS} ENVIRONMENT ${arg_ENVIRONMENT} ${arg_TIMEOUT})
    # Suites start first, so that no long one is left to run alone at the end.
    set_tests_properties(${name} PROPERTIES COST 100)
endfunction()

prof_add_parts(*)
