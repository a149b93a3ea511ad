enable_testing()

# What goes before the command of a test.
set(PROF_TEST_LAUNCHER)
if(PROF_SANITIZE_FLAG)
    set(PROF_TEST_LAUNCHER "${PROJECT_SOURCE_DIR}/tests/sanitizers/launch.sh")
endif()

# prof_add_test(<name> COMMAND <program> <argument>... [LABELS <label>...]
#               [ENVIRONMENT <name=value>...] [TIMEOUT <seconds>])
# Adds a ctest test that any sanitizer report fails. To skip, it prints "[SKIP] <name>: <reason>"
# and exits with 77. Tests with the label `concurrent` also run under ThreadSanitizer in CI.
function(prof_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "TIMEOUT" "COMMAND;LABELS;ENVIRONMENT")
    if(NOT arg_TIMEOUT)
        set(arg_TIMEOUT 600)
    endif()
    list(POP_FRONT arg_COMMAND program)
    if(TARGET "${program}")
        set(program $<TARGET_FILE:${program}>)
        if(CMAKE_CROSSCOMPILING)
            list(PREPEND program ${CMAKE_CROSSCOMPILING_EMULATOR})
        endif()
    endif()
    add_test(NAME ${name} COMMAND ${PROF_TEST_LAUNCHER} ${program} ${arg_COMMAND})
    set_tests_properties(${name} PROPERTIES LABELS "${arg_LABELS}"
        ENVIRONMENT "${arg_ENVIRONMENT}" TIMEOUT ${arg_TIMEOUT} SKIP_RETURN_CODE 77)
endfunction()

# prof_skip_test(<name> <reason>)
# Stands for tests that this build cannot have, so that they show as skipped.
function(prof_skip_test name reason)
    prof_add_test(${name} COMMAND sh -c [[echo "[SKIP] $0: $1" && exit 77]] ${name} "${reason}")
endfunction()
