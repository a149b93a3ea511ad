prof_glob(support_sources support/*.c)
list(TRANSFORM support_sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")

# What every suite is built with. Helper programs may link it too, since it is an archive.
if(support_sources)
add_library(prof_test_support STATIC ${support_sources})
else()
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/empty.c" "typedef int prof_empty;\n")
add_library(prof_test_support STATIC "${CMAKE_CURRENT_BINARY_DIR}/empty.c")
endif()
target_include_directories(prof_test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(prof_test_support PUBLIC prof Criterion::Criterion)
target_compile_definitions(prof_test_support PUBLIC _GNU_SOURCE PROF_HAVE_LMDB=${PROF_HAVE_LMDB}
    PROF_COMMAND="${PROJECT_BINARY_DIR}/bin/prof" PROF_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

# prof_add_test_suite(<name> [SOURCES <file>...] [LIBRARIES <target>...] [DEFINITIONS <define>...]
#                     [DEPENDS <target>...] [LABELS <label>...] [ENVIRONMENT <name=value>...]
#                     [TIMEOUT <seconds>])
# Makes the Criterion executable test_<name>, by default from all C and C++ files of the folder,
# and the ctest test <name>. Suites with the label `concurrent` also run under ThreadSanitizer.
function(prof_add_test_suite name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "TIMEOUT"
        "SOURCES;LIBRARIES;DEFINITIONS;DEPENDS;LABELS;ENVIRONMENT")
    if(arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "prof_add_test_suite(${name}): what is ${arg_UNPARSED_ARGUMENTS}?")
    endif()
    if(NOT arg_SOURCES)
        prof_glob(arg_SOURCES *.c *.cpp)
    endif()
    if(NOT arg_TIMEOUT)
        set(arg_TIMEOUT 600)
    endif()

    add_executable(test_${name} ${arg_SOURCES})
    prof_use_internals(test_${name})
    target_compile_definitions(test_${name} PRIVATE ${arg_DEFINITIONS})
    target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} prof_test_support)
    if(TARGET prof_cli)
        list(APPEND arg_DEPENDS prof_cli)
    endif()
    if(arg_DEPENDS)
    add_dependencies(test_${name} ${arg_DEPENDS})
    endif()

    add_test(NAME ${name} COMMAND test_${name} --verbose)
    set_tests_properties(${name} PROPERTIES
        LABELS "suite;${arg_LABELS}" ENVIRONMENT "${arg_ENVIRONMENT}" TIMEOUT ${arg_TIMEOUT})
endfunction()

prof_add_parts(*)
