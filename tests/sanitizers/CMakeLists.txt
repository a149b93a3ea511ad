# Proves that a sanitizer's finding fails a test, as opposed to only being printed.
if(NOT PROF_SANITIZE_FLAG)
    return()
endif()

add_executable(sanitizer_canary canary.c)
target_link_libraries(sanitizer_canary PRIVATE prof_test_runner)

function(prof_add_canary sanitizer bug report)
    if(PROF_SANITIZE_FLAG MATCHES "${sanitizer}")
        add_test(NAME sanitizers.${bug}
            COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/expect_report.sh" "${report}"
                ${PROF_TEST_LAUNCHER} $<TARGET_FILE:sanitizer_canary> --filter canary/${bug})
        set_tests_properties(sanitizers.${bug} PROPERTIES LABELS "${ARGN}")
    endif()
endfunction()

prof_add_canary(address leak "detected memory leaks")
prof_add_canary(undefined overflow "signed integer overflow")
prof_add_canary(thread race "data race" concurrent)
